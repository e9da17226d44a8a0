"""Splits that the user made, as with a scikit-learn splitter: checked, and their scheme worked out."""

from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.sample import Sample, Target
from bakeoff.tasks.model.schemes import (
    DISJOINT,
    FIVE_BY_TWO,
    HOLDOUT,
    KFOLD,
    SCHEMES,
    SUBSAMPLE,
    TIME,
)
from bakeoff.tasks.split.classes import lone_class_warnings, refuse_one_class
from bakeoff.tasks.split.draw import MAX_SPLITS
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.split.units import Units

Pair = tuple[IntArray, IntArray]

_CHANCE_OF_SEEMING_STRATIFIED = 0.01


def given_splits(sample: Sample, pairs: Sequence[Pair], *, may_share_a_time: bool = False) -> Splits:
    """The pairs of training and test rows as they are, under the scheme that their overlap amounts to.

    ``may_share_a_time`` allows the last training rows and the first test rows to have one timestamp.
    """
    refuse_one_class(sample.target)
    if not 0 < len(pairs) <= MAX_SPLITS:
        raise InputError(f"cv gave {len(pairs):,} splits. Pass a splitter that gives 1 to {MAX_SPLITS:,}.")
    checked = [_checked(sample, pair, index, may_share_a_time) for index, pair in enumerate(pairs)]
    resampling = _recognise(sample, checked)
    scheme = str(resampling.scheme)
    per_repeat = (
        1
        if SCHEMES[scheme].splitter == "random"
        else SCHEMES[scheme].fixed.get("folds", resampling.folds or len(checked))
    )
    return Splits(
        scheme=scheme,
        resampling=resampling,
        count=len(checked),
        draw=lambda index: Split(*checked[index], *divmod(index, per_repeat)),
        notes=(f"The splits came from cv, and are analysed as the scheme {scheme}.",),
        warnings=lone_class_warnings(Units(sample)) + _warnings(sample, checked),
    )


def _checked(sample: Sample, pair: Pair, index: int, may_share_a_time: bool) -> Pair:
    place = f"Split {index} of cv"
    train, test = (_positions(side, len(sample.target), place) for side in pair)
    if np.isin(test, train).any():
        raise InputError(f"{place} tests on rows that it trains on. Pass a splitter that keeps them apart.")
    if len(np.unique(test)) < len(test):
        raise InputError(f"{place} tests a row twice. Pass a splitter that lists each test row once.")
    if straddles(sample.groups, (train, test)):
        raise InputError(
            f"{place} has a group on both sides. Use a splitter that keeps groups whole, such as GroupKFold, "
            "or leave cv out."
        )
    if sample.times is not None and sample.times[train].max() >= sample.times[test].min() + may_share_a_time:
        raise InputError(
            f"{place} trains on rows that are no earlier than its test rows. Leave cv out, or sort the rows "
            "by time and use TimeSeriesSplit."
        )
    return train, test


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


def straddles(ties: IntArray | None, pair: Pair) -> bool:
    return ties is not None and bool(np.isin(ties[pair[1]], ties[pair[0]]).any())


def _recognise(sample: Sample, pairs: list[Pair]) -> Resampling:
    rows, count = len(sample.target), len(pairs)
    if count == 1:
        return Resampling(scheme=HOLDOUT.name)
    if all(np.array_equal(np.sort(test), np.sort(pairs[0][1])) for _, test in pairs):
        raise InputError(
            "Every split of cv tests the same rows, so the splits cannot show how scores vary. Pass one "
            "split, or a splitter that varies them."
        )
    if _share_no_row([side for pair in pairs for side in pair], rows):
        return Resampling(scheme=DISJOINT.name, splits=count)
    looks_ahead = sample.times is not None or all(train.max() < test.min() for train, test in pairs)
    if looks_ahead and _share_no_row([test for _, test in pairs], rows):
        return Resampling(scheme=TIME.name, splits=count)
    folds = _folds([test for _, test in pairs], rows)
    if folds is None:
        return Resampling(scheme=SUBSAMPLE.name, splits=count)
    if (folds, count) == (2, 10):
        return Resampling(scheme=FIVE_BY_TWO.name)
    return Resampling(scheme=KFOLD.name, folds=folds, repeats=count // folds)


def _folds(tests: list[IntArray], rows: int) -> int | None:
    """The number of folds, where the test rows go through the whole sample again and again."""
    folds = int(np.searchsorted(np.cumsum([len(test) for test in tests]), rows)) + 1
    if folds < 2 or len(tests) % folds:
        return None
    repeats = (tests[start : start + folds] for start in range(0, len(tests), folds))
    whole = all(sum(map(len, repeat)) == rows and _share_no_row(repeat, rows) for repeat in repeats)
    return folds if whole else None


def _share_no_row(sides: list[IntArray], rows: int) -> bool:
    return sum(map(len, sides)) <= rows and bool(np.bincount(np.concatenate(sides)).max() == 1)


def _warnings(sample: Sample, pairs: list[Pair]) -> tuple[str, ...]:
    found = []
    if any(straddles(sample.repeats, pair) for pair in pairs):
        found.append(
            "The splits from cv put identical rows on both sides, which flatters learners that memorise. "
            "Leave cv out to keep them together."
        )
    if _look_stratified(sample.target, [test for _, test in pairs]):
        found.append(
            "The splits from cv look stratified. That hides the variance of the class shares, so intervals "
            "may be too narrow. Use KFold or ShuffleSplit, or leave cv out."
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
    return bool(np.abs(misses).max() <= 1 and chances.prod() < _CHANCE_OF_SEEMING_STRATIFIED)
