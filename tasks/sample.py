"""What is known of a data set's rows apart from their features, and what a learner says of them."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray

Task = Literal["classification", "regression"]


@dataclass(frozen=True, eq=False)
class Target:
    """The true outcomes: positions in ``classes``, or numbers where there are no classes."""

    values: NDArray[Any]
    classes: tuple[str | int | float | bool, ...] = ()
    """The labels as the user wrote them, sorted."""
    positive: int | None = None
    """The position of the positive class, where there are exactly two."""

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: IntArray) -> "Target":
        return replace(self, values=self.values[rows])

    def class_counts(self) -> IntArray:
        return np.bincount(self.values, minlength=len(self.classes))


@dataclass(frozen=True, eq=False)
class Sample:
    """The target and the ties between rows: all that splitting and analysis need of a data set."""

    target: Target
    groups: IntArray | None = None
    """Each row's group, numbered from 0, where the user named a group column."""
    repeats: IntArray | None = None
    """A number from 0 that identical rows share, where they must stay on one side of a split."""
    times: IntArray | None = None
    """The rank from 0 of each row's timestamp, where the user named a time column. Ties share a rank."""

    def take(self, rows: IntArray) -> "Sample":
        ties = (None if own is None else own[rows] for own in (self.groups, self.repeats, self.times))
        return Sample(self.target.take(rows), *ties)


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a predictor says of some rows."""

    values: NDArray[Any]
    """Like ``Target.values``."""
    probabilities: FloatArray | None = None
    """Rows by classes, in the order of ``Target.classes``."""
    margins: FloatArray | None = None
    """Rows by classes: scores that only rank, from a learner with no probabilities."""

    def take(self, rows: IntArray | slice) -> "Prediction":
        return Prediction(
            self.values[rows],
            None if self.probabilities is None else self.probabilities[rows],
            None if self.margins is None else self.margins[rows],
        )
