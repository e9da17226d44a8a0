"""A learner as a config gives it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from bakeoff.tasks.config.options import (
    AnyCase,
    EmptyIfNone,
    Options,
)
from bakeoff.tasks.model.redact import HIDDEN


def _none_is_a_word(value: Any) -> Any:
    return "none" if value is None or value is False else value


class LearnerSpec(Options):
    use: Any
    """A built-in name, an import path, ``file.py:name`` or, from Python, an estimator, class or factory."""
    params: Annotated[dict[str, Any], EmptyIfNone] = Field(default_factory=dict)
    preprocess: Annotated[Literal["auto", "none"], AnyCase, BeforeValidator(_none_is_a_word)] = "auto"
    cache: bool | None = None
    """By default a fit is reused where bakeoff saw all that it read. True also reuses the others."""
    pretrained: bool = False
    sweep: dict[str, list[Any]] | None = None

    @field_validator("params", "sweep")
    @classmethod
    def _nothing_hidden(cls, values: dict[str, Any] | None) -> dict[str, Any] | None:
        for name, value in (values or {}).items():
            if isinstance(value, str | list | dict) and repr(HIDDEN) in repr(value):
                raise ValueError(f'"{name}" is {HIDDEN}, as a stored config hides it. Write its real value')
        return values

    @field_validator("sweep")
    @classmethod
    def _one_parameter(cls, sweep: dict[str, list[Any]] | None) -> dict[str, list[Any]] | None:
        if sweep is not None:
            values = [str(value) for value in next(iter(sweep.values()), [])]
            if len(sweep) != 1 or not values or len(set(values)) < len(values):
                raise ValueError("give one parameter and its distinct values, as in {max_depth: [1, 2, 4]}")
        return sweep
