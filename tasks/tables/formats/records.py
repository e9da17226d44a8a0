"""Split delimited text into cells with pyarrow, and say on which line a broken row is."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pyarrow.csv import InvalidRow

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.messages import InputError, counted
from bakeoff.tasks.tables.cells.text import PADDING
from bakeoff.tasks.tables.limits import MAX_ROW_BYTES, check_shape

HEAD_LINES = 1_000
HEAD_BYTES = 1_000_000
MIN_HEAD_LINES = 12

_QUOTED = rb'"(?:[^"]++|"")*+'
"""A quoted cell, up to its closing quote."""


class Records:
    """A text's rows, numbered from 1. Empty lines count, and a quoted cell can span lines."""

    def __init__(self, name: str, data: bytes, separator: str) -> None:
        self._name, self._separator = name, separator
        self._data = _without_padding(data, separator.encode())

    def head(self) -> dict[int, list[str]]:
        """The cells of the first rows by their numbers, however many cells each row has."""
        end = 0
        for line, found in enumerate(re.finditer(rb"[^\r\n]*(?:\r\n?|\n|\Z)", self._data)):
            if line == HEAD_LINES or (line >= MIN_HEAD_LINES and end > HEAD_BYTES):
                break
            end = found.end()
        single, others = self._parse(self._data[:end] + b"\n", width=1)
        width = max((row.actual_columns for row in others), default=1)
        check_shape(self._name, 1, width)
        cells = dict(zip(_numbers(single, others).tolist(), _rows_of(single), strict=True))
        for row, padded in zip(others, _rows_of(self._refitted(others, width)), strict=False):
            cells[row.number] = padded[: row.actual_columns]
        return dict(sorted(cells.items()))

    def table(self, first: int, width: int) -> tuple[Any, Callable[[int], int]]:
        """The rows from number ``first`` on as a pyarrow table of text, and a way to find each one's line.

        Blank rows and comments are skipped. Any other row that is not ``width`` cells wide is refused.
        """
        lines = self._data.count(b"\n") or self._data.count(b"\r")
        check_shape(self._name, lines, width)
        whole, others = self._parse(self._data, width)
        numbers = _numbers(whole, others)

        def line_of(number: int) -> int:
            above = whole.slice(0, np.searchsorted(numbers, number))
            breaks = sum(pc.sum(pc.count_substring(cells, "\n")).as_py() or 0 for cells in above.columns)
            return number + breaks + sum(row.text.count("\n") for row in others if row.number < number)

        # A quote left open in the last column takes in the rows below it, and still gives the right width.
        if len(whole) + len(others) < lines or self._data.count(b'"') % 2:
            self._refuse_open_quotes()
        below = [row for row in others if row.number >= first and not self._is_blank(row)]
        for row in below:
            if not 0 < row.actual_columns - width <= self._trailing_separators(row):
                raise self.wrong_width(line_of(row.number), row.actual_columns, width)
        table = pa.concat_tables([whole, self._refitted(below, width)])
        order = np.append(numbers, [row.number for row in below]).astype(np.int64)
        if below:
            table, order = table.take(np.argsort(order)), np.sort(order)
        start = int(np.searchsorted(order, first))
        return table.slice(start), lambda row: line_of(int(order[start + row]))

    def wrong_width(self, line: int, cells: int, width: int) -> InputError:
        if cells > width:
            remedy = "Put quotes around cells that hold the separator."
        else:
            remedy = "Complete or remove the line; if it is the last, the file may be cut off."
        return InputError(
            f"{self._name}, line {line} has {counted(cells, 'cell')}, "
            f"but the table has {counted(width, 'column')}. {remedy}"
        )

    def _parse(self, data: bytes, width: int) -> tuple[Any, list[InvalidRow]]:
        """The rows of this width as a table, and the others as they are written."""
        names, others = list(map(str, range(width))), []

        def set_aside(row: InvalidRow) -> str:
            others.append(row)
            return "skip"

        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),
                # Rows are only numbered when one thread reads them.
                pyarrow.csv.ReadOptions(column_names=names, block_size=MAX_ROW_BYTES, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.large_string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            ), others
        except pa.ArrowInvalid:
            self._refuse_open_quotes()
            raise InputError(
                f"{self._name} has a row past the limit of {MAX_ROW_BYTES:,} bytes. "
                "Write one row on each line."
            ) from None

    def _refitted(self, rows: list[InvalidRow], width: int) -> Any:
        """These rows as a table, with separators added at their ends, or taken off."""
        lines = (
            row.text.rsplit(self._separator, row.actual_columns - width)[0]
            if row.actual_columns > width
            else row.text + self._separator * (width - row.actual_columns)
            for row in rows
        )
        return self._parse("\n".join([*lines, ""]).encode() or b"\n", width)[0].slice(0, len(rows))

    def _is_blank(self, row: InvalidRow) -> bool:
        return not row.text.strip(f"{PADDING}\x1a\xa0{self._separator}") or row.text.startswith(("# ", "```"))

    def _trailing_separators(self, row: InvalidRow) -> int:
        return int(row.text[len(row.text.rstrip(f" {self._separator}")) :].count(self._separator))

    def _refuse_open_quotes(self) -> None:
        edge = re.escape(self._separator.encode()) + rb"\r\n"
        for cell in re.finditer(rb"(?<![^%b])%b(\"?)( *[%b]|\s*\Z)?" % (edge, _QUOTED, edge), self._data):
            closed, ends_there = cell[1], cell[2] is not None
            # Text after a closing quote is harmless while the quotes join no lines.
            if not closed or (not ends_there and b"\n" in cell[0]):
                line = self._data.count(b"\n", 0, cell.start()) + 1
                raise InputError(
                    f"{self._name}, line {line} opens a quote that is not closed. "
                    "Close it or, if the file is cut off, export it again."
                )


def _numbers(table: Any, others: list[InvalidRow]) -> IntArray:
    """The number of each row of the table, given the rows that were set aside."""
    return np.delete(np.arange(1, len(table) + len(others) + 1), [row.number - 1 for row in others])


def _rows_of(table: Any) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in zip(*table.to_pydict().values(), strict=True)]


def _without_padding(data: bytes, separator: bytes) -> bytes:
    """pyarrow takes a space before a quote for text, and each of several spaces for a separator."""
    if separator == b" ":
        gaps = rb'(%b")|(?<![^\r\n])[ \t]+|[ \t]+(?![^\r\n])|([ \t])[ \t]*' % _QUOTED
        return re.sub(gaps, lambda found: found[1] or b" " * bool(found[2]), data)
    if b' "' not in data:
        return data
    return re.sub(rb'(?<![^%b\r\n]) *(%b")' % (re.escape(separator), _QUOTED), rb"\1", data)
