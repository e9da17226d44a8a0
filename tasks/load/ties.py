"""Read the group column and the time column."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.dtypes import TEXT
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.phrases import counted


def read_groups(table: Table, name: str, rows: IntArray) -> IntArray:
    cells = filled_cells(table, name, table.labels(name), rows, "group")
    return cells.factorize()[0].astype(np.int64)


def read_times(table: Table, name: str, rows: IntArray) -> IntArray:
    column = table.settled(name)
    cells = filled_cells(table, name, column.values, rows, "time")
    if column.kind in ("category", "text"):
        cells = table.labels(name).iloc[rows]
        if cells.dtype.kind not in "if" and not are_periods(cells):
            raise InputError(
                f'{table.name}: the time column "{name}" holds neither dates nor numbers. If they are dates, '
                "give their pattern with --date-format, such as %d/%m/%Y."
            )
    return cells.factorize(sort=True)[0].astype(np.int64)


def are_periods(cells: pd.Series) -> bool:
    """Whether the cells are spelled like 2024Q1 or 2024-W05, and so sort as text."""
    written = cells.astype(TEXT)
    pattern = r"\d{4}(?:[- ]?[QWMH]\d+|-\d\d-\d\d[ \d:]*)"
    return bool(written.str.fullmatch(pattern, na=False).all() and written.str.len().nunique() == 1)


def filled_cells(table: Table, name: str, cells: pd.Series, rows: IntArray, role: str) -> pd.Series:
    cells = cells.iloc[rows]
    missing = rows[cells.isna()]
    if len(missing):
        raise InputError(
            f'{table.name}, {table.place(int(missing[0]))}: the {role} column "{name}" has no {role} there '
            f"({counted(len(missing), 'row')} in all). Fill in or remove such rows."
        )
    return cells
