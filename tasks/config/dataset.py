"""A data set and its resampling, as a config gives them."""

from typing import Annotated

from pydantic import Field

from bakeoff.tasks.config.options import AnyCase, Names, Options
from bakeoff.tasks.config.reading import Reading
from bakeoff.tasks.model.sample import Task


class DatasetSpec(Reading):
    """Where a table is, and what its columns are for."""

    path: str
    target: str | None = None
    drop: Names = ()
    keep: Names = ()
    task: Annotated[Task | None, AnyCase] = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    independent_rows: bool = False
    positive: str | None = None


class Resampling(Options):
    """The recipe for splits. What is left out gets the scheme's default for the data set."""

    scheme: Annotated[str | None, AnyCase] = None
    splits: int | None = Field(None, ge=1, le=100_000)
    test_size: float | None = Field(None, gt=0, lt=1)
    folds: int | None = Field(None, ge=2, le=100_000)
    repeats: int | None = Field(None, ge=1, le=10_000)
    seed: int = Field(0, ge=0, lt=2**63)
