"""Read JSON Lines, or one JSON array of objects. Nested objects become columns named ``outer.inner``."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

import jsonlines
import pandas as pd

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.cells.text import tidy
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.limits import check_shape
from bakeoff.tasks.tables.source import Source, decoded


def read_json_lines(source: Source, hints: Hints) -> Grid:
    text, notes = decoded(source)
    try:
        is_array = text.lstrip().startswith("[")
        records: list[Any] = (
            json.loads(text) if is_array else list(jsonlines.Reader(_lines(text)).iter(skip_empty=True))
        )
    except (ValueError, RecursionError) as error:
        with contextlib.suppress(json.JSONDecodeError, RecursionError):
            json.loads(text)
            raise InputError(
                f"{source.name} is valid JSON, but not a table. Give an array of objects, or one object a "
                "line."
            ) from None
        raise InputError(
            f"{source.name}, line {getattr(error, 'lineno', 1)} is not valid JSON. "
            "Write one whole object on each line; if it is the last, the file may be cut off."
        ) from None
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(
                f'{source.name}, record {number} is not an object. Write each row like {{"age": 31}}.'
            )
    rows = [dict(_flat(record)) for record in records]
    check_shape(source.name, len(rows), len({name for row in rows for name in row}))
    # As objects, because floats would round long ids in a column with gaps.
    frame = pd.DataFrame(rows, dtype=object)
    names = [tidy(as_text(name)) for name in frame.columns]
    return Grid(names, [cells for _, cells in frame.items()], lambda row: f"record {row + 1}", notes)


def _lines(text: str) -> list[str]:
    """Comments and Markdown fences become empty lines, so that the other lines keep their numbers."""
    return ["" if line.startswith(("#", "//", "```")) else line for line in re.split(r"\r\n?|\n", text)]


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, cell in record.items():
        if isinstance(cell, dict):
            yield from _flat(cell, f"{prefix}{key}.")
        else:
            yield prefix + key, cell
