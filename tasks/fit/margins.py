"""Turn the output of ``decision_function`` into one column for each class."""

from itertools import combinations

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray

MIN_AGREEMENT = 0.9


def pairwise_sign(scores: FloatArray, predicted: IntArray, classes: int) -> int:
    """1 or -1 if the scores are for pairs of classes and that sign favours a pair's first class; else 0.

    Three classes make three pairs, so the shape does not tell. The learner's own predictions do.
    """
    as_they_are = np.mean(scores.argmax(axis=1) == predicted) if scores.shape[1] == classes else 0
    agreement = {
        sign: np.mean(from_pairs(sign * scores, classes).argmax(axis=1) == predicted) for sign in (1, -1)
    }
    best = max(agreement, key=lambda sign: agreement[sign])
    return best if agreement[best] > as_they_are and agreement[best] >= MIN_AGREEMENT else 0


def from_pairs(scores: FloatArray, classes: int) -> FloatArray:
    """Each class's votes, with ties broken by its summed scores, as in ``SVC``'s one-vs-rest shape."""
    votes, sums = np.zeros((2, len(scores), classes))
    for column, (first, second) in zip(scores.T, combinations(range(classes), 2), strict=True):
        votes[:, first] += column >= 0
        votes[:, second] += column < 0
        sums[:, first] += column
        sums[:, second] -= column
    return np.asarray(votes + sums / (3 * (np.abs(sums) + 1)))
