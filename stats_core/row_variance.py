"""The test of a mean score for all schemes that reuse rows. Its variance comes from the rows, or groups.

This is the project's own method. Its constants were chosen by simulation on real populations.
"""

import math
from dataclasses import dataclass

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.row_summary import RowSummary, SplitLayout, block_kurtosis
from bakeoff.stats_core.two_part import TwoPartTest, allow_for_tails

PRIOR_TRAINING_EFFECT_SD = 0.2
UNMEASURED_TRAINING_EFFECT = 0.4
"""c where rows are tested only once, so that it cannot be measured."""
FEW_UNITS = 2.0
"""With G units, the variance from the rows is multiplied by 1 + FEW_UNITS / G."""
USUAL_SPREAD = 1.5
"""Splits commonly vary this many times as much as their rows' noise explains, with no harm to the test."""
UNSEEN_EFFECT, MIN_UNSEEN_EFFECT, MAX_UNSEEN_EFFECT = 1.4, 0.45, 1.0
LIGHT_KURTOSIS, OUTLIER_KURTOSIS = 10, 30
"""Differences of squared normal errors have a kurtosis of about 9."""
DF_PER_EFFECT = 2.0
"""As in Satterthwaite's approximation."""
MIN_SPLITS_FOR_SLOPE = 4


@dataclass(frozen=True)
class _Constants:
    prior_effect: float
    """The prior mean of c."""
    effect_factor: float
    """On the measured c. Outliers act more than the slope shows."""
    steady_spread: float
    """In place of ``USUAL_SPREAD``, for learners so steady that c is measured well."""
    excess_weight: float
    max_excess: float
    """In the rows' variances. A spread beyond it is the noise of whole fits, which averages out."""


_BOUNDED = _Constants(
    prior_effect=0.5,
    effect_factor=1.0,
    steady_spread=1.5,
    excess_weight=0.5,
    max_excess=2.0,
)
_UNBOUNDED = _Constants(
    prior_effect=0.3,
    effect_factor=1.5,
    steady_spread=2.0,
    excess_weight=4.0,
    max_excess=8.0,
)


@dataclass(frozen=True)
class _SplitSpread:
    """What the spread between splits shows. The variances are those of the mean over all splits."""

    training_effect: float
    """c: training on a row moves the score by c times as much as testing on it does."""
    row_noise: float
    """The part of the rows' variance that is known to average out with more splits."""
    fits: float
    fit_df: float
    fit_noise: float
    """The noise of whole fits, as far as the rows do not show it."""
    excess: float = 0.0
    """Effects of training rows beyond c."""


def row_test(summary: RowSummary, *, bounded: bool = False, step: float = 0.0) -> TwoPartTest:
    """Test the mean score of one learner, or the mean difference of a pair (``a.minus(b)``).

    V = sum(u^2 / (1 - share)) over the blocks' effects u is the variance that the test rows alone give.
    Of this, N averages out with more splits. A row also acts when it is trained on, by c times as much. So

        SE^2 = (1 + c)^2 (1 + 2 / G) (V - N) + max(N, F) + X

    where G is the effective number of blocks, F the variance from the noise of fits, and X the excess effect
    of training rows. Where rows are tested only once, c is assumed, N and X are 0, and only the part of F
    beyond V is added.

    ``bounded`` says that the metric is on [0, 1]; otherwise c and X are raised to allow for outliers.
    ``step`` is how far one row can move a score that counts labels, 1 / rows for the error. It is a floor:
    learners that never disagree here still may on other rows.

    >>> from bakeoff.stats_core.row_summary import split_layout, summarise
    >>> gaps = np.tile([0.0, 1.0, 0.0, -1.0, 1.0], 60)
    >>> layout = split_layout([np.arange(fold, 300, 3) for fold in range(3)], rows=300)
    >>> test = row_test(summarise(layout, (gaps[rows] for rows in layout.tests)), bounded=True)
    >>> round(test.mean, 3), round(test.standard_error, 3)
    (0.2, 0.061)
    """
    shares = summary.layout.shares
    # A block pulls the mean toward itself by its share, which hides that much of its variance.
    effects = summary.effects / np.sqrt(np.where(shares < 1, 1 - shares, 1))
    # Work in units of the largest value, so that the squares of a diverged learner's losses cannot overflow.
    scale = max(float(np.abs(effects).max()), float(np.ptp(summary.scores)), step) or 1.0
    of_rows = max(float(np.square(effects / scale).sum()), (step / scale) ** 2)
    constants = _BOUNDED if bounded else _UNBOUNDED
    spread = _split_spread(summary, scale, of_rows, constants)
    units = 1 / float(shares @ shares)
    unseen = 0.0 if bounded else _unseen_effect(effects, summary.layout)
    steady = (1 + FEW_UNITS / units) * (of_rows - spread.row_noise)
    noise = spread.row_noise + spread.fit_noise
    lasting = (1 + spread.training_effect) ** 2 * steady + noise
    variance = (1 + spread.training_effect + unseen) ** 2 * steady + noise + spread.excess
    test = TwoPartTest(
        mean=float(summary.scores.mean()),
        standard_error=scale * math.sqrt(variance),
        df=max(units - 1, 1.0),
        fit_error=scale * math.sqrt(spread.fits),
        fit_df=spread.fit_df,
        allowance=1 - math.sqrt(lasting / variance) if variance else 0.0,
    )
    return allow_for_tails(test, effects, bounded, DF_PER_EFFECT)


def _unseen_effect(effects: FloatArray, layout: SplitLayout) -> float:
    """What is added to c for an unbounded loss, since few repeats cannot measure what outliers do.

    It falls with the repeats, and is smaller where the effects show no outliers.
    """
    full, kurtosis = min(UNSEEN_EFFECT / layout.repeats, MAX_UNSEEN_EFFECT), block_kurtosis(effects)
    if layout.merged > 1:
        # Merging m units into a block divides the excess over 3 by m. Take an upper bound on that excess.
        kurtosis = 3 + (max(kurtosis - 3, 0) + 2 * math.sqrt(24 / len(effects))) * layout.merged
    share = float(np.interp(kurtosis, (LIGHT_KURTOSIS, OUTLIER_KURTOSIS), (0, 1)))
    return max(share * full, min(full, MIN_UNSEEN_EFFECT / math.sqrt(layout.repeats)))


def _split_spread(summary: RowSummary, scale: float, of_rows: float, constants: _Constants) -> _SplitSpread:
    """Regress each split's (score - expected) on its expected score. The slope is -c n_test / n_train."""
    layout, splits = summary.layout, len(summary.scores)
    if layout.repeats < 2 or splits < MIN_SPLITS_FOR_SLOPE:
        fits = float((summary.scores / scale).var(ddof=1)) / splits
        return _SplitSpread(UNMEASURED_TRAINING_EFFECT, 0.0, fits, splits - 1, max(fits - of_rows, 0.0))
    expected = (summary.expected - summary.expected.mean()) / scale
    rest = (summary.scores - summary.scores.mean()) / scale - expected
    squares = float(expected @ expected)
    # The noise of whole fits makes the slope positive, and must not be explained away by it.
    slope = min(float(rest @ expected) / squares, 0.0) if squares else 0.0
    left = float(np.square(rest - slope * expected).sum()) / (splits - 2)

    prior_weight, data_weight = left, (PRIOR_TRAINING_EFFECT_SD * layout.test_to_train) ** 2 * squares
    trust = data_weight / (data_weight + prior_weight) if data_weight else 0.0
    measured = -slope / layout.test_to_train * constants.effect_factor
    effect = trust * measured + (1 - trust) * constants.prior_effect

    # A split's own losses are part of h. That hides their noise by this factor, and a whole fit's twice.
    hidden = layout.repeats / (layout.repeats - 1)
    left *= hidden
    noise = hidden * float(np.square(summary.residuals / scale).sum()) / splits
    fits = (left + (hidden - 1) * max(left - noise, 0.0)) / splits
    usual = trust * constants.steady_spread + (1 - trust) * USUAL_SPREAD
    excess = min(constants.excess_weight * max(left - usual * noise, 0.0), constants.max_excess * of_rows)
    row_noise = min(noise / splits, of_rows)
    return _SplitSpread(effect, row_noise, fits, splits - 2, max(fits - row_noise, 0.0), excess)
