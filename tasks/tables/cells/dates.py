"""Read dates in their common spellings. Times with an offset become UTC."""

import re
from typing import Final

import numpy as np
import pandas as pd
import pyarrow as pa

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.text import spread
from bakeoff.tasks.tables.frames import TEXT

UNIT: Final = "datetime64[us]"
DAY_ZERO = pd.Timestamp("1899-12-30")
"""From which a spreadsheet counts days."""

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}[-/](?:0\d|1[012])|\d\d?[-/]\d\d?[-/]\d\d(?:\d\d)?"
    r"|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[-/ ]?{_MONTH}[-/ ,]*\d\d(?:\d\d)?|{_MONTH}[-/ ](?:\d\d?[-/ ,]+)?\d{{4}})"
    r"(?:(?:T|,? +)(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
    r"(?: ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?))?",
    re.IGNORECASE,
)
_PLAIN = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def naive(dates: pd.Series) -> pd.Series:
    return (dates if dates.dt.tz is None else dates.dt.tz_convert(None)).astype(UNIT)


def dates_in_format(cells: pd.Series, pattern: str) -> pd.Series:
    """Missing where a cell does not fit."""
    try:
        if pattern != "ISO8601" and "%" not in pattern:
            raise ValueError("it has no %")
        found = naive(pd.to_datetime(cells, format=pattern, errors="coerce", utc=True))
    except (ValueError, re.error) as error:
        raise InputError(
            f'The date format "{pattern}" is not valid ({error}). Write it like %d/%m/%Y.'
        ) from None
    return _with_centuries(found) if "%y" in pattern and found.count() else found


def _with_centuries(dates: pd.Series) -> pd.Series:
    """Give two-digit years the centuries that keep them closest together, centred between 1950 and 2049.

    ``strptime`` starts the century at 69, which would put the years 65 to 68 after 69 to 73.
    """
    years = np.unique(dates.dropna().dt.year % 100)
    gaps = np.diff(years, prepend=years[-1] - 100)
    first, half_span = 1900 + int(years[gaps.argmax()]), (100 - int(gaps.max())) // 2
    first += 100 * (first + half_span < 1950)
    centuries = (dates.dt.year - first) // 100
    for shift in centuries[centuries != 0].dropna().unique():
        dates = dates.mask(centuries == shift, dates - pd.DateOffset(years=100 * int(shift)))
    return dates


def are_day_numbers(values: pd.Series) -> bool:
    """Whether numbers could be a spreadsheet's dates between 1954 and 2064."""
    return bool(20_000 < values.min() <= values.max() < 60_000)


def from_day_numbers(values: pd.Series) -> pd.Series:
    seconds = (values * 86_400).round()
    return naive(pd.to_datetime(seconds, unit="s", origin=DAY_ZERO))


def readings(cells: pd.Series, pattern: str | None) -> dict[str, pd.Series]:
    """The cells as dates, by the pattern that reads them so: more than one where the order is in doubt.

    ``pattern`` is the user's, and may leave out the time of day.
    """
    if cells.dropna().str.fullmatch(r"\d{4}-\d\d-\d\d[^APap]*").all():
        return {"ISO8601": dates_in_format(cells.str.replace(r" ?(UTC|GMT)$", "Z", regex=True), "ISO8601")}
    parts = cells.astype(pd.ArrowDtype(pa.string())).str.extract(f"(?i)^{_DATE.pattern}$").astype(TEXT)
    day_codes, days = parts["day"].factorize()
    time_codes, times = parts["time"].replace("", "00:00").factorize()
    clock = pd.to_datetime("2000-01-01 " + pd.Series(times), format="mixed", errors="coerce", utc=True)
    since_midnight = spread(naive(clock) - pd.Timestamp("2000-01-01"), time_codes)
    return {
        day_pattern: naive(spread(dates, day_codes) + since_midnight)
        for day_pattern, dates in _days(pd.Series(days), pattern).items()
    }


def _days(days: pd.Series, pattern: str | None) -> dict[str, pd.Series]:
    if pattern and (given := dates_in_format(days, pattern)).count() > days.count() / 2:
        return {pattern: given}
    spaced = days.str.replace(r"([A-Za-z]{3})[A-Za-z]*", r" \1 ", regex=True)
    spaced = spaced.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    year = "%Y" if spaced.str.contains(r"\d{4}").any() else "%y"
    mark = next((mark for mark in "/-" if days.str.contains(mark).any()), ".")
    day_first, month_first = (
        _first_fit(spaced, (*reading, *_PLAIN)) for reading in (_DAY_FIRST, _MONTH_FIRST)
    )
    only_day_first = (day_first.notna() & month_first.isna()).any()
    only_month_first = (month_first.notna() & day_first.isna()).any()
    found = {f"%d %m {year}": day_first, f"%m %d {year}": month_first}
    if only_month_first and not only_day_first:
        del found[f"%d %m {year}"]
    # Dates with dots never have the month first.
    elif (only_day_first and not only_month_first) or day_first.equals(month_first) or mark == ".":
        del found[f"%m %d {year}"]
    # Nearly any 31-01-24 also reads with the year first, but the wrong reading scatters over decades.
    year_first = dates_in_format(spaced, "%y %m %d")
    if all(
        year_first.count() >= reading.count() and year_first.std() < reading.std()
        for reading in found.values()
    ):
        found["%y %m %d"] = year_first
    return {reading.replace(" ", mark): dates for reading, dates in found.items()}


def _first_fit(days: pd.Series, patterns: tuple[str, ...]) -> pd.Series:
    found = dates_in_format(days, patterns[0])
    for pattern in patterns[1:]:
        if found.hasnans:
            found = found.fillna(dates_in_format(days[found.isna()], pattern))
    return found
