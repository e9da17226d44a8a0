"""What is known of a data set's rows apart from their features."""

from dataclasses import dataclass

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.outcomes import Prediction, Target, Task

__all__ = ["Prediction", "Sample", "Target", "Task"]


@dataclass(frozen=True, eq=False)
class Sample:
    """The target and how the rows depend on each other: all that splitting and analysis need."""

    target: Target
    groups: IntArray | None = None
    """Each row's group, numbered from 0, where the user named a group column."""
    repeats: IntArray | None = None
    """A number from 0 that identical rows share, where they must stay on one side of a split."""
    times: IntArray | None = None
    """The rank from 0 of each row's timestamp, if there is a time column. Equal times share a rank."""
    gap: int = 0
    """The timestamps that a learner's own validation leaves out before the rows that it tests."""

    @property
    def ties(self) -> IntArray | None:
        """A number that dependent rows share: their group, or else their set of copies."""
        return self.repeats if self.groups is None else self.groups

    def take(self, rows: IntArray) -> "Sample":
        groups, repeats, times = (
            None if codes is None else codes[rows] for codes in (self.groups, self.repeats, self.times)
        )
        return Sample(self.target.take(rows), groups, repeats, times, self.gap)


@dataclass(frozen=True, eq=False)
class Segments:
    """The segments that one column makes."""

    of_row: IntArray
    """Each row's segment, as a position in ``labels``."""
    labels: tuple[str, ...]
