"""The test of a mean score over time, which allows for autocorrelation as Diebold and Mariano (1995) do."""

import math

import numpy as np
from scipy import special

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.ttest import TTest, one_sample_t, standard_deviation
from bakeoff.stats_core.two_part import TwoPartTest, allow_for_tails

TRAINING_WIDENING, UNBOUNDED_TRAINING_WIDENING = 1.25, 1.4
"""Later fits train on earlier test rows, so a row acts more than once. An outlier does so the most."""
SPLIT_WIDENING = 1.1
"""The noise of whole fits is skewed, which makes a plain t-test on the splits too liberal."""
MIN_COSINES = 24
LONGEST_MEMORY = 0.5
"""As a share of the series."""
NOISE_LEVELS = (0, 0.003, 0.01, 0.03, 0.1, 0.3)
"""The spectrum of independent noise, over that of the autoregression at the slowest cosine."""
MIN_WIDER, MAX_CHANCE = 1.1, 0.01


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


def slow_error(effects: FloatArray, under_noise: bool) -> tuple[float, int]:
    """Like ``long_run_error``, for a series whose memory may be long. This is the project's own method.

    The jth cosine coefficient of an autoregression whose memory is 1/c of the series has a variance in
    proportion to 1 / (c^2 + (pi j)^2). The variance of the sum is averaged over the c that fit the slowest
    coefficients, and ``under_noise`` also over how much independent noise hides the autoregression.

    >>> walk = np.random.default_rng(0).normal(size=400).cumsum()
    >>> slow_error(walk, under_noise=True)[0] > 2 * long_run_error(walk)[0]
    True
    """
    from scipy import fft

    df = min(max(MIN_COSINES, long_run_error(effects)[1]), len(effects) - 1)
    cosines = fft.dct(effects, norm="ortho")[1 : df + 1]
    if not (size := float(np.abs(cosines).max())):
        return 0.0, df
    c = np.geomspace(1 / LONGEST_MEMORY, 12 * df, 14)[:, None, None]
    noise = np.array(NOISE_LEVELS if under_noise else [0])[:, None] / (c**2 + np.pi**2)
    spectrum = 1 / (c**2 + (np.pi * np.arange(1, df + 1)) ** 2) + noise
    scale = (np.square(cosines / size) / spectrum).mean(axis=2)
    fit = special.softmax(-0.5 * (np.log(spectrum).sum(axis=2) + df * np.log(scale)))
    of_sum = ((1 + np.expm1(-c) / c) / c**2 + noise)[..., 0]
    return size * math.sqrt(len(effects) * float((fit * scale * of_sum).sum())), df


def time_test(
    losses: FloatArray, splits: IntArray, times: IntArray, *, bounded: bool = False, step: float = 0.0
) -> TwoPartTest:
    """Test the mean of the splits' scores, from one loss, or difference of losses, for each tested row.

    ``splits`` numbers from 0 the split that tested each row. ``times`` orders the rows; rows of one time are
    one unit. The first part of the test takes the long-run variance of the rows. The second allows for a long
    memory. With several splits it is at least the t-test on their scores, for the noise of whole fits, and
    allows for a slow drift under noise. ``bounded`` and ``step`` are those of ``row_test``.

    >>> gaps = 0.5 + np.random.default_rng(0).normal(size=400)
    >>> time_test(gaps, splits=np.arange(400) // 40, times=np.arange(400)).p_value < 0.001
    True
    """
    sizes = np.bincount(splits)
    scores = np.bincount(splits, losses) / sizes
    mean, has_blocks = float(scores.mean()), len(sizes) > 1
    effects = _by_time((losses - mean) / (sizes[splits] * len(sizes)), times)
    error, df = long_run_error(effects)
    # A few slow coefficients can be small by chance, so the error is at least that of independent rows.
    error = max(error, standard_deviation(effects) * math.sqrt(len(effects)), step)
    slow = TTest(mean, *slow_error(effects, under_noise=has_blocks))
    if has_blocks:
        error *= TRAINING_WIDENING if bounded else UNBOUNDED_TRAINING_WIDENING
        of_splits = TTest(mean, SPLIT_WIDENING * one_sample_t(scores).standard_error, len(sizes) - 1)
        slow = max(slow, of_splits, key=lambda test: test.interval()[1])
    test = TwoPartTest(mean, error, max(df, len(sizes) - 1), slow.standard_error, slow.df, fit_widening=1.0)
    return allow_for_tails(test, effects, bounded)


def drift_test(losses: FloatArray, times: IntArray) -> TTest:
    """The test of their mean that allows for a slow drift under noise, which one test set's does not.

    >>> drift_test(1 + np.random.default_rng(0).normal(size=400), np.arange(400)).p_value < 0.001
    True
    """
    mean = float(losses.mean())
    return TTest(mean, *slow_error(_by_time((losses - mean) / len(losses), times), under_noise=True))


def _by_time(values: FloatArray, times: IntArray) -> FloatArray:
    return np.bincount(np.unique(times, return_inverse=True)[1], values).astype(np.float64)


def runs_in_time(losses: FloatArray, times: IntArray, tries: int = 1) -> bool:
    """Whether their mean is plainly less sure than that of independent rows. NaN stands for no loss.

    Rows of one time may be alike, or times that are close. ``tries`` is how many series are looked at.

    >>> noise, times = np.random.default_rng(0).normal(size=500), np.arange(500)
    >>> runs_in_time(noise, times), runs_in_time(noise + np.sin(times / 30), times)
    (False, True)
    """
    known = np.isfinite(losses)
    centred = losses[known] - losses[known].mean()
    effects = _by_time(centred, times[known])
    if len(effects) < 3 or not (independent := standard_deviation(centred) * math.sqrt(len(centred))):
        return False
    errors = [long_run_error(effects), (math.hypot(*effects), len(effects) - 1)]
    return any(
        error > MIN_WIDER * independent
        and special.chdtrc(df, df * (error / independent) ** 2) < MAX_CHANCE / tries
        for error, df in errors
    )
