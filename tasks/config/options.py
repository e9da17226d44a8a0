"""The parts of a config that the steps take: a data set's source, the resampling and the analysis."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from bakeoff.tasks.model.sample import Task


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


class DatasetSpec(Options):
    """Where a table is, and what its columns are for."""

    path: str
    target: str | None = None
    drop: Names = ()
    keep: Names = ()
    task: Annotated[Task | None, AnyCase] = None
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    positive: str | None = None
    sheet: str | None = None
    header: bool | None = None
    """Whether the table has a header row, for a file where that cannot be told."""
    date_format: str | None = None
    """A ``strptime`` pattern, for a file whose dates can be read in two ways."""
    decimal: Annotated[str, Field(pattern=r"^[.,]$")] | None = None
    """The decimal mark, for a file whose numbers can be read in two ways."""


class Resampling(Options):
    """The recipe for splits. What is left out gets the scheme's default for the data set."""

    scheme: Annotated[str | None, AnyCase] = None
    splits: int | None = Field(None, ge=1, le=100_000)
    test_size: float | None = Field(None, gt=0, lt=1)
    folds: int | None = Field(None, ge=2, le=100_000)
    repeats: int | None = Field(None, ge=1, le=10_000)
    seed: int = Field(0, ge=0, lt=2**63)


class Analysis(Options):
    """How scores become verdicts. None of it needs a refit."""

    alpha: float = Field(0.05, gt=0, lt=1)
    margin: float | None = Field(None, ge=0)
    baseline: str | None = None
    baseline_run: str | None = None
    fail_if_worse: bool = False
    fail_unless_as_good: bool = False
    sigma: float | None = Field(None, gt=0)
    """The known standard deviation of a row's loss, for the z interval on held-out rows."""
