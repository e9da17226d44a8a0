"""The parts of a data set that learners are also compared within."""

from dataclasses import dataclass

from bakeoff.stats_core.arrays import IntArray


@dataclass(frozen=True, eq=False)
class Segments:
    """The segments that one column makes."""

    of_row: IntArray
    """Each row's segment, as a position in ``labels``."""
    labels: tuple[str, ...]
