"""Ties, and the sign test for independent samples and for splits that share rows."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ttest import MIN_P

TIE_TOLERANCE = 1e-10
"""Scores that differ by less than this share of their size differ by rounding alone."""

_NORMAL_REACH = 12.0


def paired_differences(a: FloatArray, b: FloatArray) -> FloatArray:
    """``a - b``, exactly 0 where the two differ by rounding alone.

    >>> paired_differences(np.array([0.1 + 0.2, 1.0]), np.array([0.3, 0.5])).tolist()
    [0.0, 0.5]
    """
    differences = a - b
    return np.where(np.abs(differences) <= TIE_TOLERANCE * np.maximum(np.abs(a), np.abs(b)), 0.0, differences)


def is_constant(values: FloatArray, scale: float) -> bool:
    """Whether values worked out from scores of size ``scale`` vary by rounding alone.

    >>> is_constant(np.array([0.71 - 0.64, 0.93 - 0.86]), scale=0.93)
    True
    """
    return bool(values.max() - values.min() <= TIE_TOLERANCE * scale)


@dataclass(frozen=True)
class SignTest:
    """Wins against losses. Ties are dropped.

    With ``rho`` 0 this is the exact binomial test. Splits that share rows tend to be won together, so
    with ``rho`` = n_test / n, wins | Z ~ Binomial(k, Phi(Z * sqrt(rho / (1 - rho)))) with Z ~ N(0, 1).
    That is the equicorrelated model behind the corrected t-test, and this project's own adjustment.

    >>> [round(SignTest(wins=24, losses=6, rho=rho).p_value, 6) for rho in (0, 0.1, 0.4)]
    [0.001431, 0.062496, 0.363699]
    """

    wins: int
    losses: int
    ties: int = 0
    rho: float = 0.0

    @property
    def p_less(self) -> float:
        """One-sided: the chance of so few wins."""
        return _at_most(self.wins, self.wins + self.losses, self.rho)

    @property
    def p_greater(self) -> float:
        """One-sided: the chance of so many wins."""
        return _at_most(self.losses, self.wins + self.losses, self.rho)

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return min(1.0, 2 * _at_most(min(self.wins, self.losses), self.wins + self.losses, self.rho))


def sign_test(differences: FloatArray, rho: float = 0.0) -> SignTest:
    """The sign test in which a positive difference is a win, and an exact 0 a tie.

    >>> sign_test(np.array([0.2, 0.0, -0.1, 0.3]))
    SignTest(wins=2, losses=1, ties=1, rho=0.0)
    """
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return SignTest(wins, losses, len(differences) - wins - losses, rho)


def smallest_sign_p(trials: int, rho: float = 0.0) -> float:
    """The two-sided p-value of winning every trial: no data can give a smaller one.

    >>> round(smallest_sign_p(5), 4), round(smallest_sign_p(30, rho=0.5), 6)
    (0.0625, 0.064516)
    """
    return SignTest(trials, 0, rho=rho).p_value


@functools.lru_cache(maxsize=4096)
def _at_most(wins: int, trials: int, rho: float) -> float:
    if wins >= trials:
        return 1.0
    if rho == 0:
        return max(float(special.betainc(trials - wins, wins + 1, 0.5)), MIN_P)
    slope = math.sqrt(rho / (1 - rho))
    # The binomial tail falls from 1 to 0 over about 1 / (slope * sqrt(trials)) in Z. On a grid finer
    # than that, a plain sum of so smooth a function is exact to rounding.
    step = 0.5 / max(1.0, slope * math.sqrt(trials))
    z = np.arange(-_NORMAL_REACH, _NORMAL_REACH, step)
    tails = special.betainc(trials - wins, wins + 1, special.ndtr(slope * z))
    return min(1.0, max(float(np.average(tails, weights=np.exp(-(z**2) / 2))), MIN_P))
