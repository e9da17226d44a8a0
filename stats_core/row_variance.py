"""The test of a mean score for all schemes that reuse rows. Its variance comes from the rows, or groups.

This is the project's own method. Its constants were chosen by simulation: see docs/calibration.md.
"""

import math
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.row_summary import RowSummary, SplitLayout, block_kurtosis
from bakeoff.stats_core.two_part import TwoPartTest, allow_for_tails

PRIOR_EFFECT, PRIOR_EFFECT_SD = 2.0, 1.0
"""A pessimistic prior for c. Learners that select features have a c of about 1.3, and measure it badly."""
EFFECT_BOUND = 0.5
"""The test uses the posterior mean of c plus this many posterior standard deviations."""
EFFECT_PER_LOG_FOLDS = 0.45
"""Where rows are tested once, c is this times ln(folds). With more folds the training sets are more alike,
so a choice that is made by chance repeats in more of them."""
MIN_UNBOUNDED_EFFECT = 0.9
"""For an unbounded loss, c is at least this over the repeats: few repeats cannot show what outliers do."""
UNBOUNDED_FACTOR = 1.4
"""On the measured c, for an unbounded loss. Outliers act more than the slope shows."""
OUTLIER_EFFECT = 0.35
"""Added to c where the rows' effects have heavy tails."""
LIGHT_KURTOSIS, OUTLIER_KURTOSIS = 10, 30
"""Differences of squared normal errors have a kurtosis of about 9."""
MAX_PAIR_SHARE = 0.4
"""Of the rows' noise in one split. For least squares, pairs of rows add half the training share of it."""
FEW_UNITS = 2.0
"""With G units, the variance from the rows is multiplied by 1 + FEW_UNITS / G."""
DF_PER_EFFECT = 2.0
"""As in Satterthwaite's approximation."""
MIN_SPLITS_FOR_SLOPE = 4


@dataclass(frozen=True)
class _SplitSpread:
    """What the spread between splits shows. The variances are those of the mean over all splits."""

    training_effect: float
    """An upper bound on c: training on a row moves the score by c times as much as testing on it does."""
    least_effect: float
    """The least c that more splits could plausibly show."""
    row_noise: float
    """The part of the rows' variance that is known to average out with more splits."""
    fits: float
    fit_df: float
    fit_noise: float
    """The noise of whole fits, as far as the rows do not show it."""
    of_pairs: float = 0.0
    """The variance from pairs of rows, one trained on and one tested. No single row shows it."""


def row_test(summary: RowSummary, *, bounded: bool = False, step: float = 0.0) -> TwoPartTest:
    """Test the mean score of one learner, or the mean difference of a pair (``a.minus(b)``).

    V = sum(u^2 / (1 - share)) over the blocks' effects u is the variance that the test rows alone give.
    Of this, N averages out with more splits. A row also acts when it is trained on, by c times as much. So

        SE^2 = (1 + c)^2 (1 + 2 / G) (V - N) + max(N, F)

    where G is the effective number of blocks, and F the variance from the noise of fits. For c it takes an
    upper bound, which is close to c where the learners are steady. Where rows are tested only once, c is
    assumed, N is 0, and only the part of F beyond V is added. SE^2 is at least the variance from pairs of
    rows. That is all there is where a column's fitted weight happens to be near 0, so that V is too.

    ``bounded`` says that the metric is on [0, 1]; otherwise c is raised to allow for outliers.
    ``step`` is how far one row can move a score that counts labels, 1 / rows for the error. It is a floor:
    learners that never disagree here still may on other rows.

    >>> from bakeoff.stats_core.row_summary import split_layout, summarise
    >>> gaps = np.tile([0.0, 1.0, 0.0, -1.0, 1.0], 60)
    >>> layout = split_layout([np.arange(fold, 300, 3) for fold in range(3)], rows=300)
    >>> test = row_test(summarise(layout, (gaps[rows] for rows in layout.tests)), bounded=True)
    >>> round(test.mean, 3), round(test.standard_error, 3)
    (0.2, 0.065)
    """
    layout, shares = summary.layout, summary.layout.shares
    # A block pulls the mean toward itself by its share, which hides that much of its variance.
    effects = summary.effects / np.sqrt(np.where(shares < 1, 1 - shares, 1))
    # Work in units of the largest value, so that the squares of a diverged learner's losses cannot overflow.
    scale = max(float(np.abs(effects).max()), float(np.ptp(summary.scores)), step) or 1.0
    of_rows = max(float(np.square(effects / scale).sum()), (step / scale) ** 2)
    spread = _split_spread(summary, scale, of_rows, 1.0 if bounded else UNBOUNDED_FACTOR)
    effect, least_effect = spread.training_effect, spread.least_effect
    if not bounded:
        for_outliers = _outlier_effect(effects, layout)
        effect = max(effect, MIN_UNBOUNDED_EFFECT / layout.repeats) + for_outliers
        least_effect += for_outliers
    units = 1 / float(shares @ shares)
    steady = (1 + FEW_UNITS / units) * (of_rows - spread.row_noise)
    noise = spread.row_noise + spread.fit_noise
    variance, least_variance = (
        max((1 + c) ** 2 * steady + noise, spread.of_pairs) for c in (effect, least_effect)
    )
    test = TwoPartTest(
        mean=float(summary.scores.mean()),
        standard_error=scale * math.sqrt(variance),
        df=max(units - 1, 1.0),
        fit_error=scale * math.sqrt(spread.fits),
        fit_df=spread.fit_df,
        allowance=max(1 - math.sqrt(least_variance / variance), 0.0) if variance else 0.0,
    )
    return allow_for_tails(test, effects, bounded, DF_PER_EFFECT)


def _outlier_effect(effects: FloatArray, layout: SplitLayout) -> float:
    kurtosis = block_kurtosis(effects)
    if layout.merged > 1:
        # Merging m units into a block divides the excess over 3 by m. Take an upper bound on that excess.
        kurtosis = 3 + (max(kurtosis - 3, 0) + 2 * math.sqrt(24 / len(effects))) * layout.merged
    return float(np.interp(kurtosis, (LIGHT_KURTOSIS, OUTLIER_KURTOSIS), (0, OUTLIER_EFFECT)))


def _split_spread(summary: RowSummary, scale: float, of_rows: float, factor: float) -> _SplitSpread:
    """Regress each split's (score - expected) on its expected score. The slope is -c n_test / n_train."""
    layout, splits = summary.layout, len(summary.scores)
    if layout.repeats < 2 or splits < MIN_SPLITS_FOR_SLOPE:
        fits = float((summary.scores / scale).var(ddof=1)) / splits
        effect = min(EFFECT_PER_LOG_FOLDS * math.log(1 + 1 / layout.test_to_train), PRIOR_EFFECT)
        return _SplitSpread(effect, 0.0, 0.0, fits, splits - 1, max(fits - of_rows, 0.0))
    expected = (summary.expected - summary.expected.mean()) / scale
    rest = (summary.scores - summary.scores.mean()) / scale - expected
    squares = float(expected @ expected)
    # The noise of whole fits makes the slope positive, and must not be explained away by it.
    slope = min(float(rest @ expected) / squares, 0.0) if squares else 0.0
    # A split's own losses are part of h. That hides their noise by this factor, and a whole fit's twice.
    hidden = layout.repeats / (layout.repeats - 1)
    left = hidden * float(np.square(rest - slope * expected).sum()) / (splits - 2)

    # The measured c has the variance left / (test_to_train^2 squares).
    data_weight = (PRIOR_EFFECT_SD * layout.test_to_train) ** 2 * squares
    trust = data_weight / (data_weight + left) if left else 1.0
    measured, deviation = -factor * slope / layout.test_to_train, PRIOR_EFFECT_SD * math.sqrt(1 - trust)
    effect = trust * measured + (1 - trust) * PRIOR_EFFECT + EFFECT_BOUND * deviation

    noise = hidden * float(np.square(summary.residuals / scale).sum()) / splits
    fits = (left + (hidden - 1) * max(left - noise, 0.0)) / splits
    row_noise, least_effect = min(noise / splits, of_rows), max(trust * measured - deviation, 0.0)
    fit_noise, of_pairs = max(fits - row_noise, 0.0), min(max(left - noise, 0.0), MAX_PAIR_SHARE * noise)
    return _SplitSpread(effect, least_effect, row_noise, fits, splits - 2, fit_noise, of_pairs)
