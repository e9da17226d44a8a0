"""t-tests and z-tests of a mean. A test's p-values and its interval share one standard error."""

import math
import sys
from dataclasses import dataclass

from scipy import special

from bakeoff.stats_core.arrays import FloatArray

MIN_P = sys.float_info.min
"""What a p-value too small for a float is reported as: no finite sample gives a p of 0."""


def critical_value(level: float, df: float = math.inf) -> float:
    """How many standard errors a two-sided interval reaches: Student's t, or z where ``df`` is infinite.

    >>> round(critical_value(0.95), 3), round(critical_value(0.95, df=29), 3)
    (1.96, 2.045)
    """
    return -float(special.stdtrit(df, (1 - level) / 2))


@dataclass(frozen=True)
class TTest:
    """A mean tested against 0. With infinite ``df`` it is a z-test.

    >>> test = TTest(mean=0.1, standard_error=0.061)
    >>> round(test.statistic, 3), round(test.p_greater, 4)
    (1.639, 0.0506)
    """

    mean: float
    standard_error: float
    df: float = math.inf

    @property
    def statistic(self) -> float:
        """The mean in standard errors. With no spread at all it is 0 or infinite, never NaN."""
        if self.standard_error == 0:
            return math.copysign(math.inf, self.mean) if self.mean else 0.0
        return self.mean / self.standard_error

    @property
    def p_less(self) -> float:
        """One-sided, against the alternative that the true mean is below 0."""
        return max(float(special.stdtr(self.df, self.statistic)), MIN_P)

    @property
    def p_greater(self) -> float:
        """One-sided, against the alternative that the true mean is above 0."""
        return max(float(special.stdtr(self.df, -self.statistic)), MIN_P)

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return max(2 * float(special.stdtr(self.df, -abs(self.statistic))), MIN_P)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The true means that a two-sided test at ``1 - level`` would not reject."""
        reach = critical_value(level, self.df) * self.standard_error
        return self.mean - reach, self.mean + reach

    def wider_part(self, level: float = 0.95) -> "TTest":
        """This test as one standard error and its degrees of freedom, which a plain t-test is already."""
        return self


def loss_interval(test: TTest, level: float = 0.95, perfect: float = 0.0) -> tuple[float, float]:
    """An interval for a mean loss that reaches further on the side away from a ``perfect`` score.

    A sample that lacks the large losses has a small mean and a small standard error together. So the far
    end takes the standard error scaled up to the plain interval's end. This is the project's own adjustment.

    >>> [round(end, 2) for end in loss_interval(TTest(mean=10.0, standard_error=1.0))]
    [8.04, 12.34]
    """
    reach, loss = critical_value(level, test.df) * test.standard_error, test.mean - perfect
    further = reach * (1 + reach / abs(loss)) if loss else reach
    return (test.mean - reach, test.mean + further) if loss > 0 else (test.mean - further, test.mean + reach)


def standard_deviation(values: FloatArray) -> float:
    """The sample standard deviation s, also of values too large to square.

    >>> import numpy as np
    >>> standard_deviation(np.array([1.0, 2.0, 3.0]))
    1.0
    """
    centred = values - values.mean()
    size = float(abs(centred).max())
    return size * math.sqrt(((centred / size) ** 2).sum() / (len(values) - 1)) if size else 0.0


def is_too_skewed(losses: FloatArray) -> bool:
    """Whether a t interval for their mean covers too seldom: there are under 10 for each squared skewness.

    >>> import numpy as np
    >>> is_too_skewed(np.arange(50.0)), is_too_skewed(np.r_[np.arange(49.0), 1000])
    (False, True)
    """
    scaled = losses / (losses.max() or 1)
    centred = scaled - scaled.mean()
    return bool(10 * (centred**3).mean() ** 2 > len(losses) * (centred**2).mean() ** 3 > 1e-30)


def one_sample_t(values: FloatArray) -> TTest:
    """Student's t-test of independent values: SE = s / sqrt(k), with k - 1 degrees of freedom.

    >>> import numpy as np
    >>> test = one_sample_t(np.array([2, 1, 3, 0, 2, -1, 4, 2, 1, 2]) / 100)
    >>> round(test.statistic, 4), round(test.p_value, 4)
    (3.5386, 0.0063)
    """
    return corrected_t(values, test_to_train=0)


def paired_t(a: FloatArray, b: FloatArray) -> TTest:
    """The t-test of ``a - b``, for pairs that are independent of one another.

    >>> import numpy as np
    >>> test = paired_t(np.array([3.0, 5.0]), np.array([2.0, 2.0]))
    >>> round(test.statistic, 3), test.df
    (2.0, 1)
    """
    return one_sample_t(a - b)


def z_test(values: FloatArray, sigma: float | None = None) -> TTest:
    """The z-test of independent values: SE = sigma / sqrt(k).

    Where ``sigma`` is not known, the sample's standard deviation stands in, which takes about 30 values.

    >>> import numpy as np
    >>> z_test(np.array([1.0, 2.0, 3.0, 2.0]), sigma=2).statistic
    2.0
    """
    error = one_sample_t(values).standard_error if sigma is None else sigma / math.sqrt(len(values))
    return TTest(mean=float(values.mean()), standard_error=error)


def corrected_t(differences: FloatArray, test_to_train: float, spread: float | None = None) -> TTest:
    """Paired t-test for splits that share rows (Nadeau and Bengio 2003).

    SE = s * sqrt(1/k + n_test/n_train), with k - 1 degrees of freedom. Overlap correlates the
    differences, so more splits cannot shrink the variance below ``test_to_train`` times that of a
    single split. ``spread`` replaces s, for differences that do not vary.

    >>> import numpy as np
    >>> test = corrected_t(np.array([2, 1, 3, 0, 2, -1, 4, 2, 1, 2]) / 100, test_to_train=0.4 / 0.6)
    >>> round(test.statistic, 4), round(test.p_value, 4), [round(end, 4) for end in test.interval()]
    (1.278, 0.2332, [-0.0123, 0.0443])
    """
    splits = len(differences)
    if splits < 2:
        raise ValueError(f"A t-test needs two values or more, and got {splits}.")
    s = standard_deviation(differences) if spread is None else spread
    standard_error = s * math.sqrt(1 / splits + test_to_train)
    return TTest(mean=float(differences.mean()), standard_error=standard_error, df=splits - 1)
