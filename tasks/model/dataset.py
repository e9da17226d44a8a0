"""A data set, ready to be split and fitted."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.model.samples import Samples

Kind = Literal["number", "category", "date", "text"]
NEVER_TESTED = -1


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    dropped: str | None = None
    """Why it was dropped, if it is neither a feature nor the target."""
    format: Annotated[str | None, Field(exclude=True)] = None
    """How its numbers or dates are written, where the table has them as text."""


@dataclass(frozen=True, eq=False)
class Stop:
    """Why the rows cannot be split until the user says how."""

    problem: str
    subjects: IntArray | None = None
    """A number that the rows of one subject share. The user's own splits are fine if they keep each whole."""


@dataclass(frozen=True, eq=False)
class GivenFolds:
    """Splits that came with the data. Each tests one fold, and trains on all other rows."""

    option: str
    """The option that gave them, for messages."""
    of_row: IntArray
    """The fold that tests each row, numbered from 0, or ``NEVER_TESTED``."""
    names: tuple[str, ...]
    """What a message calls each fold."""


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: Any
    """What bakeoff's own preprocessing reads: a SciPy CSR matrix, or a DataFrame with a range index and
    text names, whose numbers are ``int64`` or ``float64``, categories and text ``str``, and dates naive
    ``datetime64``."""
    kinds: tuple[Kind, ...]
    """The kind of each column of ``features``; empty for a sparse matrix."""
    given: Any
    """The same rows and columns in the container and types that a Python caller passed, for learners that
    preprocess for themselves. For a file it is ``features``. An ``X`` that is no table is ``Samples``, and
    ``features`` then only tells its rows apart."""
    rows: Rows
    source_rows: IntArray
    """Each row's position from 0 in the table as read, before any rows were dropped."""
    target_name: str
    columns: tuple[Column, ...]
    """Every column of the table, in its order."""
    fingerprint: str
    """A hash of all that a learner can see: the features with their types and names, target and weights."""
    notes: tuple[str, ...] = ()
    """What was decided for the user: the task, dropped rows and columns, repeated rows."""
    warnings: tuple[str, ...] = ()
    """What only the user can judge, each with its remedy."""
    found_time: str | None = None
    """The column that ``sample.times`` comes from, where a guard found it and the user did not name it."""
    stop: Stop | None = None
    folds: GivenFolds | None = None
    examples: Any = None
    """Some rows of the features as the source has them, under the labels that it gives the columns. The index
    is their position in ``features``. None for a sparse matrix."""
    could_be_classes: bool = False
    """Whether the target is a few whole numbers that were judged to be counts or ratings."""

    @property
    def cells(self) -> int:
        """About how many numbers a learner gets."""
        if isinstance(self.given, Samples):
            return len(self.given) * max(self.given.row_bytes // 8, 1)
        return int(self.features.size)
