"""A floor under the corrected t-test's variance, from the losses of single rows. It is this project's own.

A row that hurts a learner both when it is tested on and when it is trained on cancels out of the spread
between splits, yet counts twice in the variance of their mean. The rows' losses show what the spread hides.
"""

import math

import numpy as np

from bakeoff.stats_core.arrays import FloatArray


def floor_error(
    differences: FloatArray, row_means: FloatArray, row_variance: float, test_to_train: float, bounded: bool
) -> float:
    """The standard error of the mean difference that the rows imply: sqrt(gain * var(h) / n + s^2 / k).

    h is each row's loss difference, averaged over the splits that tested it. ``row_variance`` is
    var(h) / n, and ``row_means`` is the mean H of h over each split's test rows. Where training on a row
    moves the score by c times its h, the slope of ``differences`` - H on H is -c * n_test / n_train, and the
    gain is (1 + c)^2. The c^2 comes of single rows that wreck a fit, which a ``bounded`` loss keeps small,
    so there the gain is 1 + 2c.

    >>> row_means = np.array([-1.0, 0.0, 1.0])
    >>> [round(floor_error(row_means / 2, row_means, 1.0, 0.5, bounded), 3) for bounded in (False, True)]
    [2.021, 1.756]
    """
    centred = row_means - row_means.mean()
    spread = float(centred @ centred)
    echo = -float(centred @ (differences - row_means)) / spread / test_to_train if spread else 0.0
    gain = max(1 + 2 * echo, 0.0) if bounded else (1 + echo) * (1 + echo)
    return math.sqrt(gain * row_variance + float(differences.var(ddof=1)) / len(differences))


def carrying_rows(centred: FloatArray) -> float:
    """How many rows carry the variance of values centred on 0: their number over their kurtosis.

    A variance that rests on a few outliers is known no better than one from a sample of that few.

    >>> carrying_rows(np.array([1.0, -1, 1, -1])), carrying_rows(np.array([5.0, -5, 0, 0]))
    (4.0, 2.0)
    """
    largest = float(np.abs(centred).max())
    if not 0 < largest < math.inf:
        return float(len(centred))
    squares = (centred / largest) ** 2
    return float(squares.sum() ** 2 / (squares @ squares))
