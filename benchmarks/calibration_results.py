"""What a cell of the study gives: a row of figures, and the targets that it missed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bakeoff.tasks.model.report import Comparison

ALPHA = 0.05
ERRORS_ALLOWED = 2
"""A target is missed where a figure is on its wrong side by more than this many Monte Carlo errors."""


@dataclass
class Result:
    row: dict[str, str]
    misses: list[str] = field(default_factory=list)
    narrowly: bool = False
    """Whether a miss is so narrow that among this many cells it could be chance."""

    def add(
        self,
        column: str,
        events: Sequence[bool] | NDArray[np.bool_],
        *,
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        """The share of trials with the event. One that has a target is shown with its Monte Carlo error."""
        share, target = float(np.mean(events)), at_least if at_most is None else at_most
        self.row[column] = f"{100 * share:.1f}"
        if target is None:
            return
        self.row[column] += f" ±{100 * monte_carlo_error(share, len(events)):.1f}"
        beyond = target - share if at_most is None else share - target
        allowed = ERRORS_ALLOWED * monte_carlo_error(target, len(events))
        if beyond > allowed:
            self.narrowly |= bool(beyond < 2 * allowed)
            self.miss(column, f"{share:.1%} against a target of {target:.0%}")

    def miss(self, column: str, how: str) -> None:
        self.row[column] = f"**{self.row[column]}**"
        self.misses.append(f"{column}: {how}")


def monte_carlo_error(share: float, trials: int) -> float:
    return math.sqrt(share * (1 - share) / trials)


def has_winner(comparison: Comparison) -> bool:
    return comparison.verdict in ("a_better", "b_better")


def known(figure: float | None) -> float:
    """A figure that a report may leave out, but that the study cannot do without."""
    assert figure is not None
    return figure
