"""Read a column as the kind that the user gave it with --category, --number, --text or --date."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.tables.cells import dates, numbers, text
from bakeoff.tasks.tables.cells.cells import (
    DAY_NUMBERS,
    Cells,
    Spelling,
    as_text,
    column_mark,
    from_text,
    is_text,
    read_cells,
    sample_of,
    without_gaps,
)
from bakeoff.tasks.tables.column_names import find_columns
from bakeoff.tasks.tables.formats.grid import Hints
from bakeoff.tasks.tables.frames import TEXT

_DATES_IN_DIGITS = {r"\d{4}": "%Y", r"\d{8}": "%Y%m%d"}


def given_kinds(table: str, columns: Collection[str], hints: Hints) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for kind, names in hints.kinds.items():
        for column in find_columns(table, columns, names, option(kind)):
            if kinds.setdefault(column, kind) != kind:
                raise InputError(
                    f'{table}: column "{column}" is named in both {option(kinds[column])} and '
                    f"{option(kind)}. Leave one out."
                )
    return kinds


def read_as(kind: Kind, place: str, cells: pd.Series, spelling: Spelling) -> Cells:
    """``cells`` are as ``with_plain_type`` gives them, and ``place`` names the column for an error."""
    if kind in ("category", "text"):
        written = _written(cells)
        return Cells(text.without(written, text.NA_WORDS), kind, with_na=written)
    if cells.dtype.kind in ("M" if kind == "date" else "iuf"):
        return read_cells("", cells, spelling)
    written = _written(cells)
    found = _as_dates(written, spelling) if kind == "date" else _as_numbers(written, spelling)
    filled = without_gaps(written).dropna()
    if found.doubt or not len(filled) or (found.kind == kind and found.values.count()):
        return found
    remedy = f"Give their pattern with {option('date_format')}, or leave" if kind == "date" else "Leave"
    raise InputError(
        f'{place} has cells such as "{filled.iloc[0]:.40}", which cannot be read as {kind}s. '
        f"{remedy} the column out of {option(kind)}."
    )


def _written(cells: pd.Series) -> pd.Series:
    """The cells as text. 30 and 30.0 are the same, because pandas writes 30.0 in a column with gaps."""
    if not is_text(cells):
        codes, distinct = cells.factorize()
        cells = text.spread(pd.Series([as_text(cell) for cell in distinct.tolist()], dtype=TEXT), codes)
    return text.tidied(cells).str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)


def _as_numbers(cells: pd.Series, spelling: Spelling) -> Cells:
    found = from_text(cells, replace(spelling, date_format=None))
    if found.kind == "number" or (found.doubt and any(map(numbers.marks_of, sample_of(cells)))):
        return found
    filled = without_gaps(cells)
    digits = filled.str.replace("(?i)^true$", "1", regex=True).str.replace("(?i)^false$", "0", regex=True)
    sample = sample_of(filled)
    mark = column_mark(numbers.decimal_mark(sample), sample, spelling)
    if mark is None:
        return replace(found, doubt=numbers.doubt_about_mark(sample))
    values = numbers.written_numbers(digits, mark)
    misfits = np.flatnonzero(np.isnan(values) & filled.notna())
    return Cells(numbers.narrowed(values), "number", filled if len(misfits) else None, misfits, format=mark)


def _as_dates(cells: pd.Series, spelling: Spelling) -> Cells:
    found = from_text(cells, spelling)
    if found.kind != "number":
        return found
    filled = without_gaps(cells)
    for shape, pattern in _DATES_IN_DIGITS.items():
        if filled.dropna().str.fullmatch(shape).all():
            return from_text(filled, replace(spelling, date_format=pattern))
    if dates.are_day_numbers(found.values):
        return replace(found, values=dates.from_day_numbers(found.values), kind="date", format=DAY_NUMBERS)
    return found
