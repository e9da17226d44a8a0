"""What the classes of a target allow a split to do."""

import numpy as np

from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics import METRICS, Metric
from bakeoff.tasks.model.phrases import listed
from bakeoff.tasks.model.sample import Target
from bakeoff.tasks.split.splits import Splits
from bakeoff.tasks.split.units import Units

MAX_CLASSES_NAMED = 3


def refuse_one_class(target: Target) -> None:
    if target.classes and np.count_nonzero(target.class_counts()) < 2:
        raise InputError(
            "The target has one class only, so there is nothing to learn. Check --target, or add rows of "
            "another class."
        )


def lone_class_warnings(units: Units) -> tuple[str, ...]:
    """A class in a single unit can never be on both sides of a split."""
    labels = units.sample.target.classes
    lone = [f'"{label}"' for label, holders in zip(labels, units.holders, strict=True) if len(holders) == 1]
    if not lone:
        return ()
    named = listed(lone, MAX_CLASSES_NAMED)
    subject = f"The class {named} has" if len(lone) == 1 else f"The classes {named} each have"
    return (
        f"{subject} only one {units.noun.removesuffix('s')}, so no learner has seen it when it is tested. "
        "Add rows, or merge rare classes.",
    )


def refuse_one_class_tests(units: Units, splits: Splits, metric: Metric, parts: int) -> None:
    """Refuse splits whose test rows cannot hold two classes, where the metric weighs one against another."""
    target = units.sample.target
    if not target.classes or metric.per_row is not None or metric is not METRICS.get(metric.name):
        return
    runner_up = sorted(len(holders) for holders in units.holders)[-2]
    if units.sample.times is not None:
        if metric.needs == "ranking" and any(np.ptp(target.values[split.test]) == 0 for split in splits):
            raise InputError(
                f"A block in time holds one class only, so it has no {metric.name}. Use fewer --splits, or "
                "--metric error."
            )
    elif runner_up < parts and (runner_up > 1 or metric.needs == "ranking"):
        fewer = "fewer folds or splits, --scheme subsample or " if runner_up > 1 else ""
        raise InputError(
            f"{metric.name} needs two classes among the test rows of every split, but the rarer class is in "
            f"only {runner_up} of the {units.noun}. Use {fewer}--metric error, or add rows of that class."
        )
