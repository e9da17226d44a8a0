"""Cut delimited text into cells. pyarrow does it fast; Python's reader is more lenient, and counts lines."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.limits import MOST_ROW_BYTES, check_shape
from bakeoff.tasks.load.text import PADDING, counted

Record = tuple[int, int, list[str]]
"""The first line, the last line and the cells."""


class Records:
    def __init__(self, name: str, data: bytes, separator: str) -> None:
        self._name, self._data, self._separator = name, data, separator

    def below(self, line: int, strict: bool = False) -> Iterator[Record]:
        return self._parsed_lines(islice(self._lines(), line, None), line, strict)

    def _parsed_lines(self, lines: Iterator[str], line: int, strict: bool = False) -> Iterator[Record]:
        if self._separator == " ":
            lines = (own.replace("\t", " ").strip() + "\n" for own in lines)
        csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_BYTES))
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)
        while True:
            first = line + reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                # Text after a closing quote is harmless while it joins no lines.
                if line + reader.line_num == first and "expected after" in str(error):
                    continue
                raise InputError(
                    f"{self._name}, line {first} opens a quote that is not closed. "
                    "Close it or, if the file is cut off, export it again."
                ) from None
            yield first, line + reader.line_num, cells

    def rows(self, line: int, width: int) -> Iterator[tuple[int, list[str]]]:
        """The rows of a table below ``line``, each with its own line. A row of another width is refused."""
        return self._of_width(self.below(line), width)

    def _of_width(self, records: Iterator[Record], width: int) -> Iterator[tuple[int, list[str]]]:
        for first, last, cells in records:
            if len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip()):
                yield first, cells[:width]
            elif "".join(cells).strip(f"{PADDING}\x1a\xa0") and not cells[0].startswith(("# ", "```")):
                raise self.ragged((first, last, cells), width)

    def ragged(self, record: Record, width: int) -> InputError:
        first, last, cells = record
        if last > first:
            remedy = "Close the quote that it opens."
        elif len(cells) > width:
            remedy = "Put quotes around cells that hold the separator."
        else:
            remedy = "Complete or remove the line; if it is the last, the file may be cut off."
        return InputError(
            f"{self._name}, line {first} has {counted(len(cells), 'cell')}, "
            f"but the table has {counted(width, 'column')}. {remedy}"
        )

    def table(self, line: int, width: int) -> Any:
        """The same rows as ``rows`` gives, as a pyarrow table of text."""
        data, separator = self._data, self._separator
        start = sum(len(own.encode()) for own in islice(self._lines(), line))
        lines = data.count(b"\n", start) or data.count(b"\r", start)
        check_shape(self._name, lines, width)
        has_quotes = data.find(b'"', start) >= 0
        # A file that was cut off shows it in its last line, with no need to read up to there.
        last = data[data.rfind(b"\n") + 1 :]
        if not has_quotes and len(last) < MOST_ROW_BYTES and b"\r" not in last:
            next(self._of_width(self._parsed_lines(iter([last.decode()]), line + lines), width), None)
        table = None
        # pyarrow cannot pass over the spaces before a cell.
        if separator != " " and not (has_quotes and _pads_quotes(data, separator)):
            with contextlib.suppress(pa.ArrowInvalid):
                table = _parsed(pa.py_buffer(data)[start:], width, separator, has_quotes)
        if table is None:
            table = self._rewritten(line, width)
        # A quote left open in the last column swallows the rows below it, and still gives the right width.
        if has_quotes and (len(table) != lines + (data[-1] not in b"\r\n") or data.count(b'"') % 2):
            for _ in self.below(line, strict=True):
                pass
        return table

    def _rewritten(self, line: int, width: int) -> Any:
        # Writing takes longer than reading, so a refusal does not wait for it.
        check_shape(self._name, sum(1 for _ in self.rows(line, width)), width)
        text = io.StringIO()
        csv.writer(text).writerows(cells for _, cells in self.rows(line, width))
        try:
            return _parsed(pa.py_buffer(text.getvalue().encode()), width, ",", has_quotes=True)
        except pa.ArrowInvalid:
            raise InputError(f"{self._name} has a row past the limit of {MOST_ROW_BYTES:,} bytes.") from None

    def _lines(self) -> Iterator[str]:
        stream = io.TextIOWrapper(io.BytesIO(self._data), encoding="utf-8", newline="")
        for number, line in enumerate(iter(lambda: stream.readline(MOST_ROW_BYTES), ""), 1):
            if len(line) == MOST_ROW_BYTES:
                raise InputError(
                    f"{self._name}, line {number} is past the limit of {MOST_ROW_BYTES:,} bytes. "
                    "Write one row on each line."
                )
            yield line


def _parsed(data: Any, width: int, separator: str, has_quotes: bool) -> Any:
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=MOST_ROW_BYTES),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _pads_quotes(data: bytes, separator: str) -> bool:
    return b' "' in data and re.search(f'[{separator}] +"'.encode(), data) is not None
