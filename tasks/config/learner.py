"""A learner as a config gives it."""

import contextlib
import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, ValidationInfo, field_validator, model_validator

from bakeoff.tasks.config.options import (
    AnyCase,
    EmptyIfNone,
    Names,
    Options,
)
from bakeoff.tasks.privacy.redact import HIDDEN

MAX_COMBINATIONS = 1000


def _none_is_a_word(value: Any) -> Any:
    return "none" if value is None or value is False else value


def _threshold(value: Any) -> float | str | None:
    if value is None or str(value).strip().lower() == "tuned":
        return value and "tuned"
    with contextlib.suppress(TypeError, ValueError):
        if 0 < float(value) < 1:
            return float(value)
    raise ValueError('give a probability between 0 and 1, or "tuned"')


Threshold = Annotated[float | Literal["tuned"] | None, BeforeValidator(_threshold)]
"""The probability of the positive class from which it is predicted."""


class Range(Options):
    """The numbers that tuning draws a parameter from."""

    low: int | float
    high: int | float
    log: bool = False

    @property
    def is_whole(self) -> bool:
        """A range from 0 to 1 is one of shares, although its ends are whole."""
        return isinstance(self.low, int) and isinstance(self.high, int) and self.high - self.low > 1


def _range(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    try:
        ends = Range.model_validate(given)
    except ValidationError:
        raise ValueError(f'write the range of "{name}" as in {{low: 0.01, high: 1, log: true}}') from None
    if ends.low >= ends.high:
        raise ValueError(f'the range of "{name}" is empty. Make low less than high')
    if ends.log and ends.low <= 0:
        raise ValueError(f'the range of "{name}" has log: true, so make low greater than 0')
    return ends.model_dump()


def _values(name: str, given: Any) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else []
    if not values or len({str(value) for value in values}) < len(values):
        raise ValueError(f'give "{name}" a list of distinct values, as in {{max_depth: [1, 2, 4]}}')
    return values


class LearnerSpec(Options):
    use: Any
    """A built-in name, an import path, ``file.py:name`` or, from Python, an estimator, class or factory."""
    params: Annotated[dict[str, Any], EmptyIfNone] = Field(default_factory=dict)
    preprocess: Annotated[
        Literal["auto", "none", "unless_pipeline"], AnyCase, BeforeValidator(_none_is_a_word)
    ] = "unless_pipeline"
    cache: bool | None = None
    """By default a fit is reused where bakeoff saw all that it read. True also reuses the others."""
    pretrained: bool = False
    threads: int | None = Field(None, ge=1, le=1024)
    gpu: bool = False
    sweep: dict[str, Any] | None = None
    """For each parameter, a list of values. Each combination is a learner of its own."""
    tune: dict[str, Any] | None = None
    """For each parameter, a list of values or the fields of a ``Range``."""
    threshold: Threshold = None
    columns: Names = ()
    drop: Names = ()

    @field_validator("params", "sweep", "tune")
    @classmethod
    def _nothing_hidden(cls, values: dict[str, Any] | None) -> dict[str, Any] | None:
        for name, value in (values or {}).items():
            if isinstance(value, str | list | dict) and repr(HIDDEN) in repr(value):
                raise ValueError(f'"{name}" is {HIDDEN}, as a stored config hides it. Write its real value')
        return values

    @field_validator("sweep", "tune")
    @classmethod
    def _values_to_try(cls, given: dict[str, Any] | None, info: ValidationInfo) -> dict[str, Any] | None:
        if given is None:
            return None
        if not given:
            raise ValueError("give a parameter and its values, as in {max_depth: [1, 2, 4]}")
        takes_ranges = info.field_name == "tune"
        space = {
            name: _range(name, choices)
            if takes_ranges and isinstance(choices, Mapping)
            else _values(name, choices)
            for name, choices in given.items()
        }
        is_grid = all(isinstance(choices, list) for choices in space.values())
        if is_grid and (count := math.prod(map(len, space.values()))) > MAX_COMBINATIONS:
            raise ValueError(f"{count:,} combinations are past the limit of {MAX_COMBINATIONS:,}. List fewer")
        return space

    @model_validator(mode="after")
    def _no_contradiction(self) -> Self:
        if self.columns and self.drop:
            raise ValueError("give columns or drop, not both")
        for name in self.tune or ():
            if name in self.params or name in (self.sweep or ()):
                other = "params" if name in self.params else "sweep"
                raise ValueError(f'"{name}" is in both tune and {other}. Remove it from one')
        return self
