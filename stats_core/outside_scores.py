"""Tests for scores that were made elsewhere, where there are no rows to learn the variance from."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.sign import paired_differences
from bakeoff.stats_core.ttest import TTest, corrected_t, standard_deviation

MIN_LEARNERS_TO_POOL, MAX_LEARNERS_TO_POOL = 10, 100
UPPER_QUANTILE = 0.95
MIN_OUTLIER_FACTOR, MAX_FACTOR = 2.75, 4.0
TRAINING_WEIGHT = 0.9


def training_factor(splits: int, test_to_train: float) -> float:
    """The factor on the corrected variance that adds 0.9 sqrt(r) to r = n_test / n_train, up to 4.

    A column that looks good in a sample by chance is chosen in training, and then scores well in testing.
    That luck is alike on all splits, and the more so the more they share, so their spread hides it. Scores
    cannot show whether a learner makes such choices. The factor is the project's own, from simulation.

    >>> training_factor(10, 0), round(training_factor(5, 1 / 4), 2), round(training_factor(100, 1 / 9), 2)
    (1.0, 2.0, 3.48)
    """
    return min(1 + TRAINING_WEIGHT * math.sqrt(test_to_train) / (1 / splits + test_to_train), MAX_FACTOR)


def outlier_factor(test_to_train: float) -> float:
    """The factor on the corrected variance for an unbounded loss: 1.5 + 5 n_test / n_train, from 2.75 to 4.

    An outlier raises a learner's loss whether it is tested on or trained on. So it hides from the spread
    between splits, and the more so the larger the test sets are. Scores cannot show whether there is one.
    The factor is the project's own, from simulation. Splits that share no row need none.

    >>> outlier_factor(0), outlier_factor(1 / 4), outlier_factor(1)
    (1.0, 2.75, 4.0)
    """
    return float(np.clip(1.5 + 5 * test_to_train, MIN_OUTLIER_FACTOR, MAX_FACTOR)) if test_to_train else 1.0


@dataclass(frozen=True)
class SpreadPrior:
    """What the pairs of many learners say of one pair's standard deviation between splits."""

    spread: float = 0.0
    df: float = 0.0


def scores_test(
    differences: FloatArray, test_to_train: float, *, bounded: bool, prior: SpreadPrior | None = None
) -> TTest:
    """The corrected t-test of a pair's differences, widened by ``training_factor``.

    Unless the metric is ``bounded``, ``outlier_factor`` takes its place where that is larger.

    With a ``prior`` s0 on d0 degrees of freedom, the variance is moderated as in Smyth (2004): it is
    (d0 s0^2 + d s^2) / (d0 + d), on d0 + d degrees of freedom. Unlike there, it is never lowered.

    >>> round(scores_test(np.array([0.2, 0.1, 0.15]), test_to_train=0.5, bounded=True).statistic, 3)
    2.475
    """
    spread, df = standard_deviation(differences), float(len(differences) - 1)
    if prior is not None and prior.df:
        df += prior.df
        weight = prior.df / df
        spread = max(spread, math.hypot(math.sqrt(weight) * prior.spread, math.sqrt(1 - weight) * spread))
    factor = max(
        training_factor(len(differences), test_to_train), 1 if bounded else outlier_factor(test_to_train)
    )
    return replace(corrected_t(differences, test_to_train, math.sqrt(factor) * spread), df=df)


def spread_prior(scores: FloatArray) -> SpreadPrior:
    """s0 and d0 such that the pairs' s^2 / s0^2 follow F(d, d0) at the median and at the upper quantile.

    ``scores`` is learners by splits; fewer than ten learners give no prior. Near-identical candidates have
    tiny variances that say nothing of the large ones, so the lower half is not fitted. d0 is at most the
    number of learners, because the pairs are not independent.

    >>> spread_prior(np.random.default_rng(0).normal(size=(50, 5))).df > 10
    True
    """
    if len(scores) < MIN_LEARNERS_TO_POOL or scores.shape[1] < 2:
        return SpreadPrior()
    scores = scores[:: math.ceil(len(scores) / MAX_LEARNERS_TO_POOL)]
    learners, df = len(scores), scores.shape[1] - 1
    spreads = [standard_deviation(paired_differences(a, b)) for a, b in itertools.combinations(scores, 2)]
    middle, upper = (float(value) for value in np.quantile(spreads, [0.5, UPPER_QUANTILE]))
    if not middle:
        return SpreadPrior()

    def misfit(prior_df: float) -> float:
        ratio = float(special.fdtri(df, prior_df, UPPER_QUANTILE) / special.fdtri(df, prior_df, 0.5))
        return math.sqrt(ratio) - upper / middle

    if misfit(1.0) <= 0:
        return SpreadPrior()
    from scipy import optimize  # It is slow to import, and seldom needed.

    prior_df = float(learners) if misfit(learners) >= 0 else optimize.brentq(misfit, 1.0, learners)
    return SpreadPrior(middle / math.sqrt(special.fdtri(df, prior_df, 0.5)), prior_df)
