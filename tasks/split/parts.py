"""A part of a split's training rows, for the curve. A smaller part lies within a larger one."""

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.rows import Rows


def training_part(rows: Rows, train: IntArray, divisor: int, seed: int) -> IntArray:
    """About one in ``divisor`` of the rows: the latest, or else whole units, with every class among them."""
    if rows.times is not None:
        times = rows.times[train]
        return np.asarray(train[times >= np.sort(times)[-max(len(train) // divisor, 1)]])
    units = np.unique(rows.units[train], return_inverse=True)[1]
    turn = np.random.default_rng(seed).permutation(units.max() + 1)[units]
    is_kept = turn < max((units.max() + 1) // divisor, 1)
    for label in range(len(rows.target.classes)):
        of_class = turn[rows.target.values[train] == label]
        is_kept |= turn == (of_class.min() if len(of_class) else -1)
    return np.asarray(train[is_kept])
