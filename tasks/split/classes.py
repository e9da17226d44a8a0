"""Check that the splits have the classes that training and the metric need."""

from collections.abc import Mapping, Sequence

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.metrics import METRICS, Metric
from bakeoff.tasks.metrics.scoring import can_pool, lacks_a_second_class, refuse_one_tested_class
from bakeoff.tasks.model.messages import InputError, listed, option
from bakeoff.tasks.model.rows import Target
from bakeoff.tasks.split.schemes import SCHEMES
from bakeoff.tasks.split.splits import Splits
from bakeoff.tasks.split.units import Units

MAX_CLASSES_NAMED = 3


def refuse_one_class(target: Target) -> None:
    if target.classes and np.count_nonzero(target.class_counts()) < 2:
        raise InputError(
            f"The target has one class only, so there is nothing to learn. Check {option('target')}, or add "
            "rows of another class."
        )


def lone_class_warnings(units: Units) -> tuple[str, ...]:
    """A class in a single unit can never be on both sides of a split."""
    labels = units.rows.target.classes
    lone = [f'"{label}"' for label, holders in zip(labels, units.holders, strict=True) if len(holders) == 1]
    if not lone:
        return ()
    named = listed(lone, MAX_CLASSES_NAMED)
    subject = f"The class {named} has" if len(lone) == 1 else f"The classes {named} each have"
    return (
        f"{subject} only one {units.noun.removesuffix('s')}, so no learner has seen it when it is tested. "
        "Add rows, or merge rare classes.",
    )


def has_too_rare_a_class(units: Units, metric: Metric, parts: int) -> bool:
    """Whether the metric needs two classes in each of these parts, and the second class cannot fill them."""
    if not units.rows.target.classes or metric.per_row is not None or metric is not METRICS.get(metric.name):
        return False
    second = _units_of_second_class(units)
    return second < parts and (second > 1 or metric.needs == "ranking")


def refuse_one_class_tests(units: Units, splits: Splits, metric: Metric, parts: int) -> None:
    """Refuse splits whose test rows cannot hold two classes, if the metric compares one with another."""
    target = units.rows.target
    if units.rows.times is not None:
        if any(_cannot_be_ranked(target, split.test, metric) for split in splits):
            raise InputError(
                f"A block in time holds one class only, so it has no {metric.name}. Use longer blocks (fewer "
                f"{option('splits')}, or a longer {option('horizon')}), or {option('metric', 'error')}."
            )
    elif has_too_rare_a_class(units, metric, parts):
        second = _units_of_second_class(units)
        other = (
            "fewer folds or splits, "
            if "splits" in SCHEMES[splits.scheme].defaults or splits.resampling.folds
            else ""
        )
        fewer = f"{other}--scheme subsample or " if second > 1 else ""
        raise InputError(
            f"{metric.name} needs two classes among the test rows of every split, but the rarer class is in "
            f"only {second} of the {units.noun}. Use {fewer}--metric error, or add rows of that class."
        )


def refuse_one_class_folds(
    target: Target, tests: Mapping[str, IntArray], metric: Metric, given_by: str
) -> None:
    """``tests`` has the test rows of the user's own splits, by name."""
    for name, rows in tests.items():
        if _cannot_be_ranked(target, rows, metric):
            raise InputError(
                f"The rows of {name} are all of one class, so they have no {metric.name}. Use "
                f"{option('metric', 'error')}, or leave out {given_by}."
            )


def refuse_tests_of_one_class(target: Target, splits: Splits, metrics: Sequence[Metric]) -> None:
    """Scoring the splits together cannot help where no split tests a second class."""
    for metric in (metric for metric in metrics if metric.compares_classes):
        first = target.take(splits[0].test)
        if all((target.values[split.test] == first.values[0]).all() for split in splits):
            refuse_one_tested_class(metric, first)


def _cannot_be_ranked(target: Target, rows: IntArray, metric: Metric) -> bool:
    return not can_pool(metric, target) and lacks_a_second_class(metric, target.take(rows))


def _units_of_second_class(units: Units) -> int:
    """How many units hold the second most common class."""
    return sorted(len(holders) for holders in units.holders)[-2]
