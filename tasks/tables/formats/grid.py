"""What a format's reader is told, and what it hands back: cells that have no kinds yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from bakeoff.tasks.config.dataset import Reading
from bakeoff.tasks.model.dataset import Kind


@dataclass(frozen=True)
class Hints:
    """What the user said about how to read a table."""

    sheet: str | None = None
    header: bool | None = None
    date_format: str | None = None
    decimal: str | None = None
    kinds: Mapping[Kind, Sequence[str]] = field(default_factory=dict)
    """The names of the columns that the user gave each kind."""

    @classmethod
    def of(cls, given: Reading) -> "Hints":
        return cls(
            given.sheet,
            given.header,
            given.date_format,
            given.decimal,
            {"category": given.category, "number": given.number, "text": given.text, "date": given.date},
        )


def row_place(row: int) -> str:
    return f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Grid:
    names: Sequence[str]
    columns: Sequence[pd.Series]
    """Of any type, each with a range index."""
    place: Callable[[int], str] = row_place
    notes: tuple[str, ...] = ()
    separator: str | None = None
    """The separator of a text file, which hints at the decimal mark."""
    has_nulls: bool = True
    """Whether the format has a missing value of its own, so that the text ``NA`` need not be one."""
    target: str | None = None
    """The column to predict, where the source says so."""
    is_typed: bool = False
    """Whether the source stores a type for each column, as Parquet and DataFrames do."""
