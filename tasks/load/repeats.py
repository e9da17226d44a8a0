"""Find identical rows. On both sides of a split they reward a learner for remembering."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.text import counted
from bakeoff.tasks.sample import Target

FEW_LEVELS = 20
MOST_ROWS_COMPARED = 20_000


def find_repeats(features: Any, target: Target | None) -> tuple[IntArray | None, tuple[str, ...]]:
    """A number that identical rows share, if they are to stay together, and a note on the choice."""
    is_frame = isinstance(features, pd.DataFrame)
    columns = [cells for _, cells in features.items()] if is_frame else [_sparse_rows(features)]
    outcome = [] if target is None else [pd.Series(target.values)]
    copy_of = _identical([*columns, *outcome])
    sizes = np.bincount(copy_of)
    repeated = len(copy_of) - len(sizes)
    if not repeated:
        return None, ()
    found = f"{counted(repeated, 'row')} {'repeats' if repeated == 1 else 'repeat'} an earlier row."
    agreement = (
        _agreement([*columns, *outcome]) if is_frame else _sparse_agreement(features) * _agreement(outcome)
    )
    expected_pairs = agreement * len(copy_of) * (len(copy_of) - 1)
    if expected_pairs >= (sizes * (sizes - 1)).sum() / 2 or (is_frame and _are_crowded(features, copy_of)):
        why = "The columns take so few values that this is expected by chance"
        return None, (f"{found} {why}, so they are split like any others.",)
    return copy_of, (f"{found} Identical rows stay on one side of each split.",)


def _identical(columns: list[pd.Series]) -> IntArray:
    """Number the distinct rows as they come. A row that one column sets apart is not looked at again."""
    rows = np.arange(len(columns[0]))
    keys = np.zeros(len(rows), dtype=np.int64)
    first = rows.copy()
    for cells in columns:
        codes, levels = (cells if len(rows) == len(cells) else cells.iloc[rows]).factorize(
            use_na_sentinel=False
        )
        keys = pd.factorize(keys * len(levels) + codes)[0]
        is_shared = np.bincount(keys)[keys] > 1
        rows, keys = rows[is_shared], keys[is_shared]
        if not len(rows):
            return first
    _, earliest, copies = np.unique(keys, return_index=True, return_inverse=True)
    first[rows] = rows[earliest][copies]
    return pd.factorize(first)[0].astype(np.int64)


def _agreement(columns: Iterable[pd.Series]) -> float:
    """The chance that two rows agree in all these columns, were the columns independent."""
    chance = 1.0
    for cells in columns:
        counts = cells.value_counts(dropna=False).to_numpy(np.float64)
        # One column of measurements repeats just because the rows do, which is no sign of chance.
        chance *= float(((counts / len(cells)) ** 2).sum()) if counts.mean() >= 5 else len(cells) ** -2.0
        if chance * len(cells) ** 2 < 0.01:
            return 0.0
    return chance


def _are_crowded(features: pd.DataFrame, copy_of: IntArray) -> bool:
    """Whether rows that differ in one cell are as common as rows that differ in none.

    Columns that depend on each other repeat more often than independent ones. But chance then makes
    near misses too, and copying does not.
    """
    if any(cells.nunique() > FEW_LEVELS for _, cells in features.items()):
        return False
    copy_of = copy_of[:MOST_ROWS_COMPARED]
    distinct = features.iloc[np.unique(copy_of, return_index=True)[1]].drop_duplicates()
    rng = np.random.default_rng(0)
    hashes = [
        rng.integers(2**64, size=FEW_LEVELS + 1, dtype=np.uint64)[cells.factorize()[0]]
        for _, cells in distinct.items()
    ]
    whole = np.sum(hashes, axis=0)
    has_neighbour = np.any([pd.Series(whole - own).duplicated(keep=False) for own in hashes], axis=0)
    return bool(has_neighbour.mean() >= max(0.5, (np.bincount(copy_of) > 1).mean()))


def _sparse_rows(matrix: Any) -> pd.Series:
    """A 64-bit hash of each row of a CSR matrix that stores no zeros."""
    cells = pd.util.hash_array(pd.util.hash_array(matrix.data) + matrix.indices.astype(np.uint64))
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])
    return pd.Series(np.diff(running[matrix.indptr]))


def _sparse_agreement(matrix: Any) -> float:
    cells = pd.DataFrame({"column": matrix.indices, "value": matrix.data})
    shares = cells.value_counts(dropna=False, sort=False) / matrix.shape[0]
    filled = shares.groupby(level="column").sum()
    return float(((shares**2).groupby(level="column").sum() + (1 - filled) ** 2).prod())
