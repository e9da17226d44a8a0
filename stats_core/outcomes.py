"""The true outcomes of some rows, and what a learner predicts for them: all that a metric needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray

Task = Literal["classification", "regression"]


@dataclass(frozen=True)
class NamedTarget:
    """One of several targets."""

    name: str
    classes: tuple[str | int | float | bool, ...] = ()
    positive: int | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """The true outcomes: positions in ``classes``, or numbers where there are no classes.

    ``several`` targets have a column of floats each, with NaN for a missing cell. Any other array, such as a
    structured one, is opaque: only the user's learner and metric know what it means.
    """

    values: NDArray[Any]
    classes: tuple[str | int | float | bool, ...] = ()
    """The labels as the user wrote them, sorted."""
    positive: int | None = None
    """The position of the positive class, where there are exactly two."""
    weights: FloatArray | None = None
    """How much each row counts in a fit and in a score. All are above 0."""

    several: tuple[NamedTarget, ...] = ()
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The columns of the table that a metric asks for."""
    given_like: NDArray[Any] | None = None
    """An empty array with the dtype and the axes in which learners get the numbers, if those are float32."""

    @staticmethod
    def of_several(rows: int, targets: Mapping[str, tuple[IntArray, "Target"]]) -> "Target":
        """From each target's rows with a value, and those values."""
        values = np.full((rows, len(targets)), np.nan)
        for column, (known, target) in zip(values.T, targets.values(), strict=True):
            column[known] = target.values
        named = (NamedTarget(name, target.classes, target.positive) for name, (_, target) in targets.items())
        return Target(values, several=tuple(named))

    @property
    def task(self) -> Task:
        return "classification" if (self.several[0] if self.several else self).classes else "regression"

    @property
    def is_single(self) -> bool:
        """Whether each row has one class or one number."""
        return self.values.ndim == 1 and self.values.dtype.kind in "biuf"

    @property
    def is_opaque(self) -> bool:
        return not (self.is_single or self.several)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: IntArray) -> "Target":
        weights = None if self.weights is None else self.weights[rows]
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return replace(self, values=self.values[rows], weights=weights, columns=columns)

    def one(self, at: int) -> tuple[IntArray, "Target"]:
        """The rows that have a value for one of several targets, and that target on them."""
        named, known = self.several[at], np.flatnonzero(~np.isnan(self.values[:, at]))
        alone = replace(self, values=self.values[:, at], several=(), given_like=None).take(known)
        values = alone.values.astype(np.int64) if named.classes else alone.values
        return known, replace(alone, values=values, classes=named.classes, positive=named.positive)

    def class_counts(self) -> IntArray:
        """Those of several targets follow one another."""
        if self.several:
            return np.concatenate([self.one(at)[1].class_counts() for at in range(len(self.several))])
        return np.bincount(self.values, minlength=len(self.classes))


@dataclass(frozen=True, eq=False)
class Prediction:
    """A learner's predictions for some rows."""

    values: NDArray[Any]
    """Like ``Target.values``. For a user's own metric, a row may have any number of columns."""
    probabilities: FloatArray | None = None
    """Rows by classes, in the order of ``Target.classes``, or of several targets and their classes."""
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

    def at_threshold(self, threshold: float | FloatArray, positive: int) -> "Prediction":
        """Of two classes, the positive one is predicted where its score reaches the threshold."""
        assert self.class_scores is not None
        return replace(
            self, values=np.where(self.class_scores[:, positive] >= threshold, positive, 1 - positive)
        )

    def one(self, target: Target, at: int) -> "Prediction":
        """For one of several targets."""
        if not (count := len(target.several[at].classes)):
            return Prediction(self.values[:, at])
        start = sum(len(named.classes) for named in target.several[:at])
        scores = (
            None if s is None else s[:, start : start + count] for s in (self.probabilities, self.margins)
        )
        return Prediction(self.values[:, at].astype(np.int64), *scores)

    @staticmethod
    def of_several(parts: Sequence["Prediction"]) -> "Prediction":
        """From each target's. They have probabilities, or else scores that rank, only if all of them do."""

        def beside(arrays: list[Any]) -> Any:
            return (
                None if any(array is None for array in arrays) else np.column_stack(arrays).astype(np.float64)
            )

        probabilities = beside([part.probabilities for part in parts])
        margins = beside([part.class_scores for part in parts]) if probabilities is None else None
        return Prediction(beside([part.values for part in parts]), probabilities, margins)

    @staticmethod
    def joined(parts: Sequence["Prediction"]) -> "Prediction":
        """The rows of all the parts, in their order."""

        def join(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        return Prediction(**{name: join([vars(part)[name] for part in parts]) for name in vars(parts[0])})
