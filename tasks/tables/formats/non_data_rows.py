"""Leave out the rows and columns of a spreadsheet that hold no data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.messages import counted
from bakeoff.tasks.tables.cells import text
from bakeoff.tasks.tables.cells.numbers import marks_of, written_numbers
from bakeoff.tasks.tables.formats.grid import Grid
from bakeoff.tasks.tables.formats.layout import is_word
from bakeoff.tasks.tables.frames import TEXT

TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "summe", "gesamt"])
FOOTNOTE = "Skipped a footnote below the data."


def without_non_data_rows(grid: Grid) -> Grid:
    """Without empty rows, repeats of the header, totals and footnotes, and empty columns with no name."""
    used = [p for p, name in enumerate(grid.names) if name or (_as_text(grid.columns[p]) != "").any()]
    names, columns = [grid.names[p] for p in used], [grid.columns[p] for p in used]
    if not columns:
        return replace(grid, names=names, columns=columns)
    empty = _rows_of(columns, [{"", "-"}] * len(columns))
    # Numbered columns have no header to repeat, and in a lone column the name may be a level too.
    has_names = len(columns) > 1 and any(map(is_word, names))
    headers = _rows_of(columns, [{name} for name in names]) if has_names else empty[:0]
    kept = np.delete(np.arange(len(columns[0])), np.concatenate([empty, headers]))
    notes = list(grid.notes)
    if len(headers):
        notes.append(f"Skipped {counted(len(headers), 'row')} where the header is repeated.")
    while len(kept) > 2 and _is_footnote(columns, int(kept[-1])):
        notes += [FOOTNOTE] * (FOOTNOTE not in notes)
        kept = kept[:-1]
    if len(kept) > 2 and _ends_in_totals(columns, kept):
        notes.append("Skipped the last row, which holds totals.")
        kept = kept[:-1]
    if len(kept) < len(columns[0]):
        columns = [cells.iloc[kept].reset_index(drop=True) for cells in columns]
    place = grid.place
    return replace(
        grid, names=names, columns=columns, place=lambda row: place(int(kept[row])), notes=tuple(notes)
    )


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype(TEXT).fillna("").str.strip()


def _rows_of(columns: Sequence[pd.Series], wanted: Sequence[set[str]]) -> IntArray:
    """The rows in which every column has one of its wanted cells."""
    rows = np.arange(len(columns[0]))
    for cells, wanted_cell in zip(columns, wanted, strict=True):
        rows = rows[_as_text(cells if len(rows) == len(cells) else cells.iloc[rows]).isin(wanted_cell)]
        if not len(rows):
            break
    return rows


def _is_footnote(columns: Sequence[pd.Series], row: int) -> bool:
    """Whether the row is a lone remark, such as "Source: sales"."""
    first = str(columns[0].iloc[row])
    is_remark = ": " in first or first.startswith(("*", "#"))
    return is_remark and len(columns) > 2 and all(pd.isna(cells.iloc[row]) for cells in columns[1:])


def _ends_in_totals(columns: Sequence[pd.Series], rows: IntArray) -> bool:
    """Whether the last row says so and has a sum, since "total" may be a level too."""
    last = [str(cells.iloc[rows[-1]]).strip() for cells in columns]
    if TOTALS.isdisjoint(map(text.fold, last)):
        return False
    for cells, cell in zip(columns, last, strict=True):
        for mark in marks_of(cell):
            values = written_numbers(_as_text(cells.iloc[rows]), mark)
            above = values[:-1][np.isfinite(values[:-1])]
            if np.count_nonzero(above) > 1 and np.isclose(values[-1], above.sum(), rtol=0.01):
                return True
    return False
