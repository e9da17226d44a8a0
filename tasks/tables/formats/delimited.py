"""Read CSV, TSV and other delimited text."""

import re
from collections import Counter

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.text import tidy
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.layout import HEAD_ROWS, find_layout, numbered
from bakeoff.tasks.tables.formats.non_data_rows import without_non_data_rows
from bakeoff.tasks.tables.formats.records import Records
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.source import Source, decoded

SEPARATORS = ",;\t| "
MIN_SAMPLE_CHARACTERS, MAX_SAMPLE_CHARACTERS = 16_000, 1_000_000
MIN_SAMPLE_LINES = 12


def read_delimited(source: Source, hints: Hints) -> Grid:
    text, notes = decoded(source)
    if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(f"{source.name} is a web page or XML, not a table. Download the table's own file.")
    separator, quote = _dialect(text[:MAX_SAMPLE_CHARACTERS])
    text = _with_double_quotes(text, separator) if quote == "'" else text
    records = Records(source.name, text.encode(), separator)
    del text  # It is as large as the file.
    numbers, head = _head(source.name, records)
    layout = find_layout(head, hints.header)
    if layout.body == len(head):
        raise InputError(f"{source.name} has a header and no rows. Export the table again.")
    header = None if layout.header is None else head[layout.header]
    names = _names(records, header, head[layout.body :], numbers[layout.body])
    table, line_of = records.table(numbers[layout.body], len(names))
    grid = Grid(
        names,
        [column.to_pandas(types_mapper=lambda _: TEXT) for column in table.columns],
        lambda row: f"line {line_of(row)}",
        (*notes, *layout.notes),
        separator,
        has_nulls=False,
    )
    return without_non_data_rows(grid)


def _dialect(text: str) -> tuple[str, str]:
    """The separator and the quote."""
    if declared := re.match(r'"?sep=([ -~\t])"?[\r\n]', text):  # Excel's way to name it.
        return declared[1], '"'
    from clevercsv import Detector  # It takes a third of a second to import.

    # It compares rows, so it needs several whole lines, however long they are.
    lines = text.splitlines(keepends=True)
    sample = "".join(lines[: max(MIN_SAMPLE_LINES, len(text[:MIN_SAMPLE_CHARACTERS].splitlines()))])
    # It would take the spaces before a cell for separators, and it refuses NUL characters.
    dialect = Detector().detect(re.sub(r"(?<=[,;|\t]) +|\0", "", sample), delimiters=SEPARATORS)
    return (dialect.delimiter, dialect.quotechar) if dialect and dialect.delimiter else (",", '"')


def _with_double_quotes(text: str, separator: str) -> str:
    """For the cells in single quotes that hold the separator, as Weka writes them."""
    edge = re.escape(separator) + r"\r\n"

    def requoted(cell: re.Match[str]) -> str:
        plain = re.sub(r"\\(.)", r"\1", cell[1]).replace('"', '""')
        return f'"{plain}"' if separator in plain else cell[0]

    return re.sub(rf"(?<![^{edge}])'((?:[^'\\\r\n]|\\.)*+)'(?![^{edge}])", requoted, text)


def _head(name: str, records: Records) -> tuple[list[int], list[list[str]]]:
    """The numbers and the tidy cells of the first rows that are not empty."""
    head: dict[int, list[str]] = {}
    for number, cells in records.head().items():
        row = [tidy(cell) for cell in cells]
        if any(row) and not (number == 1 and row[0].startswith("sep=")):
            head[number] = row
        if len(head) == HEAD_ROWS:
            break
    if not head:
        raise InputError(f"{name} is empty. Export the table again.")
    return list(head), list(head.values())


def _names(records: Records, header: list[str] | None, rows: list[list[str]], line: int) -> list[str]:
    """One name for each cell of a row. The empty cell after a trailing separator gets an empty name."""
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
    raise records.wrong_width(line, len(rows[0]), len(names))
