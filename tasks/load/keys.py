"""Hashes by which the gate finds a row again in another run."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray

MAX_COLUMNS_HASHED = 32


def row_keys(columns: Mapping[str, Sequence[pd.Series]]) -> dict[str, IntArray]:
    """For each kind of key that has columns, a hash of each row's cells in them."""
    return {kind: _hashed(cells[:MAX_COLUMNS_HASHED]) for kind, cells in columns.items() if cells}


def _hashed(columns: Sequence[pd.Series]) -> IntArray:
    # One missing cell turns a column's whole numbers into floats.
    plain = (cells.astype(np.float64) if cells.dtype.kind in "iu" else cells for cells in columns)
    frame = pd.DataFrame({at: cells.array for at, cells in enumerate(plain)}, copy=False)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy().view(np.int64)
