"""Which splits are too small for a metric, so that the rows of their repeat are scored together.

The mean of the splits' scores is misleading there: a constant has a balanced accuracy of 1 on a fold with one
class, and the rmse of single rows is their absolute error.
"""

from collections.abc import Callable, Mapping

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.outcomes import Target
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.notes import option

MIN_TEST_ROWS = 10

Pools = Mapping[int, int]
"""For each split that is scored together with others, the first split of its pool."""


def pools_of(
    metric: Metric, target: Target, repeats: Mapping[int, int], tested: Callable[[int], IntArray]
) -> Pools:
    """``repeats`` has each split's repeat. Where every split is a repeat of its own, all form one pool."""
    if not can_pool(metric, target):
        return {}
    by_repeat: dict[int, list[int]] = {}
    for split, repeat in sorted(repeats.items()):
        by_repeat.setdefault(repeat, []).append(split)
    candidates = [sorted(repeats)] if len(by_repeat) == len(repeats) else by_repeat.values()
    return {
        split: splits[0]
        for splits in candidates
        if len(splits) > 1 and _has_small_split(metric, target, splits, tested)
        for split in splits
    }


def lacks_a_second_class(metric: Metric, target: Target) -> bool:
    """Whether the metric compares classes, and these rows have only one."""
    return metric.compares_classes and bool(target.classes) and np.ptp(target.values) == 0


def refuse_one_tested_class(metric: Metric, tested: Target) -> None:
    if lacks_a_second_class(metric, tested):
        raise InputError(
            f'All the test rows are of the class "{tested.classes[tested.values[0]]}", so they have no '
            f"{metric.name}. Test on rows of another class too, or use {option('metric', 'error')}."
        )


def can_pool(metric: Metric, target: Target) -> bool:
    if metric.per_row is not None:
        return target.weights is not None
    # The scores of different fits are not on one scale, so a metric that may rank rows is never pooled.
    return metric.needs == "values" or (metric.needs == "probabilities" and metric.by_row is not None)


def _has_small_split(
    metric: Metric, target: Target, splits: list[int], tested: Callable[[int], IntArray]
) -> bool:
    class_sets = set()
    for rows in map(tested, splits):
        if len(rows) < MIN_TEST_ROWS:
            return True
        if target.classes and metric.per_row is None:
            class_sets.add((target.take(rows).class_counts() > 0).tobytes())
    return len(class_sets) > 1
