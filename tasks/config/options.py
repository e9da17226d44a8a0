"""What all options share, and those of the analysis."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: Any) -> Any:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | int) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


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
