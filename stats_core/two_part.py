"""A test of a mean that must pass two t-tests: one on the rows, and one on the spread between fits."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.ttest import TTest, critical_value

FIT_WIDENING = 1.2
"""The noise of whole fits is skewed, and a plain t-test on it named a false winner in up to 7% of trials."""
HEAVY_KURTOSIS = 6.0
"""That of Laplace's distribution. Only tails that are heavier than this stretch the far end."""
FAR_STRETCH = 2.0
FEW_EFFECTS = 10


@dataclass(frozen=True)
class TwoPartTest(TTest):
    """A t-test whose interval is the wider of two, at each end. Its p-values agree with its interval.

    The first part has ``standard_error`` and ``df``, and holds all the variance. The second holds only the
    noise of the fits, which is known from few values: it keeps a few lucky fits from naming a winner.

    >>> test = TwoPartTest(mean=3.0, standard_error=1.0, fit_error=1.0, fit_df=2, fit_widening=1.0)
    >>> [round(end, 2) for end in test.interval()], round(test.p_value, 3)
    ([-1.3, 7.3], 0.095)
    """

    fit_error: float = 0.0
    """How far the mean would move with other splits and seeds, on the same rows."""
    fit_df: float = math.inf
    fit_widening: float = FIT_WIDENING
    stretch_down: float = 1.0
    """The factor on ``standard_error`` for the interval's lower end."""
    stretch_up: float = 1.0
    allowance: float = 0.0
    """The share of ``standard_error`` that allows for what few splits cannot show. More may remove it."""
    drift: float = 0.0
    """For learners with unequal numbers of splits: the gap between their means over all of their splits,
    minus ``mean``. The interval covers both gaps, so a winner always has the better mean."""

    @property
    def p_less(self) -> float:
        return max(part.p_less for part in self._parts(self.stretch_up, max(self.drift, 0.0)))

    @property
    def p_greater(self) -> float:
        return max(part.p_greater for part in self._parts(self.stretch_down, min(self.drift, 0.0)))

    @property
    def p_value(self) -> float:
        return min(1.0, 2 * (self.p_greater if self.mean > 0 else self.p_less)) if self.mean else 1.0

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        of_rows = critical_value(level, self.df) * self.standard_error
        of_fits = critical_value(level, self.fit_df) * self.fit_error * self.fit_widening
        down, up = max(of_rows * self.stretch_down, of_fits), max(of_rows * self.stretch_up, of_fits)
        return self.mean - down + min(self.drift, 0.0), self.mean + up + max(self.drift, 0.0)

    def wider_part(self, level: float = 0.95) -> TTest:
        """The plain t-test that is wider at this level, for formulas that take one standard error."""
        return max(self._parts(1.0), key=lambda part: critical_value(level, part.df) * part.standard_error)

    def with_more_splits(self, factor: float) -> "TwoPartTest":
        """The test that ``factor`` times as many splits could give, if the mean stayed as it is."""
        fit_error = self.fit_error / math.sqrt(factor)
        share_removed = (
            (self.fit_error / self.standard_error) ** 2 * (1 - 1 / factor) if self.fit_error else 0
        )
        error = self.standard_error * math.sqrt(max(1 - share_removed, 0.0))
        error *= 1 - self.allowance * (1 - 1 / factor)
        return replace(
            self, standard_error=error, fit_error=fit_error, fit_df=self.fit_df * factor, drift=0.0
        )

    def _parts(self, stretch: float, shift: float = 0.0) -> list[TTest]:
        parts = [TTest(self.mean + shift, self.standard_error * stretch, self.df)]
        if self.fit_error:
            parts.append(TTest(self.mean + shift, self.fit_error * self.fit_widening, self.fit_df))
        return parts


def as_two_part(test: TTest) -> TwoPartTest:
    """The same test, with no second part if it had none.

    >>> as_two_part(TTest(3.0, 1.0)).interval() == TTest(3.0, 1.0).interval()
    True
    """
    return test if isinstance(test, TwoPartTest) else TwoPartTest(test.mean, test.standard_error, test.df)


def allow_for_tails(
    test: TwoPartTest, effects: FloatArray, bounded: bool, df_per_effect: float = 1
) -> TwoPartTest:
    """Widen a test whose variance rests on a few of the independent ``effects`` u, which are centred on 0.

    With k = sum(u^4) / sum(u^2)^2, about 1 / k of the n effects carry the variance, so the degrees of
    freedom are at most 1 + df_per_effect / k. The end toward the longer tail is stretched by
    |sum(u^3)| / sum(u^2)^1.5.

    A sample that lacks the largest losses understates a gap, so unless the loss is ``bounded`` the end away
    from 0 is also stretched by 2 sqrt(k - 6 / n). That last stretch never changes who wins.

    >>> test = allow_for_tails(TwoPartTest(1.0, 1.0), np.array([3.0, -1, -1, -1]), bounded=True)
    >>> round(test.df, 2), test.stretch_down, round(test.stretch_up, 2)
    (2.71, 1.0, 1.58)
    """
    largest = float(np.abs(effects).max())
    if not largest:
        return test
    scaled = effects / largest
    squares = scaled * scaled
    total = float(squares.sum())
    skew, concentration = float(squares @ scaled) / total**1.5, float(squares @ squares) / total**2
    far = 0.0 if bounded else FAR_STRETCH * math.sqrt(max(concentration - HEAVY_KURTOSIS / len(effects), 0))
    return replace(
        test,
        df=min(test.df, 1 + df_per_effect / concentration),
        stretch_down=1 + max(-skew, 0) + far * (test.mean < 0),
        stretch_up=1 + max(skew, 0) + far * (test.mean > 0),
    )


def allow_for_few_rows(test: TTest, effects: FloatArray) -> TTest:
    """Lower the degrees of freedom where a handful of the ``effects`` carry a score, as with a maximum.

    >>> allow_for_few_rows(TTest(1.0, 1.0, df=99), np.array([5.0, 0, 0, 0])).df
    2.0
    """
    df = allow_for_tails(as_two_part(test), effects, bounded=True).df
    return replace(test, df=df) if df < FEW_EFFECTS else test
