"""Find identical rows. On both sides of a split they reward a learner for remembering."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.text import counted
from bakeoff.tasks.sample import Target

FEW_VALUES = 20
SPARSE_BLOCKS = 8


def find_repeats(features: Any, target: Target | None) -> tuple[IntArray | None, tuple[str, ...]]:
    """A number that identical rows share, if they are to stay together, and a note on the choice."""
    is_frame = isinstance(features, pd.DataFrame)
    columns = [cells for _, cells in features.items()] if is_frame else _sparse_blocks(features)
    columns += [] if target is None else [pd.Series(target.values)]
    copy_of = _identical(columns)
    repeated = len(copy_of) - _distinct(copy_of)
    if not repeated:
        return None, ()
    found = f"{counted(repeated, 'row')} {'repeats' if repeated == 1 else 'repeat'} an earlier row."
    if _repeats_by_chance(columns, _distinct(copy_of)) >= repeated / 2:
        why = "The columns take so few values that this is expected by chance"
        return None, (f"{found} {why}, so they are split like any others.",)
    return copy_of, (f"{found} Identical rows stay on one side of each split.",)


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

    Shuffling parts copies, and leaves chance as it was. Columns move together, and those that add nothing
    are left out, because columns that depend on each other repeat more often than independent ones.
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
        # A part that tells the rows apart by itself repeats because they do, however it is shuffled.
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
