"""McNemar's exact test of two predictors on the same rows, with an interval that always agrees with it."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import special

from bakeoff.stats_core.sign import SignTest

_NORMAL_GRID = np.linspace(-6, 6, 161)
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class McNemarTest:
    """Among ``rows`` rows, a alone is right on ``wins`` and b alone on ``losses``.

    >>> test = McNemarTest(wins=9, losses=1, rows=100)
    >>> round(test.p_value, 6), [round(end, 3) for end in test.interval()]
    (0.021484, [0.01, 0.157])
    """

    wins: int
    losses: int
    rows: int

    @property
    def p_value(self) -> float:
        """Two-sided: the exact binomial test of the wins among the rows where the two disagree."""
        return SignTest(self.wins, self.losses).p_value

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The melded interval for a's accuracy minus b's (Fay and Lumbard 2021).

        The difference is T (2 B - 1), where T is the share of rows with a disagreement and B is a's share of
        those. Each end is a quantile of that product, with T and B following the beta distributions behind
        their Clopper-Pearson limits. It excludes 0 just when ``p_value`` is below ``1 - level``.
        """
        tail = (1 - level) / 2
        return (
            _lower_end(self.wins, self.losses, self.rows, tail),
            -_lower_end(self.losses, self.wins, self.rows, tail),
        )


@functools.lru_cache(maxsize=4096)
def _lower_end(wins: int, losses: int, rows: int, tail: float) -> float:
    split = wins + losses
    above_zero = SignTest(wins, losses).p_greater < tail
    # The cautious T is a small one for an end above 0, and a large one for an end below.
    shape = (split, rows - split + 1) if above_zero else (split + 1, rows - split)

    def disagreement(chance: np.ndarray) -> np.ndarray:
        return np.asarray(special.betaincinv(*shape, chance)) if shape[1] else np.ones_like(chance)

    if wins == 0:
        return -float(disagreement(np.array(1 - tail)))
    shares, weights = disagreement(special.ndtr(_NORMAL_GRID)), np.exp(-(_NORMAL_GRID**2) / 2)

    def excess(end: float) -> float:
        """How far the chance of a difference below ``end`` is above ``tail``, on the normal scale."""
        below = special.betainc(wins, losses + 1, np.clip((1 + end / shares) / 2, 0, 1))
        chance = np.clip(below @ weights / weights.sum(), 1e-300, 1 - 1e-16)
        return float(special.ndtri(chance) - special.ndtri(tail))

    # The end lies between this quantile of 2 B - 1 times the smallest T and times the largest.
    size = max(abs(2 * float(special.betaincinv(wins, losses + 1, tail)) - 1), _TOLERANCE)
    low, high = sorted((size if above_zero else -size) * shares[[0, -1]])
    if high - low < _TOLERANCE:
        return float(low + high) / 2
    from scipy.optimize import brentq

    return float(brentq(excess, low, high, xtol=_TOLERANCE))
