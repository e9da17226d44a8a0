"""From a recipe to splits: the table of schemes, with the keys and defaults of each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.tasks.config.options import Resampling
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.sample import Sample
from bakeoff.tasks.split.classes import lone_class_warnings, refuse_one_class, refuse_one_class_tests
from bakeoff.tasks.split.ordered import time_blocks
from bakeoff.tasks.split.shuffled import FEWEST_TRAINING_ROWS, Draw, disjoint_pairs, folds, subsamples
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.split.units import Units

MOST_SPLITS = 100_000
MAX_SPLITS_CHECKED = 30
GROUPED_TEST_SIZE = 0.5
"""Groups are few, and at 40% the corrected t-test names too many false winners among them."""


@dataclass(frozen=True)
class Plan:
    """A scheme's settings, none left open."""

    seed: int
    splits: int = 1
    test_size: float = 0.5
    folds: int = 1
    repeats: int = 1


@dataclass(frozen=True)
class Scheme:
    defaults: Mapping[str, float]
    """The keys that the user may set."""
    draw: Callable[[Units, Plan], Draw]
    count: Callable[[Plan], int] = lambda plan: plan.splits
    parts: Callable[[Plan], int] = lambda plan: 2
    """How many parts the rows are dealt into. A class reaches them all only with that many units."""
    keeps_time_order: bool = False


def _holdout(units: Units, plan: Plan) -> Draw:
    if units.sample.times is None:
        return subsamples(units, plan.test_size, plan.seed)
    return time_blocks(units, 1, plan.test_size)


SCHEMES = {
    "subsample": Scheme(
        {"splits": 30, "test_size": 0.4}, lambda units, plan: subsamples(units, plan.test_size, plan.seed)
    ),
    "kfold": Scheme(
        {"folds": 10, "repeats": 1},
        lambda units, plan: folds(units, plan.folds, plan.seed),
        count=lambda plan: plan.folds * plan.repeats,
        parts=lambda plan: plan.folds,
    ),
    "5x2": Scheme({}, lambda units, plan: folds(units, 2, plan.seed), count=lambda plan: 10),
    "disjoint": Scheme(
        {"splits": 10, "test_size": 0.4},
        lambda units, plan: disjoint_pairs(units, plan.splits, plan.test_size, plan.seed),
        parts=lambda plan: 2 * plan.splits,
    ),
    "time": Scheme(
        {"splits": 10, "test_size": 0.5},
        lambda units, plan: time_blocks(units, plan.splits, plan.test_size),
        keeps_time_order=True,
    ),
    "holdout": Scheme({"test_size": 0.4}, _holdout, keeps_time_order=True),
}


def draw_splits(sample: Sample, resampling: Resampling, metric: Metric) -> Splits:
    """The splits of a sample. The metric can only refuse them, so changing it never costs a fit."""
    name = resampling.scheme or ("subsample" if sample.times is None else "time")
    scheme = _find_scheme(name, sample)
    settings = _settings(name, resampling, sample)
    plan = Plan(seed=resampling.seed, **settings)
    if scheme.count(plan) > MOST_SPLITS:
        raise InputError(f"{scheme.count(plan):,} splits are past the limit of {MOST_SPLITS:,}. Use fewer.")
    refuse_one_class(sample.target)
    units, warnings = _units(sample)
    splits = Splits(
        scheme=name,
        resampling=Resampling(scheme=name, seed=resampling.seed, **settings),
        count=scheme.count(plan),
        draw=_without_copies_of_tests(units, scheme.draw(units, plan), scheme.count(plan)),
        notes=_notes(units),
        warnings=warnings + lone_class_warnings(units),
    )
    refuse_one_class_tests(units, splits, metric, scheme.parts(plan))
    return splits


def _find_scheme(name: str, sample: Sample) -> Scheme:
    if name not in SCHEMES:
        raise InputError(f'There is no scheme "{name}". {suggest(name, SCHEMES)}')
    if sample.times is not None and not SCHEMES[name].keeps_time_order:
        raise InputError(
            f"The scheme {name} shuffles the rows, so it would train on the future. With a time column, use "
            "--scheme time or holdout."
        )
    return SCHEMES[name]


def _settings(name: str, resampling: Resampling, sample: Sample) -> dict[str, Any]:
    defaults = dict(SCHEMES[name].defaults)
    given = resampling.model_dump(exclude={"scheme", "seed"}, exclude_none=True)
    if "folds" in defaults and "splits" in given:
        given = _splits_as_folds(given)
    if given.get("splits") == 1 and "splits" in defaults:
        raise InputError(
            "One split cannot show how scores vary between splits. Use --splits 2 or more, or --scheme "
            "holdout to compare trained predictors on one."
        )
    for key in sorted(given.keys() - defaults.keys()):
        users = " or ".join(other for other, scheme in SCHEMES.items() if key in scheme.defaults)
        raise InputError(f"The scheme {name} does not use {key}. Leave it out, or use --scheme {users}.")
    if name == "subsample" and sample.groups is not None:
        defaults["test_size"] = GROUPED_TEST_SIZE
    return defaults | given


def _splits_as_folds(given: dict[str, Any]) -> dict[str, Any]:
    rest = dict(given)
    splits = rest.pop("splits")
    if "folds" not in rest:
        if splits < 2:
            raise InputError("The scheme kfold needs two folds or more. Use --splits 2 or more.")
        return rest | {"folds": splits}
    repeats = rest.get("repeats", max(1, splits // rest["folds"]))
    if splits != rest["folds"] * repeats:
        raise InputError(
            f"{rest['folds']} folds x {repeats} repeats do not make {splits} splits. Leave splits out, and "
            "set folds and repeats."
        )
    return rest | {"repeats": repeats}


def _units(sample: Sample) -> tuple[Units, tuple[str, ...]]:
    units = Units(sample)
    if sample.groups is None or sample.repeats is None:
        return units, ()
    groups = Units(replace(sample, repeats=None)).count
    if units.count == groups:
        return units, ()
    joined = (
        f"Some groups are copies of each other, and stay on one side together: the {groups} groups count as "
        f"{units.count}."
    )
    if units.count < 2:
        raise InputError(f"{joined} Take the repeated rows out of the table, or leave out --group.")
    return units, (joined,)


def _without_copies_of_tests(units: Units, draw: Draw, count: int) -> Draw:
    """Where groups share a row, a split that tests the row does not train on its copies."""
    repeats = units.sample.repeats
    if repeats is None or not units.shared_rows:
        return draw

    def without_copies(index: int) -> Split:
        split = draw(index)
        train = split.train[~np.isin(repeats[split.train], repeats[split.test])]
        if len(train) < FEWEST_TRAINING_ROWS:
            raise InputError(
                "Nearly every row has a copy in another group, so none are left to train on. Take the copies "
                "out of the table, or pass --independent-rows if they are separate observations."
            )
        return replace(split, train=train)

    # Refuse now, before any fit.
    for index in range(min(count, MAX_SPLITS_CHECKED)):
        without_copies(index)
    return without_copies


def _notes(units: Units) -> tuple[str, ...]:
    notes = []
    if units.sample.times is not None and units.sample.groups is not None:
        notes.append("Each split trains on the past, less the rows of the groups that it tests.")
    if units.shared_rows:
        notes.append(
            f"{units.shared_rows:,} rows have a copy in another group. No split trains on a copy of a row "
            "that it tests."
        )
    return tuple(notes)
