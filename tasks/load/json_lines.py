"""Read JSON Lines, or one JSON array of objects. Nested objects become columns named ``outer.inner``."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.cells import as_text
from bakeoff.tasks.load.grid import Grid, Hints
from bakeoff.tasks.load.limits import check_shape
from bakeoff.tasks.load.source import Source, as_utf8
from bakeoff.tasks.load.text import tidy


def read_json_lines(source: Source, hints: Hints) -> Grid:
    data, notes = as_utf8(source)
    records: Iterator[tuple[int, Any]]
    if data.lstrip().startswith(b"["):
        noun, records = "record", enumerate(_parsed(source.name, 1, data), 1)
    else:
        noun, records = "line", _lines(source.name, data)
    numbers: list[int] = []
    columns: dict[str, dict[int, Any]] = {}
    for number, record in records:
        if not isinstance(record, dict):
            raise InputError(
                f'{source.name}, {noun} {number} is not an object. Write each row like {{"age": 31}}.'
            )
        for name, cell in _flat(record):
            columns.setdefault(name, {})[len(numbers)] = cell
        numbers.append(number)
        check_shape(source.name, len(numbers), len(columns))
    rows = range(len(numbers))
    return Grid(
        [tidy(as_text(name)) for name in columns],
        [pd.Series([cells.get(row) for row in rows], dtype=object) for cells in columns.values()],
        lambda row: f"{noun} {numbers[row]}",
        notes,
    )


def _lines(name: str, data: bytes) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(data.splitlines(), 1):
        if line.strip() and not line.startswith((b"//", b"```")):
            yield number, _parsed(name, number, line)


def _parsed(name: str, line: int, data: bytes) -> Any:
    try:
        return json.loads(data.decode())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}, line {line + getattr(error, 'lineno', 1) - 1} is not valid JSON "
            f"({getattr(error, 'msg', 'too long or too deeply nested')}). "
            "Write one whole object on each line; if it is the last, the file may be cut off."
        ) from None


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, cell in record.items():
        if isinstance(cell, dict):
            yield from _flat(cell, f"{prefix}{key}.")
        else:
            yield prefix + key, cell
