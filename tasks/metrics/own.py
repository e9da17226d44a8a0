"""A function of the user's as a metric."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.stats_core.outcomes import Prediction, Target
from bakeoff.tasks.metrics.names import known_metric
from bakeoff.tasks.model.messages import FitError, InputError
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import labels_of


def metric(
    function: Callable[..., float],
    *,
    higher_is_better: bool,
    name: str | None = None,
    probabilities: bool = False,
    low: float = -np.inf,
    high: float = np.inf,
    columns: Sequence[str] = (),
) -> Metric:
    """A metric of your own, to pass as ``metric=``, alone or in a list.

    ``function(y_true, y_pred)`` gets what scikit-learn's ``make_scorer`` would give it: your own labels or
    numbers, and ``sample_weight`` if the rows have weights. With ``probabilities``, its second argument has a
    column for each class in sorted order. With two classes it is the probability of the function's
    ``pos_label``, or else of the later class. Intervals stay between ``low`` and ``high``. It gets each of
    the table's ``columns`` as a keyword, whether or not that is a feature.
    """
    called = name or getattr(function, "__name__", "").strip("<>") or "own"
    if name is None:
        called = unreserved(called)
    elif known_metric(called) is not None:
        raise InputError(
            f'"{name}" is a built-in metric. Use metric="{name}", or give your own another name.'
        )
    if not low < high:
        raise InputError(f"The metric {called} needs a low that is less than its high.")
    score = OwnScore(function, probabilities, low, high)
    columns = (columns,) if isinstance(columns, str) else tuple(columns)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in score.parameters.values())
    for column in (column for column in columns if column not in score.parameters and not takes_any):
        raise InputError(
            f'The function of {called} has no parameter "{column}". Add one for each of its columns.'
        )
    return Metric(
        called,
        higher_is_better,
        replace(score, columns=columns),
        "classification" if probabilities else None,
        low,
        high,
        "probabilities" if probabilities else "values",
        has_units=True,
        takes_weights="sample_weight" in score.parameters,
        is_own=True,
        columns=columns,
    )


def unreserved(name: str) -> str:
    """A stored run rebuilds a metric from its name, so the user's must not have a built-in one's."""
    return name if known_metric(name) is None else f"own_{name}"


def refuse_scorer(given: object) -> None:
    if type(given).__module__ == "sklearn.metrics._scorer":
        raise InputError(
            "A scorer needs the fitted learner, which stays in its worker. Give its name, such as f1_macro, "
            "or its function, as in bakeoff.metric(f1_score, higher_is_better=True)."
        )


@dataclass(frozen=True)
class OwnScore:
    function: Callable[..., float]
    probabilities: bool
    low: float
    high: float
    positive_is_named: bool = False
    columns: tuple[str, ...] = ()

    def __call__(self, target: Target, prediction: Prediction) -> float:
        keywords = self._positive(target)
        keywords |= {name: cells for name, cells in target.columns.items() if name in self.columns}
        if target.weights is not None:
            keywords["sample_weight"] = target.weights
        score = self.function(*self._arguments(target, prediction, keywords), **keywords)
        if score < self.low or score > self.high:
            raise FitError(f"the score is not between its low and high, {self.low} and {self.high}")
        return score

    @functools.cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        try:
            return dict(inspect.signature(self.function).parameters)
        except ValueError:  # Some compiled functions have no signature.
            return {}

    def _arguments(
        self, target: Target, prediction: Prediction, keywords: Mapping[str, Any]
    ) -> tuple[Any, Any]:
        if target.several and target.task == "classification":
            return self._several_labels(target, prediction)
        if not target.classes:
            has_more_axes = target.values.ndim > 2 and prediction.values.size == target.values.size
            return target.values, prediction.values.reshape(
                target.values.shape
            ) if has_more_axes else prediction.values
        # Without this, NumPy would turn numbers into text where a predictor also answers with a word.
        is_mixed = len({isinstance(label, str) for label in target.classes}) > 1
        labels = np.asarray(target.classes, dtype=object if is_mixed else None)
        if not self.probabilities:
            return labels[target.values], labels[prediction.values]
        assert prediction.probabilities is not None
        columns: Any
        if target.positive is None:
            columns = np.argsort(labels)
        else:
            columns = target.classes.index(keywords.get("pos_label", max(labels[:2])))
        return labels[target.values], prediction.probabilities[:, columns]

    def _several_labels(self, target: Target, prediction: Prediction) -> tuple[Any, Any]:
        """Rows by targets. A probability is that of the target's last class, or of its positive one."""
        truth = labels_of(target, target.values)
        if not self.probabilities:
            return truth, labels_of(target, prediction.values)
        chances = (prediction.one(target, at).probabilities for at in range(len(target.several)))
        classes = (-1 if named.positive is None else named.positive for named in target.several)
        return truth, np.column_stack(
            [np.asarray(of)[:, at] for of, at in zip(chances, classes, strict=True)]
        )

    def _positive(self, target: Target) -> dict[str, Any]:
        """The ``pos_label`` for a function that takes one, so that it matches the probabilities."""
        if target.positive is None or "pos_label" not in self.parameters:
            return {}
        default, positive = self.parameters["pos_label"].default, target.classes[target.positive]
        if "pos_label" in getattr(self.function, "keywords", {}):
            return {"pos_label": default} if default is not None else {}
        if self.positive_is_named:
            return {"pos_label": positive}
        if default is None:
            return {"pos_label": max(target.classes[:2])}
        # The usual default, 1, is not a class where the labels are words.
        return {"pos_label": default if default in target.classes[:2] else positive}


def with_positive(metrics: Mapping[str, Metric], is_named: bool) -> dict[str, Metric]:
    """The user's metrics, told whether the user named the positive class or bakeoff chose it."""
    return {
        name: replace(metric, score=replace(metric.score, positive_is_named=is_named))
        if isinstance(metric.score, OwnScore)
        else metric
        for name, metric in metrics.items()
    }
