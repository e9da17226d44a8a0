"""A mean over rows that come in groups, where the group is the unit of evidence."""

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray


def per_group(values: FloatArray, groups: IntArray) -> FloatArray:
    """One value for each group, on which a t-test of the mean over all rows can be run.

    They are the pseudo-values of the jackknife that leaves out one of the G groups at a time,
    G * mean - (G - 1) * (mean without the group), shifted so that they average to the mean over rows. Where
    groups are of one size they are the groups' means. ``groups`` numbers two or more groups from 0.

    >>> per_group(np.array([1.0, 3.0, 5.0, 5.0, 0.0, 1.0]), np.array([0, 0, 1, 1, 2, 2])).round(9).tolist()
    [2.0, 5.0, 0.5]
    """
    sizes, mean = np.bincount(groups), values.mean()
    pull = (len(sizes) - 1) * np.bincount(groups, values - mean) / (len(values) - sizes)
    return np.asarray(mean + pull - pull.mean(), dtype=np.float64)
