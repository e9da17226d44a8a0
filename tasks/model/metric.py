"""What a metric is, and whether it suits a target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from bakeoff.stats_core.metrics.formula import Formula, Mean, RowValues, Weighted
from bakeoff.stats_core.outcomes import Prediction, Target, Task

Needs = Literal["values", "ranking", "probabilities"]
Weighting = Callable[[Target, Prediction], Weighted]
Check = Callable[[Target, int], str | None]
"""From a target and the number of test rows in a split, to the words that follow the metric's name in
an error. None if the metric can be used."""


@dataclass(frozen=True)
class Metric:
    """A way to score predictions. ``score`` uses the target's weights, and is NaN where undefined."""

    name: str
    higher_is_better: bool
    score: Callable[[Target, Prediction], float]
    task: Task | None = None
    low: float = -math.inf
    high: float = math.inf
    needs: Needs = "values"
    per_row: RowValues | None = None
    """For a metric that is a mean over rows: the values that it averages, without weights."""
    has_units: bool = False
    """Whether scores are in the target's units, and so cannot be compared between data sets."""
    weighted: Weighting | None = None
    """The scores of many bootstrap resamples at once, where there is a formula for them."""
    by_row: RowValues | None = None
    """Values whose plain mean is the score and whose spread gives its variance, where there is a formula."""
    is_zero_one: bool = False
    """Whether the score is a share of rows that are each simply right or wrong."""
    uses_positive: bool = False
    """Whether the score depends on which of two classes is the positive one."""
    compares_classes: bool = False
    """Whether the score means nothing on rows that are all of one class."""
    takes_weights: bool = True
    check: Check | None = None
    why_undefined: str = "is not finite on the test rows"
    """The words after the metric's name, in the error of a fit that has no score."""
    is_own: bool = False
    """Whether the code is the user's. A stored run cannot rebuild such a metric from its name."""
    source: str | None = None
    """For a metric from a file: how it was asked for."""
    columns: tuple[str, ...] = ()
    """The columns of the table that the user's function gets."""
    of_one: "Metric | None" = None
    """For a built-in metric over several targets: the one that judges each of them."""

    @property
    def is_share(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @property
    def perfect(self) -> float:
        """The best score that there can be. It is infinite where no limit is known."""
        return self.high if self.higher_is_better else self.low

    def clipped(self, interval: tuple[float, float]) -> tuple[float, float]:
        return max(interval[0], self.low), min(interval[1], self.high)

    def can_score(self, prediction: Prediction) -> bool:
        if self.needs == "values" or prediction.probabilities is not None:
            return True
        return self.needs == "ranking" and prediction.margins is not None


def from_formula(name: str, formula: Formula, **fields: Any) -> Metric:
    per_row = formula.loss if isinstance(formula, Mean) else None
    return Metric(
        name, score=formula.score, per_row=per_row, weighted=formula.weighted, by_row=formula.by_row, **fields
    )


def negated(metric: Metric) -> Metric:
    """As scikit-learn's ``neg_`` scorers are."""

    def minus(function: Any) -> Any:
        return function and (lambda *arguments: -function(*arguments))

    weighted = metric.weighted
    return replace(
        metric,
        name=f"neg_{metric.name}",
        higher_is_better=not metric.higher_is_better,
        low=-metric.high,
        high=-metric.low,
        score=minus(metric.score),
        per_row=minus(metric.per_row),
        by_row=minus(metric.by_row),
        weighted=None if weighted is None else lambda *rows: minus(weighted(*rows)),
        is_zero_one=False,
    )
