"""Find rows that are copies of each other. On both sides of a split they reward a learner for remembering."""

from collections import Counter
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.guards.signals import sampled_rows
from bakeoff.tasks.model.messages import counted, quoted
from bakeoff.tasks.model.rows import Target, truth_codes

FEW_VALUES = 20
SPARSE_BLOCKS = 8
MAX_BOOKKEEPING_COLUMNS = 2
MAX_PAIRS = 2_000
MIN_COPIES = 5
MIN_SHARE_OF_COPIES = 0.02
MAX_SHARE_BY_CHANCE = 0.1
MAX_COPIES_OF_A_ROW = 20
MAX_GROWTH_OF_PAIRS = 1.1


def find_repeats(
    features: Any, target: Target | None, time: tuple[str, ...]
) -> tuple[IntArray | None, tuple[str, ...]]:
    """A number that copies share, if they are to stay together, and a note on the choice.

    Rows that differ in a ``time`` column are no copies.
    """
    is_frame = isinstance(features, pd.DataFrame)
    columns = [cells for _, cells in features.items()] if is_frame else _sparse_blocks(features)
    columns += [] if target is None else [pd.Series(truth_codes(target))]
    copy_of = _identical(columns)
    repeated = len(copy_of) - _distinct(copy_of)
    if is_frame and target is not None and (near := _near_copies(features, columns, time, repeated)):
        return near
    if not repeated:
        return None, ()
    found = f"{counted(repeated, 'row')} {'repeats' if repeated == 1 else 'repeat'} an earlier row."
    if _repeats_by_chance(columns, _distinct(copy_of)) >= repeated / 2:
        why = "The columns take so few values that this is expected by chance"
        return None, (f"{found} {why}, so they are split like any others.",)
    return copy_of, (f"{found} Identical rows stay on one side of each split.",)


def _near_copies(
    features: pd.DataFrame, columns: list[pd.Series], time: tuple[str, ...], identical: int
) -> tuple[IntArray, tuple[str, ...]] | None:
    """Rows that are copies but for a column or two, such as the batch or the date of an export."""
    rows = len(features)
    fixed = [len(columns) - 1, *(position for position, name in enumerate(features) if name in time)]
    for differing in _differing_columns(columns, fixed):
        others = [cells for position, cells in enumerate(columns) if position not in differing]
        copy_of = _identical(others)
        repeated = rows - _distinct(copy_of)
        if (
            repeated - identical >= max(MIN_COPIES, MIN_SHARE_OF_COPIES * rows)
            and _distinct(copy_of) >= rows / MAX_COPIES_OF_A_ROW
            and _agree_many_times_over(others, copy_of)
            and _repeats_by_chance(others, _distinct(copy_of)) <= MAX_SHARE_BY_CHANCE * repeated
        ):
            names = quoted([str(features.columns[position]) for position in differing])
            found = f"{counted(repeated, 'row')} repeat an earlier row in all but {names}."
            return copy_of, (f"{found} Such copies stay on one side of each split.",)
    return None


def _agree_many_times_over(columns: list[pd.Series], copy_of: IntArray) -> bool:
    """Whether part of a row is enough to find its copies. Rows that agree by chance need every column.

    The part is the column with the most values by itself, or the row without those that have the most.
    """
    rows = sampled_rows(len(copy_of), MAX_PAIRS)
    richest = sorted(columns, key=lambda cells: -cells.iloc[rows].nunique())
    parts = (richest[:1], richest[2:]) if len(columns) > 6 else (richest[:1], richest[1:])
    return any(_pairs(_identical(part)) <= MAX_GROWTH_OF_PAIRS * _pairs(copy_of) for part in parts)


def _pairs(keys: IntArray) -> int:
    sizes = np.bincount(keys)
    return int(sizes @ (sizes - 1)) // 2


def _differing_columns(columns: list[pd.Series], fixed: list[int]) -> list[tuple[int, ...]]:
    """The sets of a few columns in which rows most often differ while all others agree, largest first.

    The columns are dealt into one part more than may differ, so such rows agree in at least one whole part.
    """
    parts = MAX_BOOKKEEPING_COLUMNS + 1
    found: Counter[tuple[int, ...]] = Counter()
    for part in range(parts if len(columns) > parts else 0):
        keys = _identical(columns[part::parts])
        later = np.flatnonzero(keys[1:] <= np.maximum.accumulate(keys)[:-1]) + 1
        later = later[sampled_rows(len(later), MAX_PAIRS)]
        first = np.searchsorted(np.maximum.accumulate(keys), keys[later])
        pairs = np.concatenate([first, later])
        codes = (cells.iloc[pairs].factorize()[0].reshape(2, -1) for cells in columns if len(pairs))
        differs = np.array([one != other for one, other in codes], bool).reshape(len(columns), len(later)).T
        count = differs.sum(axis=1)
        # At least two features must agree beside the target.
        is_near = (count > 0) & (count <= min(MAX_BOOKKEEPING_COLUMNS, len(columns) - 3))
        found.update(tuple(np.flatnonzero(row)) for row in differs[is_near & ~differs[:, fixed].any(axis=1)])
    commonest = [
        differing for differing, pairs in found.most_common(2) if pairs >= max(MIN_COPIES, found.total() / 5)
    ]
    return sorted(commonest, key=len, reverse=True)


def _refined(keys: IntArray, cells: pd.Series) -> IntArray:
    """Number from 0 the distinct pairs of a key and a cell."""
    codes, levels = cells.factorize(use_na_sentinel=False)
    return np.asarray(pd.factorize(keys * len(levels) + codes)[0], np.int64)


def _distinct(keys: IntArray) -> int:
    return int(keys.max()) + 1


def _identical(columns: list[pd.Series]) -> IntArray:
    """Number the distinct rows as they come. A row that one column sets apart is not looked at again."""
    rows = np.arange(len(columns[0]))
    keys = np.zeros(len(rows), dtype=np.int64)
    first = rows.copy()
    # Sorting is much faster than the hashing below, and one measured column often sets all rows apart.
    measured = next((cells for cells in columns if cells.dtype.kind == "f"), None)
    if measured is not None and (np.diff(np.sort(measured.to_numpy())) > 0).all():
        return first
    for cells in columns:
        keys = _refined(keys, cells if len(rows) == len(cells) else cells.iloc[rows])
        is_shared = np.bincount(keys)[keys] > 1
        rows, keys = rows[is_shared], keys[is_shared]
        if not len(rows):
            return first
    _, earliest, copies = np.unique(keys, return_index=True, return_inverse=True)
    first[rows] = rows[earliest][copies]
    return pd.factorize(first)[0].astype(np.int64)


def _repeats_by_chance(columns: list[pd.Series], distinct: int) -> int:
    """How many rows repeat once the right part of the table is shuffled against the left.

    Shuffling some columns breaks up true copies, but keeps the number of chance matches. Columns move
    together, and those that add nothing are left out, because columns that depend on each other repeat more
    often than independent ones.
    """
    rows = len(columns[0])
    if distinct <= FEW_VALUES and distinct <= rows / 2:
        return rows - distinct
    left = right = both = np.zeros(rows, dtype=np.int64)
    for cells in columns:
        before, both = _distinct(both), _refined(both, cells)
        if before**2 < distinct:
            left = both
        elif _distinct(both) > before:
            right = _refined(right, cells)
        # If these columns alone identify the rows, shuffling them would keep every repeat.
        if max(_distinct(left), _distinct(right)) > 0.75 * distinct:
            return 0
    return rows - _distinct(_refined(left, pd.Series(np.random.default_rng(0).permutation(right))))


def _sparse_blocks(matrix: Any) -> list[pd.Series]:
    """For a few blocks of columns, a 64-bit hash of each row. The matrix is CSR and stores no zeros."""
    cells = pd.util.hash_array(pd.util.hash_array(matrix.data) + matrix.indices.astype(np.uint64))
    blocks = []
    for start, stop in pairwise(np.linspace(0, matrix.shape[1], SPARSE_BLOCKS + 1)):
        running = np.cumsum(cells * ((start <= matrix.indices) & (matrix.indices < stop)))
        blocks.append(pd.Series(np.diff(np.concatenate([np.zeros(1, np.uint64), running])[matrix.indptr])))
    return blocks
