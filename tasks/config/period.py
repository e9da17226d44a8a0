"""A length of time as people write it."""

import re
from datetime import timedelta

_UNITS = {
    "seconds": ("s", "sec", "secs", "second"),
    "minutes": ("m", "min", "mins", "minute"),
    "hours": ("h", "hr", "hrs", "hour"),
    "days": ("d", "day"),
    "weeks": ("w", "week"),
}
MIN_PERIOD, MAX_PERIOD = timedelta(seconds=1), timedelta(days=100)
"""Prefect plans runs no further ahead than the longest."""


def period(text: str) -> timedelta:
    """
    >>> period("1h 30m")
    datetime.timedelta(seconds=5400)
    """
    units = {word: unit for unit, words in _UNITS.items() for word in (unit, *words)}
    part = r"\s*(\d{1,7}(?:\.\d+)?)\s*([a-z]+)\s*"
    parts = re.findall(part, text.lower())
    if re.fullmatch(f"(?:{part})+", text.lower()) and all(word in units for _, word in parts):
        total = sum((timedelta(**{units[word]: float(count)}) for count, word in parts), timedelta())
        if MIN_PERIOD <= total <= MAX_PERIOD:
            return total
    raise ValueError(f'"{text}" is not a period from 1s to {MAX_PERIOD.days}d. Write it like 30m, 6h or 1d')
