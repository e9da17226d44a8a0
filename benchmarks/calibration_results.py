"""What a cell of the study gives: a row of figures, and the targets that it missed."""

import math
from dataclasses import dataclass, field

import numpy as np

ALPHA = 0.05
ERRORS_ALLOWED = 2
"""A target is missed where a figure is on its wrong side by more than this many Monte Carlo errors."""


@dataclass
class Result:
    row: dict[str, str]
    misses: list[str] = field(default_factory=list)
    narrowly: bool = False
    """Whether a miss is so narrow that among this many cells it could be chance."""

    def add(self, column, events, *, at_most=None, at_least=None):
        """The share of trials with the event. One that has a target is shown with its Monte Carlo error."""
        share, target = np.mean(events), at_least if at_most is None else at_most
        self.row[column] = f"{100 * share:.1f}"
        if target is None:
            return
        self.row[column] += f" ±{100 * monte_carlo_error(share, len(events)):.1f}"
        beyond = target - share if at_most is None else share - target
        allowed = ERRORS_ALLOWED * monte_carlo_error(target, len(events))
        if beyond > allowed:
            self.narrowly |= bool(beyond < 2 * allowed)
            self.miss(column, f"{share:.1%} against a target of {target:.0%}")

    def miss(self, column, how):
        self.row[column] = f"**{self.row[column]}**"
        self.misses.append(f"{column}: {how}")


def monte_carlo_error(share, trials):
    return math.sqrt(share * (1 - share) / trials)


def has_winner(comparison):
    return comparison.verdict in ("a_better", "b_better")
