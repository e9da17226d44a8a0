"""Find the table among a file's rows: the header, and the rows around it that hold no data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np
import pandas as pd

from bakeoff.tasks.load import text
from bakeoff.tasks.load.cells import as_text
from bakeoff.tasks.load.dates import is_date
from bakeoff.tasks.load.grid import Grid
from bakeoff.tasks.load.numbers import marks_of

HEAD_ROWS = 200
MOST_COLUMNS_JUDGED = 200
MOST_HEADER_ROWS = 3
TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "summe", "gesamt"])

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    header: int | None
    """The position of the row of names."""
    body: int
    """The position of the first row of data."""
    notes: tuple[str, ...]


def find_layout(head: Sequence[Row], has_header: bool | None) -> Layout:
    """``head`` is the first rows that are not empty, with tidy cells."""
    top = _below_titles(head)
    rows = [row[:MOST_COLUMNS_JUDGED] for row in head[top:]]
    measured = _measured_columns(rows[1:])
    if has_header is False or (has_header is None and not _is_header(rows, measured)):
        # With no header to mark the start, a row with few cells may be data.
        while top and len(head[top - 1]) == len(head[top]) and not _is_title(head[top - 1], measured):
            top -= 1
        note = "There is no header row, so columns are numbered from 1."
        remedy = "" if has_header is False else " If the first row holds names, pass --header."
        return Layout(None, top, (note + remedy, *_skipped(top)))
    depth = 1
    while depth < min(MOST_HEADER_ROWS, len(rows) - 1) and _is_caption(rows[depth], measured):
        depth += 1
    header = max(range(depth), key=lambda row: len(set(head[top + row]) - {""}))
    return Layout(top + header, top + depth, _skipped(top + depth - 1))


def numbered(width: int) -> list[str]:
    return [str(position + 1) for position in range(width)]


def _skipped(rows: int) -> tuple[str, ...]:
    return (f"Skipped {text.counted(rows, 'row')} of titles, comments or units above the data.",) * (rows > 0)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _below_titles(head: Sequence[Row]) -> int:
    usual = median_high(map(_filled, head[len(head) // 2 :]))
    width = median_high(map(len, head[len(head) // 2 :]))
    for position, row in enumerate(head):
        is_comment = row[0].startswith(("#", "```")) and _filled(row) < max(2, usual)
        # A header may leave the column of row names without a name.
        lacks_only_first = len(row) == width and all(row[1:])
        if not is_comment and (_filled(row) > usual / 2 or lacks_only_first):
            return position
    return 0


def _is_title(row: Row, measured: list[int]) -> bool:
    return _filled(row) == 1 and (row[0].startswith("#") or (0 in measured and _is_word(row[0])))


def _is_measure(cell: str) -> bool:
    return bool(marks_of(cell)) or is_date(cell) or cell.casefold() in ("true", "false")


def _is_word(cell: str) -> bool:
    return cell.casefold() not in text.NO_NUMBER and not _is_measure(cell)


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _measured_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold numbers or dates."""
    measured = []
    for position in range(max(map(len, rows), default=0)):
        cells = [cell for cell in _column(rows, position) if cell.casefold() not in text.NO_NUMBER][-20:]
        if sum(map(_is_measure, cells)) > 0.7 * len(cells):
            measured.append(position)
    return measured


def _is_header(rows: Sequence[Row], measured: list[int]) -> bool:
    first, below = rows[0], [row for row in rows[1:] if row != rows[0]]
    if not below:
        return any(map(_is_word, first))
    over_measures = [first[position] for position in measured if position < len(first)]
    words = [p for p in measured if p < len(first) and _is_word(first[p])]
    if any(first[position] not in _column(below, position) for position in words):
        return True
    if _count_up(over_measures) and not any(_count_up([r[p] for p in measured if p < len(r)]) for r in below):
        return True
    # A level of a category comes up again further down, and the category's name does not.
    recurs = [
        name in cells
        for position, name in enumerate(first)
        if name and position not in measured and len(set(cells := _column(below, position))) <= len(cells) / 4
    ]
    if any(map(_is_measure, over_measures)):
        are_names = len(set(first)) == len(first) and all(cell.isdigit() for cell in over_measures)
        over_fractions = any(not cell.isdigit() for p in measured for cell in _column(below[:5], p))
        return are_names and over_fractions and bool(recurs) and not any(recurs)
    return not recurs or sum(recurs) < 0.8 * len(recurs)


def _count_up(cells: list[str]) -> bool:
    """Whether the cells run like the names 0, 1, 2 or 2019, 2020, 2021."""
    values = [int(cell) for cell in cells if cell.isascii() and cell.isdigit() and len(cell) < 5]
    if len(values) < max(3, _filled(cells)):
        return False
    return values == list(range(values[0], values[0] + len(values)))


def _is_caption(row: Row, measured: list[int]) -> bool:
    """Whether a row below the first is a second row of names, or of units."""
    cells = [row[position] for position in measured if position < len(row)]
    if any(map(_is_measure, cells)):
        return False
    words = sum(map(_is_word, cells))
    return words > max(1, len(cells) / 2) or (words > 0 and _filled(row) == _filled(cells))


def without_filler(grid: Grid) -> Grid:
    """Leave out empty rows, repeats of the header, a last row of totals, and empty columns with no name."""
    used = [
        p
        for p, name in enumerate(grid.names)
        if name or len(_rows_of(grid.columns[p:][:1], [{""}])) < len(grid.columns[p])
    ]
    names, columns = [grid.names[p] for p in used], [grid.columns[p] for p in used]
    if not columns:
        return replace(grid, names=names, columns=columns)
    empty = _rows_of(columns, [{"", "-"}] * len(columns))
    headers = np.setdiff1d(_rows_of(columns, [{name} for name in names]), empty)
    # Numbered columns have no header to repeat, and in one column a name may be a level too.
    if len(columns) == 1 or not any(map(_is_word, names)):
        headers = headers[:0]
    kept = np.delete(np.arange(len(columns[0])), np.concatenate([empty, headers]))
    notes = [f"Skipped {text.counted(len(headers), 'row')} where the header is repeated."] * bool(
        len(headers)
    )
    if len(kept) > 2 and _is_total(columns, kept):
        notes.append(f"Skipped the totals in {grid.place(int(kept[-1]))}.")
        kept = kept[:-1]
    if len(kept) < len(columns[0]):
        columns = [cells.iloc[kept].reset_index(drop=True) for cells in columns]
    return replace(
        grid,
        names=names,
        columns=columns,
        place=lambda row: grid.place(int(kept[row])),
        notes=(*grid.notes, *notes),
    )


def _rows_of(columns: Sequence[pd.Series], wanted: Sequence[set[str]]) -> np.ndarray:
    """The rows in which every column has one of its wanted cells."""
    rows = np.arange(len(columns[0]))
    for cells, own in zip(columns, wanted, strict=True):
        some = cells if len(rows) == len(cells) else cells.iloc[rows]
        rows = rows[some.astype("str").fillna("").str.strip().isin(own)]
        if not len(rows):
            break
    return rows


def _is_total(columns: Sequence[pd.Series], rows: np.ndarray) -> bool:
    last = (
        (cells, as_text(cells.iloc[rows[-1]]).strip()) for cells in columns if pd.notna(cells.iloc[rows[-1]])
    )
    words = [(cells, cell) for cells, cell in last if _is_word(cell)]
    if len(words) != 1 or text.fold(words[0][1]) not in TOTALS:
        return False
    cells, label = words[0]
    return len(_rows_of([cells], [{label}])) == 1
