"""From a scheme and the user's settings to splits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.messages import InputError, counted, option, suggest
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.split.classes import (
    has_too_rare_a_class,
    lone_class_warnings,
    refuse_one_class,
    refuse_one_class_tests,
)
from bakeoff.tasks.split.ordered import blocks_that_fit, time_blocks
from bakeoff.tasks.split.schemes import ADAPTIVE, SCHEMES, SUBSAMPLE, TIME, Scheme, SplitterName
from bakeoff.tasks.split.shuffled import MIN_TRAINING_ROWS, Draw, disjoint_pairs, folds, subsamples
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.split.units import Units

MAX_SPLITS = 100_000
MAX_SPLITS_CHECKED = 30
FORECAST_SETTINGS = {"gap", "horizon"}


@dataclass(frozen=True)
class Settings:
    """A scheme's settings, with the defaults filled in."""

    seed: int
    splits: int = 1
    test_size: float = 0.5
    folds: int = 1
    repeats: int = 1
    gap: int = 0
    horizon: int | None = None

    @property
    def count(self) -> int:
        return self.splits * self.folds * self.repeats


@dataclass(frozen=True)
class Splitter:
    draw: Callable[[Units, Settings], Draw]
    parts: Callable[[Settings], int] = lambda settings: 2
    """How many parts the rows are divided into. A class needs that many units to be in every part."""


def _time_blocks(units: Units, settings: Settings) -> Draw:
    return time_blocks(units, settings.splits, settings.test_size, settings.gap, settings.horizon)


def _holdout(units: Units, settings: Settings) -> Draw:
    if units.rows.times is None:
        return subsamples(units, settings.test_size, settings.seed)
    return _time_blocks(units, settings)


SPLITTERS: dict[SplitterName | None, Splitter] = {
    "random": Splitter(lambda units, own: subsamples(units, own.test_size, own.seed)),
    "folds": Splitter(lambda units, own: folds(units, own.folds, own.seed), parts=lambda own: own.folds),
    "disjoint": Splitter(
        lambda units, own: disjoint_pairs(units, own.splits, own.test_size, own.seed),
        parts=lambda own: 2 * own.splits,
    ),
    "time_blocks": Splitter(_time_blocks),
    "holdout": Splitter(_holdout),
}


def draw_splits(rows: Rows, resampling: Resampling, metric: Metric) -> Splits:
    """The splits of a sample. They do not depend on the metric, unless a class is too rare for it."""
    refuse_one_class(rows.target)
    units, warnings = _units(rows)
    scheme = _find_scheme(resampling.scheme or _default_scheme(resampling, units, metric).name, rows)
    chosen = _with_forecast_settings(_chosen_settings(scheme, resampling, rows), resampling, rows)
    splitter, settings = SPLITTERS[scheme.splitter], Settings(resampling.seed, **chosen, **scheme.fixed)
    if settings.count > MAX_SPLITS:
        raise InputError(f"{settings.count:,} splits are past the limit of {MAX_SPLITS:,}. Use fewer.")
    if scheme is ADAPTIVE and units.count < settings.folds:
        remedy = (
            f"Use {option('scheme', 'kfold')} {option('folds', 2)}, or add" if units.count == 2 else "Add"
        )
        raise InputError(
            f"{units.count} {units.noun} are too few: the scheme {scheme.name} needs {settings.folds}. "
            f"{remedy} {units.noun}."
        )
    splits = Splits(
        scheme=scheme.name,
        resampling=Resampling(scheme=scheme.name, seed=resampling.seed, **chosen),
        count=settings.count,
        draw=_without_copies_of_tests(units, splitter.draw(units, settings), settings.count),
        is_shuffled=scheme.shares_rows and rows.times is None and not units.shared_rows,
        notes=_notes(units, settings),
        warnings=warnings + lone_class_warnings(units) + _forecast_warnings(rows, settings),
    )
    refuse_one_class_tests(units, splits, metric, splitter.parts(settings))
    return splits


def _default_scheme(resampling: Resampling, units: Units, metric: Metric) -> Scheme:
    if units.rows.times is not None:
        return TIME
    # A class with two rows cannot be in each of three folds, but it can be on both sides of a random split.
    if has_too_rare_a_class(units, metric, ADAPTIVE.fixed["folds"]):
        return SUBSAMPLE
    return ADAPTIVE if resampling.splits is None and resampling.test_size is None else SUBSAMPLE


def _find_scheme(name: str, rows: Rows) -> Scheme:
    offered = [scheme.name for scheme in SCHEMES.values() if scheme.splitter]
    if name not in offered:
        raise InputError(f'There is no scheme "{name}". {suggest(name, offered)}')
    if rows.times is not None and not SCHEMES[name].keeps_time_order:
        raise InputError(
            f"The scheme {name} shuffles the rows, so it would train on the future. With a time column, use "
            f"{option('scheme', 'time')} or holdout."
        )
    return SCHEMES[name]


def _chosen_settings(scheme: Scheme, resampling: Resampling, rows: Rows) -> dict[str, Any]:
    defaults = {**scheme.defaults, **({} if rows.groups is None else scheme.defaults_with_groups)}
    given = resampling.model_dump(exclude={"scheme", "seed", *FORECAST_SETTINGS}, exclude_none=True)
    if "folds" in defaults and "splits" in given:
        given = _splits_as_folds(given)
    if given.get("splits") == 1 and "splits" in defaults:
        raise InputError(
            f"One split cannot show how scores vary between splits. Use {option('splits', 2)} or more, or "
            f"{option('scheme', 'holdout')} to compare trained predictors on one."
        )
    for key in sorted(given.keys() - defaults.keys()):
        users = " or ".join(
            candidate.name
            for candidate in SCHEMES.values()
            if key in candidate.defaults and _suits(candidate, rows)
        )
        remedy = f"Leave it out, or use {option('scheme', users)}." if users else "Leave it out."
        raise InputError(f"The scheme {scheme.name} does not use {key}. {remedy}")
    return defaults | given


def _suits(scheme: Scheme, rows: Rows) -> bool:
    return scheme is not TIME if rows.times is None else scheme.keeps_time_order


def _with_forecast_settings(chosen: dict[str, Any], resampling: Resampling, rows: Rows) -> dict[str, Any]:
    """The settings with the gap and the horizon, and by default no more splits than those leave room for."""
    forecast = resampling.model_dump(include=FORECAST_SETTINGS, exclude_none=True)
    if not forecast:
        return chosen
    if rows.times is None:
        raise InputError(f"{option(min(forecast))} needs a time column. Name it with {option('time')}.")
    settings = chosen | forecast
    if "splits" in chosen and resampling.splits is None:
        room = blocks_that_fit(rows.times, chosen["test_size"], max(1, *forecast.values()))
        settings["splits"] = max(2, min(chosen["splits"], room))
    if "splits" not in chosen and "horizon" in forecast:
        if resampling.test_size is not None:
            raise InputError(
                f"With holdout, {option('horizon')} and {option('test_size')} both say what to test. Leave "
                "one out."
            )
        del settings["test_size"]
    return settings


def _forecast_warnings(rows: Rows, settings: Settings) -> tuple[str, ...]:
    if rows.times is None or not settings.gap or settings.splits == 1:
        return ()
    if settings.splits <= blocks_that_fit(rows.times, settings.test_size, settings.gap):
        return ()
    return (
        (
            f"The splits start less than the gap of {settings.gap} apart, so their errors are related and "
            f"intervals may be too narrow. Use fewer {option('splits')} or a larger {option('test_size')}, "
            "or add periods."
        ),
    )


def _splits_as_folds(given: dict[str, Any]) -> dict[str, Any]:
    rest = dict(given)
    splits = rest.pop("splits")
    if "folds" not in rest:
        if splits < 2:
            raise InputError(f"The scheme kfold needs two folds or more. Use {option('splits', 2)} or more.")
        return rest | {"folds": splits}
    repeats = rest.get("repeats", max(1, splits // rest["folds"]))
    if splits != rest["folds"] * repeats:
        raise InputError(
            f"{rest['folds']} folds x {repeats} repeats do not make {splits} splits. Leave splits out, and "
            "set folds and repeats."
        )
    return rest | {"repeats": repeats}


def _units(rows: Rows) -> tuple[Units, tuple[str, ...]]:
    units = Units(rows)
    if rows.groups is None or rows.repeats is None:
        return units, ()
    groups = Units(replace(rows, repeats=None)).count
    if units.count == groups:
        return units, ()
    joined = (
        f"Some groups are copies of each other, and stay on one side together: the {groups} groups count as "
        f"{units.count}."
    )
    if units.count < 2:
        raise InputError(f"{joined} Take the repeated rows out of the table, or leave out {option('group')}.")
    return units, (joined,)


def _without_copies_of_tests(units: Units, draw: Draw, count: int) -> Draw:
    """Where groups share a row, a split that tests the row does not train on its copies."""
    repeats = units.rows.repeats
    if repeats is None or not units.shared_rows:
        return draw

    def without_copies(index: int) -> Split:
        split = draw(index)
        train = split.train[~np.isin(repeats[split.train], repeats[split.test])]
        if len(train) < MIN_TRAINING_ROWS:
            raise InputError(
                "Nearly every row has a copy in another group, so none are left to train on. Take the copies "
                f"out of the table, or pass {option('independent_rows', True)} if they are separate "
                "observations."
            )
        return replace(split, train=train)

    # Refuse now, before any fit.
    for index in range(min(count, MAX_SPLITS_CHECKED)):
        without_copies(index)
    return without_copies


def _notes(units: Units, settings: Settings) -> tuple[str, ...]:
    notes = []
    if settings.horizon:
        notes.append(f"Each split tests {counted(settings.horizon, 'timestamp')}.")
    if settings.gap:
        notes.append(f"Each split leaves out the {counted(settings.gap, 'timestamp')} before its test rows.")
    if units.rows.times is not None and units.rows.groups is not None:
        notes.append("Each split trains on the past, without the rows of the groups that it tests.")
    if units.shared_rows:
        notes.append(
            f"{units.shared_rows:,} rows have a copy in another group. No split trains on a copy of a row "
            "that it tests."
        )
    return tuple(notes)
