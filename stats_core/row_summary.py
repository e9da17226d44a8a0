"""A small summary of one learner's per-row losses over many splits, read one split at a time.

Every part of a summary is linear in the losses. So the summary of a pair is the difference of two
summaries, and 100 learners need 100 passes over the predictions, not 4,950.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.sign import paired_differences

MAX_BLOCKS = 2048
"""More independent units than this are merged at random. That bounds the cost of a pair, and adds no bias."""


class NoRowTestError(ValueError):
    """These splits or losses allow no test on rows."""


@dataclass(frozen=True, eq=False)
class SplitLayout:
    """Which rows each split tests, and which rows belong together. All learners share it."""

    tests: Sequence[IntArray]
    """For each split, the numbers of its test rows. It trains on all other rows."""
    block: IntArray
    """For each row, its block: one independent unit, or several that were merged."""
    times_tested: FloatArray
    """For each row, the number of splits that test it."""
    shares: FloatArray
    """For each block, its weight in the mean score. They sum to 1."""
    tested_rows: int
    repeats: float
    """How often a tested row is tested, on average."""
    test_to_train: float
    merged: float
    """How many units a block holds, on average."""


@dataclass(frozen=True, eq=False)
class RowSummary:
    """What the rows say of a score. h is a row's loss, averaged over the splits that tested the row."""

    layout: SplitLayout
    scores: FloatArray
    """For each split, the mean loss of its test rows."""
    expected: FloatArray
    """For each split, the mean h of its test rows."""
    effects: FloatArray
    """For each block, what it adds to the mean score. They sum to 0."""
    residuals: FloatArray
    """Splits by blocks: what the block adds to ``scores`` - ``expected``."""

    def minus(self, other: "RowSummary") -> "RowSummary":
        """The summary of this learner's losses minus those of another on the same splits."""
        return RowSummary(
            self.layout,
            paired_differences(self.scores, other.scores),
            self.expected - other.expected,
            self.effects - other.effects,
            self.residuals - other.residuals,
        )


def split_layout(
    tests: Sequence[IntArray], rows: int, units: IntArray | None = None, max_blocks: int = MAX_BLOCKS
) -> SplitLayout:
    """The layout of these splits of a table. ``units`` gives each row's group, if rows are not independent.

    >>> layout = split_layout([np.array([0, 1]), np.array([2, 3])], rows=4)
    >>> layout.shares.tolist(), layout.repeats, layout.test_to_train
    ([0.25, 0.25, 0.25, 0.25], 1.0, 1.0)
    """
    if len(tests) < 2:
        raise NoRowTestError("A test on rows needs two splits or more.")
    unit = np.arange(rows) if units is None else np.unique(units, return_inverse=True)[1]
    count = int(unit.max()) + 1
    if count < 2:
        raise NoRowTestError("A test on rows needs two groups or more.")
    # Blocks are drawn at random, because every k-th row of a sorted table would hide the variance.
    block = (np.random.default_rng(0).permutation(count) % max_blocks)[unit]
    times_tested, weights = np.zeros(rows), np.zeros(rows)
    for test in tests:
        if not 0 < len(test) < rows:
            raise NoRowTestError("A test on rows needs training rows and test rows in each split.")
        times_tested[test] += 1
        weights[test] += 1 / (len(test) * len(tests))
    tested_rows, n_test = int(np.count_nonzero(times_tested)), float(times_tested.sum()) / len(tests)
    repeats, shares = float(times_tested.sum()) / tested_rows, np.bincount(block, weights).astype(np.float64)
    test_to_train, merged = n_test / (rows - n_test), count / len(shares)
    return SplitLayout(tests, block, times_tested, shares, tested_rows, repeats, test_to_train, merged)


def summarise(layout: SplitLayout, losses: Iterable[FloatArray]) -> RowSummary:
    """Summarise one learner. ``losses`` gives an array for each split, in the order of its test rows.

    For a metric that is no mean over rows, pass values whose mean is the split's score and whose spread
    is each row's effect on it, such as those of ``jackknife_values``.

    >>> layout = split_layout([np.array([0, 1]), np.array([2, 3])], rows=4)
    >>> summarise(layout, [np.array([1.0, 3.0]), np.array([0.0, 2.0])]).scores.tolist()
    [2.0, 1.0]
    """
    blocks = len(layout.shares)
    totals, row_sums = np.empty((len(layout.tests), blocks)), np.zeros(len(layout.block))
    for split, (test, values) in enumerate(zip(layout.tests, losses, strict=True)):
        if values.shape != test.shape or not np.isfinite(values).all():
            raise NoRowTestError(
                f"Split {split} needs one finite loss for each of its {len(test)} test rows."
            )
        row_sums[test] += values
        totals[split] = np.bincount(layout.block[test], values, blocks) / len(test)
    h = row_sums / np.maximum(layout.times_tested, 1)
    expected = np.array(
        [np.bincount(layout.block[test], h[test], blocks) / len(test) for test in layout.tests]
    )
    scores = totals.sum(axis=1)
    effects = totals.mean(axis=0) - scores.mean() * layout.shares
    return RowSummary(layout, scores, expected.sum(axis=1), effects, totals - expected)


def block_kurtosis(effects: FloatArray) -> float:
    """The kurtosis of the blocks' effects, which are centred on 0. It is 0 if all of them are.

    >>> block_kurtosis(np.array([2.0, -2.0, 0.0, 0.0]))
    2.0
    """
    if not effects.any():
        return 0.0
    squares = np.square(effects / np.abs(effects).max())
    return len(squares) * float(squares @ squares / squares.sum() ** 2)
