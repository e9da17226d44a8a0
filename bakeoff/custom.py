"""The user's own metric and splitter, in the forms that the steps take."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics import Metric, known_metric
from bakeoff.tasks.model.sample import Prediction, Target


def metric(
    function: Callable[[Any, Any], float],
    *,
    higher_is_better: bool,
    name: str | None = None,
    probabilities: bool = False,
) -> Metric:
    """A metric of your own, to pass as ``metric=``, alone or in a list.

    ``function(y_true, y_pred)`` gets what scikit-learn's ``make_scorer`` would give it: your own labels or
    numbers. With ``probabilities``, its second argument has a column for each class in sorted order. With
    two classes it is the probability of the function's ``pos_label``, or else of the later class.
    """
    called = name or getattr(function, "__name__", "").strip("<>") or "own"
    if name is None and known_metric(called) is not None:
        called = f"own_{called}"  # Stored scores of a known name get that metric's range.
    elif known_metric(called) is not None:
        raise InputError(f'"{name}" is the name of a metric that bakeoff knows. Give yours another.')

    score = _OwnScore(function, probabilities)
    if probabilities:
        return Metric(
            called, higher_is_better, score, "classification", needs="probabilities", has_units=True
        )
    return Metric(called, higher_is_better, score, has_units=True)


@dataclass(frozen=True)
class _OwnScore:
    function: Callable[..., float]
    probabilities: bool
    positive_is_named: bool = False

    def __call__(self, target: Target, prediction: Prediction) -> float:
        if not target.classes:
            return self.function(target.values, prediction.values)
        # Without this, NumPy would turn numbers into text where a predictor also answers with a word.
        is_mixed = len({isinstance(label, str) for label in target.classes}) > 1
        labels = np.asarray(target.classes, dtype=object if is_mixed else None)
        keywords = self._keywords(target)
        if not self.probabilities:
            return self.function(labels[target.values], labels[prediction.values], **keywords)
        assert prediction.probabilities is not None
        columns: Any
        if target.positive is None:
            columns = np.argsort(labels)
        else:
            columns = target.classes.index(keywords.get("pos_label", max(labels[:2])))
        return self.function(labels[target.values], prediction.probabilities[:, columns], **keywords)

    def _keywords(self, target: Target) -> dict[str, Any]:
        """The ``pos_label`` for a function that takes one, so that it matches the probabilities."""
        if target.positive is None or self._pos_label is None:
            return {}
        default, positive = self._pos_label.default, target.classes[target.positive]
        if "pos_label" in getattr(self.function, "keywords", {}):
            return {"pos_label": default} if default is not None else {}
        if self.positive_is_named:
            return {"pos_label": positive}
        if default is None:
            return {"pos_label": max(target.classes[:2])}
        # A default of 1 is no class among words, where scikit-learn would raise an error.
        return {"pos_label": default if default in target.classes[:2] else positive}

    @functools.cached_property
    def _pos_label(self) -> inspect.Parameter | None:
        return inspect.signature(self.function).parameters.get("pos_label")


def with_positive(metrics: Mapping[str, Metric], is_named: bool) -> dict[str, Metric]:
    """The user's metrics, told whether the user named the positive class or bakeoff chose it."""
    return {
        name: replace(own, score=replace(own.score, positive_is_named=is_named))
        if isinstance(own.score, _OwnScore)
        else own
        for name, own in metrics.items()
    }


def take_metrics(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Metric]]:
    """The options with metrics by name only, and the user's own among them."""
    others = dict(options)
    direction = others.pop("higher_is_better", None)
    if "metric" not in others:
        return dict(options), {}
    listed = others["metric"] if isinstance(others["metric"], list | tuple) else [others["metric"]]
    metrics = [_as_metric(item, direction) for item in listed]
    own = {item.name: item for item in metrics if isinstance(item, Metric)}
    if len(own) < sum(isinstance(item, Metric) for item in metrics):
        raise InputError("metric: two have the same name. Name each with bakeoff.metric(..., name=...).")
    return others | {"metric": [getattr(item, "name", item) for item in metrics]}, own


def _as_metric(item: Any, higher_is_better: bool | None) -> Any:
    if type(item).__module__ == "sklearn.metrics._scorer":
        raise InputError(
            "metric: a scorer needs the fitted learner, which stays in its worker. Pass its function, as "
            "in bakeoff.metric(f1_score, higher_is_better=True)."
        )
    if not callable(item):
        return item
    if higher_is_better is None:
        raise InputError("metric: a function needs its direction. Add higher_is_better=True or False.")
    return metric(item, higher_is_better=higher_is_better)


def splits_from(cv: Any, rows_given: int | None) -> Callable[[Dataset], list[tuple[IntArray, IntArray]]]:
    """From a scikit-learn splitter, or from pairs of positions among the rows as they were given."""

    @functools.cache  # An iterator or a random splitter would give other splits the second time.
    def pairs(dataset: Dataset) -> list[tuple[IntArray, IntArray]]:
        sample = dataset.sample
        if hasattr(cv, "split") and not isinstance(cv, str):
            from bakeoff.tasks.fit.inner_cv import takes_groups

            groups = sample.groups if takes_groups(cv) else None
            try:
                return list(cv.split(dataset.given, sample.target.values, groups))
            except ValueError as error:
                raise InputError(f"cv cannot split these rows: {error}") from None
        if isinstance(cv, str) or not isinstance(cv, Iterable):
            raise InputError("cv: give a number of folds, a splitter, or pairs of training and test rows.")
        if len(dataset.source_rows) != (rows_given or len(dataset.source_rows)):
            raise InputError("cv lists rows by position, but some rows have no target. Drop those first.")
        return list(cv)

    return pairs
