"""The splits of one data set, which all its learners share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import Resampling


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the sample. If drawn, they ascend, but training rows with times are sorted by time."""

    train: IntArray
    test: IntArray
    repeat: int
    fold: int


@dataclass(frozen=True, eq=False)
class Splits:
    """A sequence of splits, each drawn when asked for, so that memory does not grow with their number."""

    scheme: str
    resampling: Resampling
    """The settings with their defaults filled in. Drawing from them again gives the same splits."""
    count: int
    draw: Callable[[int], Split]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_shuffled: bool = False
    """Whether each split tests random units, and trains on all other rows."""

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Split:
        return self.draw(range(self.count)[index])

    def __iter__(self) -> Iterator[Split]:
        return map(self.draw, range(self.count))
