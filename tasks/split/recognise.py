"""Work out which scheme the user's own splits amount to."""

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.split.schemes import DISJOINT, FIVE_BY_TWO, HOLDOUT, KFOLD, SUBSAMPLE, TIME

TrainAndTest = tuple[IntArray, IntArray]
"""The positions of a split's training rows and test rows."""


def recognise(rows: Rows, pairs: list[TrainAndTest]) -> tuple[Resampling, list[TrainAndTest]]:
    """The scheme and the splits to use. Those of the scheme ``time`` are in order and test no row twice."""
    n_rows, count = len(rows), len(pairs)
    if count == 1:
        return Resampling(scheme=HOLDOUT.name), pairs
    if all(np.array_equal(np.sort(test), np.sort(pairs[0][1])) for _, test in pairs):
        raise InputError(
            "Every split of cv tests the same rows, so the splits cannot show how scores vary. Pass one "
            "split, or a splitter that varies them."
        )
    if rows.times is None and _share_no_row([side for pair in pairs for side in pair], n_rows):
        return Resampling(scheme=DISJOINT.name, splits=count), pairs
    if in_order := _in_time_order(rows, pairs):
        blocks = _without_overlap(in_order, n_rows)
        return Resampling(scheme=TIME.name, splits=len(blocks)), blocks
    folds = _folds([test for _, test in pairs], n_rows)
    if folds is None:
        return Resampling(scheme=SUBSAMPLE.name, splits=count), pairs
    if (folds, count) == (2, 10):
        return Resampling(scheme=FIVE_BY_TWO.name), pairs
    return Resampling(scheme=KFOLD.name, folds=folds, repeats=count // folds), pairs


def _in_time_order(rows: Rows, pairs: list[TrainAndTest]) -> list[TrainAndTest] | None:
    """The splits from the earliest to the latest, or None if they do not move forward in time."""
    if (times := rows.times) is not None:
        return sorted(pairs, key=lambda pair: times[pair[1]].min())
    if all(train.max() < test.min() for train, test in pairs):
        return sorted(pairs, key=lambda pair: pair[1].min())
    # The rows may be in another order, such as one series after another.
    orders = (pairs, pairs[::-1], sorted(pairs, key=lambda pair: len(pair[0])))
    return next((order for order in orders if _rolls_forward(order, len(rows))), None)


def _rolls_forward(pairs: list[TrainAndTest], rows: int) -> bool:
    """Whether no row is tested after it was trained on, and the first test rows become training rows."""
    trained = np.zeros(rows, bool)
    for train, test in pairs:
        trained[train] = True
        if trained[test].any():
            return False
    return bool(trained[pairs[0][1]].any())


def _without_overlap(pairs: list[TrainAndTest], rows: int) -> list[TrainAndTest]:
    """The test for time blocks would count a period twice if two splits tested it, so the later is kept."""
    tested, kept = np.zeros(rows, bool), []
    for pair in reversed(pairs):
        if not tested[pair[1]].any():
            tested[pair[1]] = True
            kept.append(pair)
    if len(kept) < 2:
        raise InputError(
            "The splits of cv move forward in time, but each shares test rows with the last, so they cannot "
            "show how scores vary. Use shorter test periods, or leave cv out and pass time and horizon."
        )
    return kept[::-1]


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
