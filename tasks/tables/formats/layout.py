"""Find the header among a file's first rows, and where the data starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from bakeoff.tasks.model.messages import counted, option
from bakeoff.tasks.tables.cells import text
from bakeoff.tasks.tables.cells.dates import is_date
from bakeoff.tasks.tables.cells.numbers import marks_of

HEAD_ROWS = 200
MAX_COLUMNS_JUDGED = 200
MAX_HEADER_ROWS = 6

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
    rows = [row[:MAX_COLUMNS_JUDGED] for row in head[top:]]
    measured = _measured_columns(rows[max(1, len(rows) // 2) :])
    if has_header is False or (has_header is None and not _is_header(rows, measured)):
        # With no header to mark the start, a row with few cells may be data.
        while top and len(head[top - 1]) == len(head[top]) and not _is_title(head[top - 1], measured):
            top -= 1
        note = "There is no header row, so columns are numbered from 1."
        remedy = (
            "" if has_header is False else f" If the first row holds names, pass {option('header', True)}."
        )
        return Layout(None, top, (note + remedy, *_skipped(top)))
    depth = 1
    while depth < min(MAX_HEADER_ROWS, len(rows) - 1) and _is_caption(rows[depth], measured):
        depth += 1
    header = max(range(depth), key=lambda row: len(set(head[top + row]) - {""}))
    return Layout(top + header, top + depth, _skipped(top + depth - 1))


def numbered(width: int) -> list[str]:
    return [str(position + 1) for position in range(width)]


def _skipped(rows: int) -> tuple[str, ...]:
    return (f"Skipped {counted(rows, 'row')} of titles, comments or units above the data.",) * (rows > 0)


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
    return _filled(row) == 1 and (row[0].startswith("#") or (0 in measured and is_word(row[0])))


def _is_measure(cell: str) -> bool:
    return bool(marks_of(cell)) or is_date(cell) or cell.casefold() in ("true", "false")


def is_word(cell: str) -> bool:
    return cell.casefold() not in text.NO_NUMBER and not _is_measure(cell)


def _column(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row) and row[position]]


def _measured_columns(rows: Sequence[Row]) -> list[int]:
    """The positions of the columns that hold numbers or dates."""
    measured = []
    for position in range(max(map(len, rows), default=0)):
        cells = [cell for cell in _column(rows, position) if cell.casefold() not in text.NO_NUMBER][-20:]
        if sum(map(_is_measure, cells)) > 0.7 * len(cells):
            measured.append(position)
    return measured


def _is_header(rows: Sequence[Row], measured: list[int]) -> bool:
    first, *below = rows
    # Files that were joined repeat their header now and then; a row of levels repeats more often.
    if measured or below.count(first) < len(below) / 20:
        below = [row for row in below if row != first]
    if not below:
        return any(map(is_word, first))
    over_measures = [first[position] for position in measured if position < len(first)]
    numbers = [cell for cell in over_measures if _is_measure(cell)]
    # A category's value is repeated further down its column, but the column's name is not.
    recurs = [
        name in cells
        for position, name in enumerate(first)
        if name and position not in measured and len(set(cells := _column(below, position))) <= len(cells) / 4
    ]
    has_levels = bool(recurs) and sum(recurs) >= 0.7 * len(recurs)
    if any(is_word(first[p]) and first[p] not in _column(below, p) for p in measured if p < len(first)):
        return not (numbers and has_levels)
    if not numbers:
        return not has_levels
    if _count_up(over_measures):
        return not any(_count_up([row[p] for p in measured if p < len(row)]) for row in below)
    # In a header such as "species, 2019, 2020", the numbers are written unlike those below them.
    are_names = len(set(first)) == len(first) and all(cell.isdigit() for cell in over_measures)
    over_fractions = not any(cell.isdigit() for p in measured for cell in _column(below[:5], p))
    return are_names and over_fractions and bool(recurs) and not any(recurs)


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
    words = sum(map(is_word, cells))
    return words > max(1, len(cells) / 2) or (words > 0 and _filled(row) == _filled(cells))
