"""Read the weight column."""

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.phrases import counted


def read_weights(table: Table, name: str, rows: IntArray) -> FloatArray:
    """The weights of these rows. Each is a finite number of 0 or more, and at least one is above 0."""
    weights = table.numbers(name)[rows]
    for problem, is_bad in (
        ("missing", np.isnan(weights)),
        ("infinite", np.isinf(weights)),
        ("negative", weights < 0),
    ):
        if len(bad := rows[is_bad]):
            raise InputError(
                f'{table.name}, {table.place(int(bad[0]))}: the weight in "{name}" is {problem} '
                f"({counted(len(bad), 'row')} in all). Give each row a weight above 0, or 0 to leave it out."
            )
    if not weights.any():
        raise InputError(
            f'{table.name}: every weight in "{name}" is 0, so no row is left. Name another column with '
            "--weight."
        )
    return weights
