"""From a scheme and the user's settings to splits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.sample import Sample
from bakeoff.tasks.model.schemes import ADAPTIVE, SCHEMES, SUBSAMPLE, TIME, Scheme, SplitterName
from bakeoff.tasks.split.classes import lone_class_warnings, refuse_one_class, refuse_one_class_tests
from bakeoff.tasks.split.ordered import time_blocks
from bakeoff.tasks.split.shuffled import MIN_TRAINING_ROWS, Draw, disjoint_pairs, folds, subsamples
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.split.units import Units

MAX_SPLITS = 100_000
MAX_SPLITS_CHECKED = 30


@dataclass(frozen=True)
class Settings:
    """A scheme's settings, none left open."""

    seed: int
    splits: int = 1
    test_size: float = 0.5
    folds: int = 1
    repeats: int = 1

    @property
    def count(self) -> int:
        return self.splits * self.folds * self.repeats


@dataclass(frozen=True)
class Splitter:
    draw: Callable[[Units, Settings], Draw]
    parts: Callable[[Settings], int] = lambda settings: 2
    """How many parts the rows are dealt into. A class reaches them all only with that many units."""


def _holdout(units: Units, settings: Settings) -> Draw:
    if units.sample.times is None:
        return subsamples(units, settings.test_size, settings.seed)
    return time_blocks(units, 1, settings.test_size)


SPLITTERS: dict[SplitterName | None, Splitter] = {
    "random": Splitter(lambda units, own: subsamples(units, own.test_size, own.seed)),
    "folds": Splitter(lambda units, own: folds(units, own.folds, own.seed), parts=lambda own: own.folds),
    "disjoint": Splitter(
        lambda units, own: disjoint_pairs(units, own.splits, own.test_size, own.seed),
        parts=lambda own: 2 * own.splits,
    ),
    "time_blocks": Splitter(lambda units, own: time_blocks(units, own.splits, own.test_size)),
    "holdout": Splitter(_holdout),
}


def draw_splits(sample: Sample, resampling: Resampling, metric: Metric) -> Splits:
    """The splits of a sample. The metric can only refuse them, so changing it never costs a fit."""
    scheme = _find_scheme(resampling.scheme or _default_scheme(resampling, sample).name, sample)
    chosen = _chosen_settings(scheme, resampling, sample)
    splitter, settings = SPLITTERS[scheme.splitter], Settings(resampling.seed, **chosen, **scheme.fixed)
    if settings.count > MAX_SPLITS:
        raise InputError(f"{settings.count:,} splits are past the limit of {MAX_SPLITS:,}. Use fewer.")
    refuse_one_class(sample.target)
    units, warnings = _units(sample)
    splits = Splits(
        scheme=scheme.name,
        resampling=Resampling(scheme=scheme.name, seed=resampling.seed, **chosen),
        count=settings.count,
        draw=_without_copies_of_tests(units, splitter.draw(units, settings), settings.count),
        notes=_notes(units),
        warnings=warnings + lone_class_warnings(units),
    )
    refuse_one_class_tests(units, splits, metric, splitter.parts(settings))
    return splits


def _default_scheme(resampling: Resampling, sample: Sample) -> Scheme:
    if sample.times is not None:
        return TIME
    return ADAPTIVE if resampling.splits is None and resampling.test_size is None else SUBSAMPLE


def _find_scheme(name: str, sample: Sample) -> Scheme:
    offered = [scheme.name for scheme in SCHEMES.values() if scheme.splitter]
    if name not in offered:
        raise InputError(f'There is no scheme "{name}". {suggest(name, offered)}')
    if sample.times is not None and not SCHEMES[name].keeps_time_order:
        raise InputError(
            f"The scheme {name} shuffles the rows, so it would train on the future. With a time column, use "
            "--scheme time or holdout."
        )
    return SCHEMES[name]


def _chosen_settings(scheme: Scheme, resampling: Resampling, sample: Sample) -> dict[str, Any]:
    defaults = {**scheme.defaults, **({} if sample.groups is None else scheme.defaults_with_groups)}
    given = resampling.model_dump(exclude={"scheme", "seed"}, exclude_none=True)
    if "folds" in defaults and "splits" in given:
        given = _splits_as_folds(given)
    if given.get("splits") == 1 and "splits" in defaults:
        raise InputError(
            "One split cannot show how scores vary between splits. Use --splits 2 or more, or --scheme "
            "holdout to compare trained predictors on one."
        )
    for key in sorted(given.keys() - defaults.keys()):
        users = " or ".join(other.name for other in SCHEMES.values() if key in other.defaults)
        raise InputError(
            f"The scheme {scheme.name} does not use {key}. Leave it out, or use --scheme {users}."
        )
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
        if len(train) < MIN_TRAINING_ROWS:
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
