"""Find the columns that could say when a row was recorded. A duration, a season or a birthday does not."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.role_columns import are_periods
from bakeoff.tasks.tables.cells.text import words_of
from bakeoff.tasks.tables.identifiers import ID_WORDS, TIME_WORDS
from bakeoff.tasks.tables.table import Table

MIN_TIMESTAMPS = 12
MIN_FILLED = 0.9
MIN_EVEN_SHARE = 2 / 3
"""Of the steps between the days of a market, which closes at weekends, nearly 80% are one day."""
LONGEST_CYCLE = 53
"""An hour, a month, a week or a day of the month is no larger."""
BIRTH_WORDS = frozenset(["birth", "dob", "born", "birthdate", "birthday"])

_UNITS = {unit: unit for unit in ("year", "quarter", "month", "week", "day", "hour")} | {
    "yr": "year", "qtr": "quarter", "mo": "month", "mon": "month", "mnth": "month", "hr": "hour",
}  # fmt: skip
_NEXT_UNITS = {
    "year": {"month": 0, "week": 0, "day": 31, "quarter": 0},
    "month": {"day": 7},
    "day": {"hour": 0},
}
"""The units that divide a unit, best first, each with a number that it must exceed: a weekday does not."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBERS = {word: n for words in (_MONTHS, ("q1", "q2", "q3", "q4")) for n, word in enumerate(words, 1)}

Dates = dict[tuple[str, ...], pd.Series]
"""By the columns that hold it: one, or its parts from the largest unit down."""


def date_columns(table: Table, names: list[str], rows: IntArray) -> Dates:
    columns = {
        name: cells.values.iloc[rows]
        for name in names
        if not (cells := table.cells[name]).doubt
        and not BIRTH_WORDS.intersection(words := words_of(name))
        and (cells.values.dtype.kind not in "if" or {*TIME_WORDS, *_UNITS}.intersection(words))
    }
    in_parts = dict(_dates_in_parts(columns))
    taken = {name for parts in in_parts for name in parts}
    return in_parts | {
        (n,): cells for n, cells in columns.items() if n not in taken and _holds_times(n, cells)
    }


def _holds_times(name: str, cells: pd.Series) -> bool:
    if cells.dtype.kind == "M":
        return bool(cells.min() < cells.max())
    if cells.dtype.kind not in "if":
        return are_periods(cells.iloc[:100].dropna()) and are_periods(cells.dropna().drop_duplicates())
    words = set(words_of(name))
    if not words & TIME_WORDS or len(cells) < MIN_TIMESTAMPS:
        return False
    # From 19000101 on: a date as digits, or seconds since 1970.
    if cells.min() > 19_000_000:
        return True
    values, sizes = np.unique(cells[np.isfinite(cells)].to_numpy(np.float64), return_counts=True)
    if len(values) < MIN_TIMESTAMPS:
        return False
    has_even_steps = _are_mostly_equal(np.diff(values))
    if _is_in_order(cells):
        # A table may also be sorted by a duration or a rate, such as "time" or "visits_per_day".
        return has_even_steps or words <= (TIME_WORDS | ID_WORDS) - {"time"}
    # Several series have about as many rows at each step, or are listed one after another. So is a cycle,
    # such as the month.
    is_listed = np.isclose(cells.diff().abs(), np.median(np.diff(values))).mean() >= MIN_EVEN_SHARE
    is_cycle = np.median(sizes) > 1 and values[-1] <= LONGEST_CYCLE
    return bool(has_even_steps and (_are_mostly_equal(sizes) or is_listed) and not is_cycle)


def _are_mostly_equal(numbers: np.ndarray) -> bool:
    return bool(np.isclose(numbers, np.median(numbers), rtol=0.05, atol=0).mean() >= MIN_EVEN_SHARE)


def _is_in_order(cells: pd.Series) -> bool:
    filled = cells.dropna()
    return filled.is_monotonic_increasing or filled.is_monotonic_decreasing


def _dates_in_parts(columns: dict[str, pd.Series]) -> Iterator[tuple[tuple[str, ...], pd.Series]]:
    """Columns whose names differ only in the unit, as Yr_Sold and Mo_Sold do, and their date's rank."""
    families: defaultdict[tuple[str, ...], dict[str, pd.Series]] = defaultdict(dict)
    for name, cells in columns.items():
        units = [_UNITS[word] for word in words_of(name) if word in _UNITS]
        if len(units) == 1 and (numbers := _as_numbers(cells)).notna().mean() >= MIN_FILLED:
            rest = tuple(word for word in words_of(name) if word not in {*_UNITS, *ID_WORDS})
            families[rest][units[0]] = numbers.rename(name)
    for family in families.values():
        chain = [unit for unit in _NEXT_UNITS if unit in family][:1]
        for unit in chain:
            finer = _NEXT_UNITS.get(unit, {}).items()
            chain += [part for part, least in finer if part in family and family[part].max() > least][:1]
        if len(chain) > 1:
            parts = pd.concat([family[unit] for unit in chain], axis=1)
            ranks = parts.groupby(list(parts)).ngroup()
            has_calendar_year = chain[0] == "year" and family["year"].min() >= 1000
            if has_calendar_year or _is_in_order(ranks):
                yield tuple(parts.columns), ranks


def _as_numbers(cells: pd.Series) -> pd.Series:
    """With the names of months and quarters as numbers. A column with any other text has none."""
    if cells.dtype.kind in "if":
        return cells
    numbers = {word: _NUMBERS.get(str(word)[:3].lower()) for word in cells.dropna().unique()}
    return cells.map(numbers).astype(float) if numbers and all(numbers.values()) else pd.Series([np.nan])
