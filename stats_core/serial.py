"""The test of a mean score over time, which allows for autocorrelation as Diebold and Mariano (1995) do."""

import math

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.ttest import one_sample_t, standard_deviation
from bakeoff.stats_core.two_part import TwoPartTest, allow_for_tails

TRAINING_WIDENING, UNBOUNDED_TRAINING_WIDENING = 1.25, 1.4
"""Later fits train on earlier test rows, so a row acts more than once. An outlier does so the most."""
SPLIT_WIDENING = 1.1
"""The noise of whole fits is skewed, which makes a plain t-test on the splits too liberal."""
MAX_AUTOCORRELATION = 0.99


def long_run_error(effects: FloatArray) -> tuple[float, int]:
    """The standard error of the sum of a series of T values, and its degrees of freedom v.

    It is the equal-weighted cosine estimator of Lazarus, Lewis, Stock and Watson (2018): T times the mean
    square of the v = 0.4 T^(2/3) slowest cosine coefficients. Its test follows a t distribution.

    >>> error, df = long_run_error(np.random.default_rng(0).normal(size=1000))
    >>> round(error), df
    (27, 40)
    """
    from scipy import fft  # Only runs in time order need it.

    df = max(1, round(0.4 * len(effects) ** (2 / 3)))
    slowest = fft.dct(effects, norm="ortho")[1 : df + 1]
    return math.hypot(*slowest) * math.sqrt(len(effects) / df), df


def time_test(
    losses: FloatArray, splits: IntArray, times: IntArray, *, bounded: bool = False, step: float = 0.0
) -> TwoPartTest:
    """Test the mean of the splits' scores, from one loss, or difference of losses, for each tested row.

    ``splits`` numbers from 0 the split that tested each row. ``times`` orders the rows; rows of one time are
    one unit. The first part of the test takes the long-run variance of the rows. The second is the t-test
    on the splits' scores, which catches slow drift and the noise of whole fits. ``bounded`` and ``step``
    are those of ``row_test``.

    >>> gaps = 0.5 + np.random.default_rng(0).normal(size=400)
    >>> time_test(gaps, splits=np.arange(400) // 40, times=np.arange(400)).p_value < 0.001
    True
    """
    sizes = np.bincount(splits)
    scores = np.bincount(splits, losses) / sizes
    of_splits = one_sample_t(scores)
    order = np.unique(times, return_inverse=True)[1]
    effects = np.bincount(order, (losses - of_splits.mean) / (sizes[splits] * len(sizes))).astype(np.float64)
    error, df = long_run_error(effects)
    # A few slow coefficients can be small by chance, so the error is at least that of independent rows.
    independent = standard_deviation(effects) * math.sqrt(len(effects))
    widening = TRAINING_WIDENING if bounded else UNBOUNDED_TRAINING_WIDENING
    test = TwoPartTest(
        mean=of_splits.mean,
        standard_error=widening * max(error, independent, step),
        df=max(df, of_splits.df),
        fit_error=of_splits.standard_error,
        fit_df=of_splits.df,
        fit_widening=SPLIT_WIDENING * _memory_widening(effects, len(sizes)),
    )
    return allow_for_tails(test, effects, bounded)


def _memory_widening(effects: FloatArray, splits: int) -> float:
    """By what factor the spread between splits understates the error, if the series is autoregressive.

    With autocorrelation r, a mean of m values has 1 - 2 r (1 - r^m) / (m (1 - r^2)) of the long-run variance.
    """
    scaled, length = effects / (float(np.abs(effects).max()) or 1.0), len(effects) / splits
    r = min(float(scaled[1:] @ scaled[:-1]) / (float(scaled @ scaled) or 1.0), MAX_AUTOCORRELATION)
    return 1 / math.sqrt(1 - 2 * r * (1 - r**length) / (length * (1 - r * r))) if r > 0 else 1.0
