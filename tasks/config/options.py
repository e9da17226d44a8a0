"""What all options share, those of the analysis, and a length of time as people write it."""

import re
from datetime import timedelta
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: Any) -> Any:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | int) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _one_or_several(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return str(value) if isinstance(value, int) else value
    return (tuple(map(str, value)) if len(value) > 1 else str(value[0])) if value else None


OneOrSeveral = Annotated[str | tuple[str, ...] | None, BeforeValidator(_one_or_several)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
AnyCase = BeforeValidator(_lower)
EmptyIfNone = BeforeValidator(lambda value: {} if value is None else value)


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Analysis(Options):
    """How scores become verdicts. None of it needs a refit."""

    alpha: float = Field(0.05, gt=0, lt=1)
    margin: float | None = Field(None, ge=0)
    baseline: str | None = None
    baseline_run: str | None = None
    fail_if_worse: bool = False
    fail_unless_as_good: bool = False
    by: Names = ()
    """The columns within whose segments learners are also compared."""
    sigma: float | None = Field(None, gt=0)
    """The known standard deviation of a row's loss, for the z interval on held-out rows."""

    @property
    def has_gate(self) -> bool:
        return self.fail_if_worse or self.fail_unless_as_good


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
