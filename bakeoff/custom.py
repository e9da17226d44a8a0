"""The user's own metric and splitter, in the forms that the steps take."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.own import metric, refuse_scorer, with_positive
from bakeoff.tasks.metrics.text import parse_metric, split_file
from bakeoff.tasks.model.messages import InputError

if TYPE_CHECKING:
    from bakeoff.tasks.model.dataset import Dataset

__all__ = ["metric", "splits_from", "take_metrics", "with_positive"]


def take_metrics(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Metric]]:
    """The options with each function replaced by its name, and those functions as metrics by name."""
    others = dict(options)
    direction = others.pop("higher_is_better", None)
    if "metric" not in others:
        return dict(options), {}
    listed = others["metric"] if isinstance(others["metric"], list | tuple) else [others["metric"]]
    metrics = [_as_metric(item, direction) for item in listed]
    own_metrics = {item.name: item for item in metrics if isinstance(item, Metric)}
    if len(own_metrics) < sum(isinstance(item, Metric) for item in metrics):
        raise InputError("metric: two have the same name. Name each with bakeoff.metric(..., name=...).")
    return others | {"metric": [getattr(item, "name", item) for item in metrics]}, own_metrics


def _as_metric(item: Any, higher_is_better: bool | None) -> Any:
    if isinstance(item, str) and split_file(item)[0] and higher_is_better is not None:
        has_direction = "higher_is_better" in parse_metric(item)[1]
        return item if has_direction else f"{item}:higher_is_better={higher_is_better}"
    if not callable(item):
        return item
    refuse_scorer(item)
    if higher_is_better is None:
        raise InputError("metric: a function needs its direction. Add higher_is_better=True or False.")
    return metric(item, higher_is_better=higher_is_better)


def splits_from(cv: Any, rows_given: int | None) -> Callable[["Dataset"], list[tuple[IntArray, IntArray]]]:
    """From a scikit-learn splitter, or from pairs of positions among the rows as they were given."""

    @functools.cache  # An iterator or a random splitter would give other splits the second time.
    def pairs(dataset: "Dataset") -> list[tuple[IntArray, IntArray]]:
        rows = dataset.rows
        if hasattr(cv, "split") and not isinstance(cv, str):
            from bakeoff.tasks.fit.inner_cv import takes_groups
            from bakeoff.tasks.model.samples import Samples

            groups = rows.groups if takes_groups(cv) else None
            try:
                X = dataset.features if isinstance(dataset.given, Samples) else dataset.given
                return list(cv.split(X, rows.target.values, groups))
            except ValueError as error:
                raise InputError(f"cv cannot split these rows: {error}") from None
        if isinstance(cv, str) or not isinstance(cv, Iterable):
            raise InputError("cv: give a number of folds, a splitter, or pairs of training and test rows.")
        if len(dataset.source_rows) != (rows_given or len(dataset.source_rows)):
            raise InputError(
                "cv lists rows by position, but some rows have no target or a weight of 0. Drop those first."
            )
        return list(cv)

    return pairs
