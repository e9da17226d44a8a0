"""What a format's reader is told, and what it hands back: cells that have no kinds yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Hints:
    """What the user said of a file that can be read in two ways."""

    sheet: str | None = None
    header: bool | None = None
    date_format: str | None = None
    decimal: str | None = None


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
    """What stood between the cells, which hints at the decimal mark."""
    has_nulls: bool = True
    """Whether the format has a missing value of its own, so that the text ``NA`` need not be one."""
    target: str | None = None
    """The column to predict, where the source says so."""
