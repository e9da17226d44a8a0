"""Read CSV and its kin."""

import re
from collections import Counter
from itertools import islice

from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.filler import without_filler
from bakeoff.tasks.load.grid import Grid, Hints
from bakeoff.tasks.load.layout import HEAD_ROWS, find_layout, numbered
from bakeoff.tasks.load.limits import check_shape
from bakeoff.tasks.load.records import Record, Records
from bakeoff.tasks.load.source import Source, as_utf8
from bakeoff.tasks.load.text import tidy

SEPARATORS = ",;\t|"
SNIFFED_BYTES = 16_000
HEAD_CELLS = 200_000


def read_delimited(source: Source, hints: Hints) -> Grid:
    data, notes = as_utf8(source)
    if re.match(rb"\s*<(!doctype|html|\?xml)", data, re.IGNORECASE):
        raise InputError(f"{source.name} is a web page or XML, not a table. Download the table's own file.")
    separator = _separator(data)
    records = Records(source.name, data, separator)
    head = _head(source.name, records)
    layout = find_layout([cells for _, _, cells in head], hints.header)
    if layout.body == len(head):
        raise InputError(f"{source.name} has a header and no rows. Export the table again.")
    names = _names(records, None if layout.header is None else head[layout.header][2], head[layout.body :])
    above = head[layout.body][0] - 1
    grid = Grid(
        names,
        [column.to_pandas() for column in records.table(above, len(names)).columns],
        lambda row: f"line {next(islice(records.rows(above, len(names)), row, None))[0]}",
        (*notes, *layout.notes),
        separator,
        has_nulls=False,
    )
    return without_filler(grid)


def _separator(data: bytes) -> str:
    if hint := re.match(rb'"?sep=([,;\t|])"?[\r\n]', data):
        return hint[1].decode()
    lines = [line for line in data[:SNIFFED_BYTES].decode(errors="ignore").splitlines() if line.strip()]
    if len(data) > SNIFFED_BYTES and len(lines) > 2:
        lines.pop()
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    common = [mark for mark in SEPARATORS if sum(mark in line for line in lines) > len(lines) / 2]
    if len(common) > 1:
        # It takes a third of a second to import.
        from clevercsv import Detector

        dialect = Detector().detect("\n".join(lines), delimiters=common)
        return str(dialect.delimiter if dialect and dialect.delimiter else common[-1])
    if common:
        return common[0]
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines]
    is_spaced = len(set(widths[1:])) == 1 and min(widths) > 1
    return " " if is_spaced else max(SEPARATORS, key="".join(lines[:1]).count)


def _head(name: str, records: Records) -> list[Record]:
    """The first rows that are not empty, with tidy cells."""
    head, size = [], 0
    for first, last, cells in records.below(0):
        check_shape(name, 1, len(cells))
        row = [tidy(cell) for cell in cells]
        if any(row) and not (first == 1 and row[0].startswith("sep=")):
            head.append((first, last, row))
            size += len(row)
        if len(head) == HEAD_ROWS or (size > HEAD_CELLS and len(head) > 10):
            break
    if not head:
        raise InputError(f"{name} is empty. Export the table again.")
    return head


def _names(records: Records, header: list[str] | None, body: list[Record]) -> list[str]:
    """One name for each cell of a row. What a separator at the end of each line adds has none."""
    rows = [cells for _, _, cells in body]
    widths = Counter(map(len, rows))
    width = len(header) if header and len(header) in widths else widths.most_common(1)[0][0]
    if header is None:
        return numbered(width) if any(row[-1] for row in rows) else [*numbered(width - 1), ""]
    # NumPy writes the header as a comment.
    names = [re.sub(r"^# (?!of )", "", header[0]), *header[1:]]
    if not any(names[width:]) and not any(cell for row in rows for cell in row[len(names) :]):
        return (names + [""] * width)[:width]
    if len(names) == width:
        return names
    # R leaves the column of row names out of the header.
    if widths.keys() == {len(names) + 1} and len({row[0] for row in rows}) == len(rows) > 2:
        return ["", *names]
    raise records.ragged(body[0], len(names))
