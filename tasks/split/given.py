"""Check the splits that the user gave: by ``cv``, with a test file, or in a fold column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.dataset import GivenFolds
from bakeoff.tasks.model.messages import InputError, Note, option, quoted
from bakeoff.tasks.model.rows import Rows, Target
from bakeoff.tasks.split.classes import lone_class_warnings, refuse_one_class
from bakeoff.tasks.split.draw import MAX_SPLITS
from bakeoff.tasks.split.recognise import TrainAndTest, recognise
from bakeoff.tasks.split.schemes import SCHEMES
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.split.units import Units

MAX_CHANCE_OF_SEEMING_STRATIFIED = 0.01
MAX_FOLDS = 1000


@dataclass(frozen=True)
class SplitsOption:
    """An option that gives splits, and the remedies to offer if they leak."""

    option: str
    for_groups: str
    for_time: str


CV = SplitsOption(
    "cv",
    "Use a splitter that keeps groups whole, such as GroupKFold, or leave cv out.",
    "Leave cv out, or sort the rows by time and use TimeSeriesSplit.",
)


def given_splits(rows: Rows, pairs: Sequence[TrainAndTest], *, may_share_a_time: bool = False) -> Splits:
    """The pairs of training and test rows from ``cv``, under the scheme that their overlap amounts to.

    ``may_share_a_time`` allows the last training rows and the first test rows to have one timestamp.
    """
    if not 0 < len(pairs) <= MAX_SPLITS:
        raise InputError(f"cv gave {len(pairs):,} splits. Pass a splitter that gives 1 to {MAX_SPLITS:,}.")
    named = {f"Split {index} of cv": pair for index, pair in enumerate(pairs)}
    return _splits(rows, named, CV, may_share_a_time)


def fold_splits(rows: Rows, folds: GivenFolds, *, may_share_a_time: bool = False) -> Splits:
    """A split for each fold, which tests its rows and trains on all the others."""
    if len(folds.names) > MAX_FOLDS:
        raise InputError(
            f"{folds.option} gives {len(folds.names):,} folds, and the limit is {MAX_FOLDS:,}. To keep the "
            f"rows of each value together, use {option('group')} instead."
        )
    # As in the scheme time, training rows are in time order, which a learner's own validation relies on.
    positions = np.arange(len(rows)) if rows.times is None else np.argsort(rows.times, kind="stable")
    named = {
        f"The split for {name}": (
            positions[folds.of_row[positions] != fold],
            np.flatnonzero(folds.of_row == fold),
        )
        for fold, name in enumerate(folds.names)
    }
    source = SplitsOption(
        folds.option,
        (
            f"Move each group to one side, or leave out {folds.option}. To score new rows of known groups, "
            f"replace {option('group')} with {option('independent_rows', True)}."
        ),
        f"Test only on rows that are later than all training rows, or leave out {folds.option}.",
    )
    return _splits(rows, named, source, may_share_a_time)


def _splits(
    rows: Rows, named: dict[str, TrainAndTest], source: SplitsOption, may_share_a_time: bool
) -> Splits:
    refuse_one_class(rows.target)
    checked = [_checked(rows, pair, place, source, may_share_a_time) for place, pair in named.items()]
    resampling, pairs = recognise(rows, checked)
    scheme = SCHEMES[str(resampling.scheme)]
    per_repeat = (
        1 if scheme.splitter == "random" else scheme.fixed.get("folds", resampling.folds or len(pairs))
    )
    found = f"The splits came from {source.option}, and are analysed as the scheme {scheme.name}."
    notes: list[str] = [Note(found, "obvious" if len(checked) == 1 else "other")]
    if len(pairs) < len(checked):
        notes.append(
            f"The test periods of the {len(checked)} splits overlap. Only {len(pairs)} that do not overlap "
            "are used, so that no period counts twice."
        )
    return Splits(
        scheme=scheme.name,
        resampling=resampling,
        count=len(pairs),
        draw=lambda index: Split(*pairs[index], *divmod(index, per_repeat)),
        notes=tuple(notes),
        warnings=lone_class_warnings(Units(rows)) + _warnings(rows, pairs, source),
    )


def _checked(
    rows: Rows, pair: TrainAndTest, place: str, source: SplitsOption, may_share_a_time: bool
) -> TrainAndTest:
    train, test = (_positions(side, len(rows), place) for side in pair)
    if np.isin(test, train).any():
        raise InputError(f"{place} tests on rows that it trains on. Pass a splitter that keeps them apart.")
    if len(np.unique(test)) < len(test):
        raise InputError(f"{place} tests a row twice. Pass a splitter that lists each test row once.")
    if straddles(rows.groups, (train, test)):
        raise InputError(f"{place} has a group on both sides. {source.for_groups}")
    if rows.times is not None and rows.times[train].max() >= rows.times[test].min() + may_share_a_time:
        raise InputError(f"{place} trains on rows that are no earlier than its test rows. {source.for_time}")
    target = rows.target
    if source is not CV and target.classes and not np.isin(target.values[test], target.values[train]).any():
        raise InputError(
            f"{place} tests only classes that it never trains on: {quoted(_unseen(target, (train, test)))}. "
            f"Spell the classes the same way in all rows, or leave out {source.option}."
        )
    return train, test


def _unseen(target: Target, pair: TrainAndTest) -> list[str]:
    """The classes that are among the test rows and not among the training rows."""
    return [
        str(target.classes[code]) for code in np.setdiff1d(target.values[pair[1]], target.values[pair[0]])
    ]


def _positions(side: IntArray, rows: int, place: str) -> IntArray:
    positions = np.asarray(side)
    if positions.dtype == bool and positions.shape == (rows,):
        positions = np.flatnonzero(positions)
    if positions.size == 0:
        raise InputError(f"{place} has no rows on one side. Pass a splitter that fills both.")
    if (
        positions.dtype.kind not in "iu"
        or positions.ndim > 1
        or positions.min() < 0
        or positions.max() >= rows
    ):
        raise InputError(f"{place} is not made of row positions. Give whole numbers from 0 to {rows - 1}.")
    return positions.astype(np.int64, copy=False)


def straddles(ties: IntArray | None, pair: TrainAndTest) -> bool:
    return ties is not None and bool(np.isin(ties[pair[1]], ties[pair[0]]).any())


def _warnings(rows: Rows, pairs: list[TrainAndTest], source: SplitsOption) -> tuple[str, ...]:
    found, option = [], source.option
    if any(straddles(rows.repeats, pair) for pair in pairs):
        found.append(
            f"The splits from {option} put identical rows on both sides, which favours learners that "
            f"memorise. Remove the copies, or leave out {option} to keep them together."
        )
    if len(pairs) == 1 and rows.target.classes and (unseen := _unseen(rows.target, pairs[0])):
        found.append(
            f"Only the test rows have {quoted(unseen)} as a class, so no learner can predict it. Check that "
            "the classes are spelled the same way in all rows."
        )
    if _look_stratified(rows.target, [test for _, test in pairs]) and (source is CV or len(pairs) > 1):
        remedy = "Use KFold or ShuffleSplit, or leave cv out." if source is CV else f"Leave out {option}."
        found.append(
            f"The splits from {option} look stratified. That hides the variance of the class shares, so "
            f"intervals may be too narrow. {remedy}"
        )
    return tuple(found)


def _look_stratified(target: Target, tests: list[IntArray]) -> bool:
    """Whether the commonest class's count is within a row of its share more often than chance allows."""
    if not target.classes:
        return False
    members = target.values == target.class_counts().argmax()
    share, sizes = members.mean(), np.array([len(test) for test in tests])
    misses = np.array([members[test].sum() for test in tests]) - share * sizes
    spreads = np.sqrt(sizes * share * (1 - share) * (1 - sizes / len(target)))
    chances = np.minimum(1, 2 / (spreads * np.sqrt(2 * np.pi)))
    return bool(np.abs(misses).max() <= 1 and chances.prod() < MAX_CHANCE_OF_SEEMING_STRATIFIED)
