"""Read dates in their common spellings. Times with an offset become UTC."""

import re

import pandas as pd

from bakeoff.tasks.errors import InputError

UNIT = "datetime64[us]"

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
        return naive(pd.to_datetime(cells, format=pattern, errors="coerce", utc=True))
    except (ValueError, re.error) as error:
        raise InputError(
            f'The date format "{pattern}" is not valid ({error}). Write it like %d/%m/%Y.'
        ) from None


def readings(cells: pd.Series, pattern: str | None) -> list[pd.Series]:
    """The cells as dates: once, or twice where the day and the month cannot be told apart.

    ``pattern`` is the user's, and may leave out the time of day.
    """
    if cells.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
        return [dates_in_format(cells, "ISO8601")]
    codes, distinct = cells.factorize()
    parts = pd.Series(distinct).str.extract(re.compile(f"^{_DATE.pattern}$", re.IGNORECASE))
    clock = pd.to_datetime(
        "2000-01-01 " + parts["time"].fillna("00:00"), format="mixed", errors="coerce", utc=True
    )
    days = _days(parts["day"], pattern)
    since_midnight = naive(clock) - pd.Timestamp("2000-01-01")
    return [pd.Series((day + since_midnight).astype(UNIT).array.take(codes, allow_fill=True)) for day in days]


def _days(days: pd.Series, pattern: str | None) -> list[pd.Series]:
    if pattern and (given := dates_in_format(days, pattern)).count() > days.count() / 2:
        return [given]
    spaced = days.str.replace(r"([A-Za-z]{3})[A-Za-z]*", r" \1 ", regex=True)
    spaced = spaced.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    day_first, month_first = (_first_fit(spaced, (*own, *_PLAIN)) for own in (_DAY_FIRST, _MONTH_FIRST))
    only_day_first = (day_first.notna() & month_first.isna()).any()
    only_month_first = (month_first.notna() & day_first.isna()).any()
    if only_day_first != only_month_first:
        return [day_first if only_day_first else month_first]
    # No country writes the month first with points.
    is_dotted = days.dropna().str.contains(".", regex=False).all()
    return [day_first] if day_first.equals(month_first) or is_dotted else [day_first, month_first]


def _first_fit(days: pd.Series, patterns: tuple[str, ...]) -> pd.Series:
    found = dates_in_format(days, patterns[0])
    for pattern in patterns[1:]:
        if found.hasnans:
            found = found.fillna(dates_in_format(days[found.isna()], pattern))
    return found
