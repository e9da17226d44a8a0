"""Wilcoxon's signed-rank test, and Holm's adjustment for a family of such tests."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ranks import tied_ranks
from bakeoff.stats_core.ttest import MIN_P

MAX_EXACT = 300


@dataclass(frozen=True)
class SignedRankTest:
    r_plus: float
    r_minus: float
    p_value: float
    exact: bool


def wilcoxon_test(differences: FloatArray, tolerance: float = 0.0) -> SignedRankTest:
    """Wilcoxon's two-sided signed-rank test, with zeros ranked and split between R+ and R- (Demšar 2006).

    The p-value is the share of all sign flips that leave R+ and R- at least as far apart, which is exact
    with ties and zeros too. Past 300 differences other than zero it is that share's normal approximation.
    Sizes within ``tolerance`` of each other tie, and those within it of zero are zero.

    >>> wilcoxon_test(np.array([0.71, 0.93, 0.46, 0.62]) - np.array([0.74, 0.86, 0.39, 0.69]), 1e-9)
    SignedRankTest(r_plus=6.0, r_minus=4.0, p_value=1.0, exact=True)
    """
    signed = np.abs(differences) > tolerance
    ranks = tied_ranks(np.where(signed, np.abs(differences), -np.inf), tolerance)
    plus, minus = float(ranks[differences > tolerance].sum()), float(ranks[differences < -tolerance].sum())
    exact = bool(signed.sum() <= MAX_EXACT)
    if exact:
        tail = _share_of_flips_up_to(min(plus, minus), ranks[signed])
    else:
        tail = float(special.ndtr(-abs(plus - minus) / np.linalg.norm(ranks[signed])))
    half_of_zeros = float(ranks[~signed].sum() / 2)
    p_value = min(1.0, max(2 * tail, MIN_P))
    return SignedRankTest(plus + half_of_zeros, minus + half_of_zeros, p_value, exact)


def _share_of_flips_up_to(rank_sum: float, ranks: FloatArray) -> float:
    # Mean ranks are whole or halves, so twice their sum can index an array.
    chances = np.zeros(round(2 * rank_sum) + 1)
    chances[0] = 1
    for step in np.rint(2 * ranks).astype(int):
        chances[step:] += chances[:-step]
        chances /= 2
    return float(chances.sum())
