"""A data set, how its file is written, and its resampling, as a config gives them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from bakeoff.tasks.config.options import AnyCase, Names, OneOrSeveral, Options
from bakeoff.tasks.model.rows import Task


class Reading(Options):
    sheet: str | None = None
    header: bool | None = None
    """Whether the table has a header row, for a file where that cannot be detected."""
    date_format: str | None = None
    """A ``strptime`` pattern, for a file whose dates can be read in two ways."""
    decimal: Annotated[str, Field(pattern=r"^[.,]$")] | None = None
    """The decimal mark, for a file whose numbers can be read in two ways."""
    category: Names = ()
    """Columns to read as categories, whatever they look like. The next three options work the same way."""
    number: Names = ()
    text: Names = ()
    date: Names = ()


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


class DatasetSpec(Reading):
    """Where a table is, and what its columns are for."""

    path: str
    target: OneOrSeveral = None
    drop: Names = ()
    keep: Names = ()
    task: Annotated[Task | None, AnyCase] = None
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    id: str | None = None
    """The column by which the gate finds a row again in another run."""
    test: Annotated[str | None, BeforeValidator(_path_as_text)] = None
    """A second table to test on. ``path`` is then only trained on."""
    fold_column: str | None = None
    independent_rows: bool = False
    positive: str | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target or ()


class Resampling(Options):
    """How to split the rows. What is left out gets the scheme's default for the data set."""

    scheme: Annotated[str | None, AnyCase] = None
    splits: int | None = Field(None, ge=1, le=100_000)
    test_size: float | None = Field(None, gt=0, lt=1)
    folds: int | None = Field(None, ge=2, le=100_000)
    repeats: int | None = Field(None, ge=1, le=10_000)
    gap: int | None = Field(None, ge=0, lt=2**31)
    """How many distinct timestamps to leave out between the training rows and the test rows."""
    horizon: int | None = Field(None, ge=1, lt=2**31)
    """How many distinct timestamps each split tests."""
    seed: int = Field(0, ge=0, lt=2**63)
