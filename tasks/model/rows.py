"""What is known of a data set's rows apart from their features."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.outcomes import Prediction, Target, Task

__all__ = ["Prediction", "Rows", "Segments", "Target", "Task"]


@dataclass(frozen=True, eq=False)
class Segments:
    """The segments that one column makes."""

    of_row: IntArray
    """Each row's segment, as a position in ``labels``."""
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Rows:
    """The truth and how the rows depend on each other: all that splitting and analysis need."""

    target: Target
    groups: IntArray | None = None
    """Each row's group, numbered from 0, where the user named a group column."""
    repeats: IntArray | None = None
    """A number from 0 that identical rows share, where they must stay on one side of a split."""
    times: IntArray | None = None
    """The rank from 0 of each row's timestamp, if there is a time column. Equal times share a rank."""
    gap: int = 0
    """The timestamps that a learner's own validation leaves out before the rows that it tests."""
    segments: Mapping[str, Segments] = field(default_factory=dict)
    """By the column that makes them."""
    keys: Mapping[str, IntArray] = field(default_factory=dict)
    """Hashes that find a row again in another run: of its "id", its "content" or its "time"."""

    def __len__(self) -> int:
        return len(self.target)

    @property
    def has_units(self) -> bool:
        """Whether some rows may be one piece of evidence."""
        return self.groups is not None or self.repeats is not None

    @cached_property
    def units(self) -> IntArray:
        """Each row's unit, numbered from 0: its group, its set of copies, or itself."""
        if self.groups is not None and self.repeats is not None:
            return _joined(self.groups, self.repeats)
        shared = self.repeats if self.groups is None else self.groups
        return np.arange(len(self)) if shared is None else np.unique(shared, return_inverse=True)[1]

    @cached_property
    def rarest(self) -> int | None:
        """How many rows the rarest class has."""
        counts = self.target.class_counts() if self.target.classes else None
        return None if counts is None else int(counts[counts > 0].min())

    def take(self, positions: IntArray) -> "Rows":
        groups, repeats, times = (
            None if codes is None else codes[positions] for codes in (self.groups, self.repeats, self.times)
        )
        segments = {name: replace(cut, of_row=cut.of_row[positions]) for name, cut in self.segments.items()}
        return Rows(self.target.take(positions), groups, repeats, times, self.gap, segments)


def _joined(groups: IntArray, repeats: IntArray) -> IntArray:
    """Join the groups that hold the same rows. One shared row is not enough: that would join most groups."""
    size = int(repeats.max()) + 1
    group, row = np.divmod(np.unique(groups * np.int64(size) + repeats), size)
    contents = np.zeros(int(groups.max()) + 1, np.uint64)
    np.add.at(contents, group, np.random.default_rng(0).integers(2**64, size=size, dtype=np.uint64)[row])
    _, first_alike, alike = np.unique(contents, return_index=True, return_inverse=True)
    return np.unique(first_alike[alike][groups], return_inverse=True)[1]


def truth_codes(target: Target) -> NDArray[Any]:
    """A number for each row that equal truths share: the truth itself, or a hash of it."""
    import pandas as pd  # A config is read before this slow import, so that workers can start sooner.

    values = target.values
    if target.is_single:
        return values
    if values.dtype == object:
        cells = pd.DataFrame([repr(np.asarray(row, dtype=object).tolist()) for row in values])
    else:
        cells = pd.DataFrame(values if values.dtype.names else values.reshape(len(values), -1))
    return np.asarray(pd.util.hash_pandas_object(cells, index=False).to_numpy() >> 11, dtype=np.float64)


def labels_of(target: Target, positions: NDArray[Any]) -> NDArray[Any]:
    """The user's labels for rows by several targets. A missing cell stays NaN."""
    import pandas as pd

    columns = (dict(enumerate(named.classes)) for named in target.several)
    return np.column_stack(
        [pd.Series(cells).map(labels) for cells, labels in zip(positions.T, columns, strict=True)]
    )
