"""The true outcomes of some rows, and what a learner predicts for them: all that a metric needs."""

from collections.abc import Sequence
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
    weights: FloatArray | None = None
    """How much each row counts in a fit and in a score. All are above 0."""

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: IntArray) -> "Target":
        return replace(
            self, values=self.values[rows], weights=None if self.weights is None else self.weights[rows]
        )

    def class_counts(self) -> IntArray:
        return np.bincount(self.values, minlength=len(self.classes))


@dataclass(frozen=True, eq=False)
class Prediction:
    """A learner's predictions for some rows."""

    values: NDArray[Any]
    """Like ``Target.values``."""
    probabilities: FloatArray | None = None
    """Rows by classes, in the order of ``Target.classes``."""
    margins: FloatArray | None = None
    """Rows by classes: scores that only rank, from a learner with no probabilities."""

    @property
    def class_scores(self) -> FloatArray | None:
        return self.margins if self.probabilities is None else self.probabilities

    def take(self, rows: IntArray | slice) -> "Prediction":
        return Prediction(
            self.values[rows],
            None if self.probabilities is None else self.probabilities[rows],
            None if self.margins is None else self.margins[rows],
        )

    @staticmethod
    def joined(parts: Sequence["Prediction"]) -> "Prediction":
        """The rows of all the parts, in their order."""

        def join(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        return Prediction(**{name: join([vars(part)[name] for part in parts]) for name in vars(parts[0])})
