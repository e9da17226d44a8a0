"""Win rates and relative gains, whose unit is the data set."""

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.bootstrap import bootstrap_t, paired_bootstrap
from bakeoff.stats_core.ttest import TTest

MIN_DATASETS = 5
"""A bootstrap of fewer data sets says too little about their spread."""


def win_shares(ranks: FloatArray) -> FloatArray:
    """The share of its k - 1 rivals that each learner beats, (k - rank) / (k - 1). A tie counts as half.

    >>> win_shares(np.array([[1, 2.5, 2.5]])).tolist()
    [[1.0, 0.25, 0.25]]
    """
    learners = ranks.shape[-1]
    return np.asarray((learners - ranks) / (learners - 1))


def relative_gains(scores: FloatArray, reference: FloatArray) -> FloatArray:
    """(score - reference) / |reference| on each data set where that is finite. More must be better.

    >>> relative_gains(np.array([-3.0, 0.75, 1.0]), np.array([-4.0, 1.0, 0.0])).tolist()
    [0.25, -0.25]
    """
    with np.errstate(all="ignore"):
        gains = (scores - reference) / np.abs(reference)
    return np.asarray(gains[np.isfinite(gains)])


def mean_over_datasets(values: FloatArray) -> TTest | None:
    """The mean of n values, with a bootstrap's standard error and n - 1 degrees of freedom.

    The plain percentile interval would be too narrow for the few data sets that most benchmarks have.

    >>> round(mean_over_datasets(np.arange(10.0)).standard_error)
    1
    """
    count = len(values)
    if count < MIN_DATASETS:
        return None
    (means,) = paired_bootstrap([lambda drawn: drawn @ values / count], np.arange(count))
    return bootstrap_t(float(values.mean()), means, df=count - 1)
