"""A floor under the corrected t-test's variance, from the losses of single rows."""

import math

from bakeoff.stats_core.arrays import FloatArray


def floor_error(
    differences: FloatArray, row_means: FloatArray, row_variance: float, test_to_train: float
) -> float:
    """The standard error of the mean difference that the rows imply."""
    centred = row_means - row_means.mean()
    spread = float(centred @ centred)
    slope = float(centred @ (differences - row_means)) / spread if spread else 0.0
    gain = 1 - slope / test_to_train
    return math.sqrt(gain**2 * row_variance + float(differences.var(ddof=1)) / len(differences))
