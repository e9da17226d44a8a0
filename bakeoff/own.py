"""The user's own metric and splitter, in the forms that the steps take."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.dataset import Dataset
from bakeoff.tasks.metrics import Metric, known_metric
from bakeoff.tasks.sample import Prediction, Target


def metric(
    function: Callable[[Any, Any], float],
    *,
    higher_is_better: bool,
    name: str | None = None,
    probabilities: bool = False,
) -> Metric:
    """A metric of your own, to pass as ``metric=``, alone or in a list.

    ``function(y_true, y_pred)`` gets your own labels or numbers. With ``probabilities``, its second argument
    is the positive class's probability or, with more classes, a column for each class in sorted order.
    """
    called = name or getattr(function, "__name__", "").strip("<>") or "own"
    if name is None and known_metric(called) is not None:
        called = f"own_{called}"  # Stored scores of a known name get that metric's range.
    elif known_metric(called) is not None:
        raise InputError(f'"{name}" is the name of a metric that bakeoff knows. Give yours another.')

    def score(target: Target, prediction: Prediction) -> float:
        if not target.classes:
            return function(target.values, prediction.values)
        labels = np.asarray(target.classes)
        if not probabilities:
            return function(labels[target.values], labels[prediction.values])
        assert prediction.probabilities is not None
        judged = slice(None) if target.positive is None else target.positive
        return function(labels[target.values], prediction.probabilities[:, judged])

    if probabilities:
        return Metric(
            called, higher_is_better, score, "classification", needs="probabilities", has_units=True
        )
    return Metric(called, higher_is_better, score, has_units=True)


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

    def pairs(dataset: Dataset) -> list[tuple[IntArray, IntArray]]:
        sample = dataset.sample
        if hasattr(cv, "split") and not isinstance(cv, str):
            takes_groups = sample.groups is not None and "groups" in _requested(cv)
            try:
                return list(
                    cv.split(dataset.given, sample.target.values, sample.groups if takes_groups else None)
                )
            except ValueError as error:
                raise InputError(f"cv cannot split these rows: {error}") from None
        if isinstance(cv, str) or not isinstance(cv, Iterable):
            raise InputError("cv: give a number of folds, a splitter, or pairs of training and test rows.")
        if len(dataset.source_rows) != (rows_given or len(dataset.source_rows)):
            raise InputError("cv lists rows by position, but some rows have no target. Drop those first.")
        return list(cv)

    return pairs


def _requested(cv: Any) -> Iterable[str]:
    """scikit-learn's other splitters warn when they are given groups."""
    is_scikit_learns = type(cv).__module__.startswith("sklearn.")
    return cv.get_metadata_routing().split.requests if is_scikit_learns else ["groups"]
