"""What every method of analysis provides, and its tests in the form that the report holds."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bakeoff.stats_core.mcnemar import McNemarTest
from bakeoff.stats_core.power import growth_needed
from bakeoff.stats_core.sign import SignTest
from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.verdict import decide_without_interval
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.rare_predictions import change_by_one_prediction
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.messages import listed, option
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.report import Comparison, Figures, Interval

ROUGH_SHARE = 0.2
"""Of a metric's range. A score that one more row would move so far gets a caution."""


@dataclass(frozen=True)
class Intervals:
    """The intervals around one learner's score."""

    main: Interval | None = None
    by_name: dict[str, Interval] = field(default_factory=dict)


@dataclass(frozen=True)
class PairTests:
    """The tests of a minus b, before any allowance for other pairs."""

    deciding: str = "none"
    """The key in ``figures`` of the test that decides."""
    figures: dict[str, Figures] = field(default_factory=dict)
    with_interval: TTest | McNemarTest | None = None
    """The deciding test, if it has an interval."""
    largest_gap: float = math.inf
    """The interval is cut off at this size."""
    tied: bool = False
    for_advice: TTest | None = None
    """The test whose standard error tells what more rows would gain."""
    max_df: float = math.inf
    """The degrees of freedom that more rows could bring."""
    difference: float | None = None

    @property
    def p_value(self) -> float:
        """1 where there is no test."""
        found = self.figures[self.deciding].p_value if self.figures else None
        return 1.0 if found is None else found

    def interval(self, level: float) -> Interval:
        """A test without an interval tells at most which side of 0 the difference is on."""
        if self.with_interval is not None:
            low, high = self.with_interval.interval(level)
            return max(low, -self.largest_gap), min(high, self.largest_gap)
        if self.tied:
            return 0.0, 0.0
        side = decide_without_interval(
            self.p_value, a_leads=(self.difference or 0) > 0, alpha=1 - level
        ).verdict
        above_zero = math.ulp(0.0)
        return (
            above_zero if side == "a_better" else -math.inf,
            -above_zero if side == "b_better" else math.inf,
        )


class Method(ABC):
    """The analysis of one data set's scores on one metric. It keeps what its pairs have in common."""

    def __init__(self, grid: ScoreGrid) -> None:
        self.grid = grid
        self._change = functools.cache(functools.partial(change_by_one_prediction, grid))

    def rare_error(self, a: str, b: str | None = None) -> float:
        """The standard error of a, or of a minus b, that comes from classes which they seldom predict."""
        return math.hypot(self._change(a), 0.0 if b is None else self._change(b))

    def rows_predicted(self, learner: str) -> float:
        """The rows that a score on [0, 1] rests on at most, if the learner seldom predicts a class."""
        return 1 / change if (change := self._change(learner)) else math.inf

    def rough_scores(self, comparisons: Sequence[Comparison]) -> str | None:
        """A caution, where so few predictions of a class keep a verdict open."""
        metric = self.grid.metric
        is_open = {
            name for pair in comparisons if pair.verdict == "inconclusive" for name in (pair.a, pair.b)
        }
        rough = sorted(
            name for name in is_open if self._change(name) >= ROUGH_SHARE * (metric.high - metric.low)
        )
        if not rough:
            return None
        return (
            f"The {metric.name} of {listed(rough, 3)} is known only roughly: some class is predicted for few "
            f"test rows, or none. Lower the threshold, weight the classes, or try {option('metric', 'auc')}."
        )

    @abstractmethod
    def intervals(self, learner: str, options: Analysis) -> Intervals:
        """Called only for a learner with a finished fit."""

    @abstractmethod
    def test(self, a: str, b: str, margin: float) -> PairTests:
        """Called only for learners that both finished some split."""

    def splits_needed(self, a: str, b: str, level: float, margin: float) -> int | None:
        """How many splits of the same rows would narrow the pair's interval, if more would."""
        return None

    def growth_needed(
        self, a: str, b: str, tests: PairTests, gap: float, level: float
    ) -> tuple[float | None, int | None]:
        """The factor on the data and the number of seeds that would find this gap, if they must grow."""
        assert tests.for_advice is not None
        return growth_needed(tests.for_advice.wider_part(level), gap, level, max_df=tests.max_df), None

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        """The limits on the verdicts. One that does not apply may be listed as None."""
        return []

    def notes(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        """What was left untested, listed like ``cautions``."""
        return []


NO_DIFFERENCE = Figures(statistic=0.0, p_value=1.0, p_less=1.0, p_greater=1.0)


def t_figures(test: TTest) -> Figures:
    return Figures(
        statistic=test.statistic,
        df=test.df,
        standard_error=test.standard_error,
        p_value=test.p_value,
        p_less=test.p_less,
        p_greater=test.p_greater,
    )


def sign_figures(test: SignTest, wins_are_positive: bool) -> Figures:
    """The wins are a's, while the one-sided p-values are of a minus b, as ``test`` is."""
    wins, losses = (test.wins, test.losses) if wins_are_positive else (test.losses, test.wins)
    return Figures(
        wins=wins,
        losses=losses,
        ties=test.ties,
        p_value=test.p_value,
        p_less=test.p_less,
        p_greater=test.p_greater,
    )


def z_figures(test: TTest) -> Figures:
    z = replace(test, df=math.inf)
    return Figures(statistic=z.statistic, p_value=z.p_value, p_less=z.p_less, p_greater=z.p_greater)


def heavy_tails_caution(metric: Metric, what: str) -> str:
    remedy = "Check the rows with the largest errors"
    if metric.task == "regression" and metric.name != "mae":
        remedy += f", or try {option('metric', 'mae')}"
    return (
        f"The losses have heavy tails: a few rows carry much of the {metric.name}, so {what} may be too "
        f"narrow. {remedy}."
    )
