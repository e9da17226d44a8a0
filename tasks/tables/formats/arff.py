"""Read Weka's ARFF, dense and sparse. SciPy's reader and liac-arff each refuse files that Weka ships."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.tasks.model.messages import InputError, counted
from bakeoff.tasks.tables.cells.dates import dates_in_format
from bakeoff.tasks.tables.cells.text import tidy
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.limits import check_shape
from bakeoff.tasks.tables.source import Source, decoded

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf",\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*")
# A percent sign starts a comment, unless it is in quotes or ends a value such as 50%.
_COMMENT = re.compile(rf"({_QUOTED})|(?:(?<![^\s}}])%|%(?!\s*(?:[,}}]|$))).*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATES = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p",
    "EEEE": "%A", "EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z", "z": "%Z",
}  # fmt: skip
_TYPES = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}

NumberedLines = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"


def read_arff(source: Source, hints: Hints) -> Grid:
    text, notes = decoded(source)
    stripped = enumerate(map(_without_comment, re.split("\r\n?|\n", text)), 1)
    lines = ((number, line) for number, line in stripped if line)
    attributes = list(_attributes(source.name, lines))
    body = list(lines)
    check_shape(source.name, len(body), len(attributes))
    rows: list[list[int]] = [[] for _ in attributes]
    cells: list[list[str]] = [[] for _ in attributes]
    for row, (number, line) in enumerate(body):
        for position, cell in _row(f"{source.name}, line {number}", line, len(attributes)):
            rows[position].append(row)
            cells[position].append(cell)
    columns = []
    for attribute, own_rows, own_cells in zip(attributes, rows, cells, strict=True):
        written = pd.Series([None if c == "?" else _unquoted(c) for c in own_cells], own_rows, dtype=TEXT)
        column = _column(attribute, written)
        unread = written.index[column.isna() & written.notna() & (written.str.lower() != "nan")]
        if len(unread):
            raise InputError(
                f'{source.name}, line {body[unread[0]][0]}: the cell of "{attribute.name}" is not a '
                f"{attribute.kind} as its @attribute line declares. Correct it, or write ? for none."
            )
        # A sparse row leaves out zeros, and the first level of a nominal attribute.
        left_out = attribute.levels[0] if attribute.levels else 0.0 if attribute.kind == "number" else None
        columns.append(column.reindex(pd.RangeIndex(len(body)), fill_value=left_out))
    names = [tidy(attribute.name) for attribute in attributes]
    return Grid(names, columns, lambda row: f"line {body[row][0]}", notes, is_typed=True)


def _without_comment(line: str) -> str:
    return (_COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def _attributes(name: str, lines: NumberedLines) -> Iterator[_Attribute]:
    for number, line in lines:
        if line.lower().startswith("@data"):
            return
        if line.lower().startswith("@relation"):
            continue
        while "{" in line and "}" not in line and (more := next(lines, None)):
            line += more[1]
        found = _ATTRIBUTE.fullmatch(line)
        if found and found[2].startswith("{"):
            levels = dict.fromkeys(map(_unquoted, _split(found[2][1:-1])))
            yield _Attribute(_unquoted(found[1]), "level", tuple(levels))
        elif found and found[2].lower() == "date" and found[3]:
            yield _Attribute(_unquoted(found[1]), "date", date_format=_strptime(_unquoted(found[3])))
        elif found and found[2].lower() in _TYPES:
            yield _Attribute(_unquoted(found[1]), _TYPES[found[2].lower()])
        else:
            raise InputError(
                f"{name}, line {number} is not an @attribute of a known type. "
                "Declare it as numeric, string, date or {a, b}."
            )
    raise InputError(f"{name} has no @data line. It may be cut off: export it again.")


def _strptime(java: str) -> str:
    """
    >>> _strptime("yyyy-MM-dd'T'HH:mm")
    '%Y-%m-%dT%H:%M'
    """
    return re.sub(r"'([^']*)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_DATES.get(part[0], part[0]), java)


def _split(line: str) -> list[str]:
    cells = _CELL.findall(f",{line}") if "'" in line or '"' in line else line.split(",")
    return [cell.strip() for cell in cells]


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] in "'\"" and cell[-1] == cell[0]:
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1]).strip()
    return cell


def _row(place: str, line: str, width: int) -> Iterator[tuple[int, str]]:
    if not line.startswith("{"):
        cells = _split(line)
        if len(cells) != width:
            cells = (
                _split(re.sub(r"\s*[%,]$", "", line)) if "," in line else re.findall(rf"{_QUOTED}|\S+", line)
            )
        if len(cells) != width:
            raise InputError(
                f"{place} has {counted(len(cells), 'cell')}, but there are {counted(width, 'attribute')}. "
                "Correct the line; if it is the last, the file may be cut off."
            )
        yield from enumerate(cells)
        return
    pairs = [re.fullmatch(r"([0-9]{1,9})\s+(.+)", pair) for pair in _split(line[1:-1]) if pair]
    found = {int(pair[1]): pair[2] for pair in pairs if pair}
    if not line.endswith("}") or len(found) < len(pairs) or max(found, default=0) >= width:
        raise InputError(
            f"{place} is not a sparse row like {{0 1.5, 3 yes}} with positions from 0 to {width - 1}. "
            "Correct the line; if it is the last, the file may be cut off."
        )
    yield from found.items()


def _column(attribute: _Attribute, cells: pd.Series) -> pd.Series:
    if attribute.kind == "level":
        codes = pd.Index(attribute.levels).get_indexer(pd.Index(cells))
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(attribute.levels)), cells.index)
    if attribute.kind == "date":
        return dates_in_format(cells, attribute.date_format)
    if attribute.kind == "number":
        return pd.Series(np.fromiter(map(_number, cells.tolist()), np.float64), cells.index)
    return cells


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
