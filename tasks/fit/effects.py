"""Keep the signal of a column that has too many levels or words to give each a column of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.folds import Layout
from bakeoff.tasks.model.sample import Sample, Target

FOLDS = 10
MAX_CLASSES = 20


def effects(wide: Sequence[Any], others: Any, sample: Sample) -> tuple[FloatArray, list[FloatArray]]:
    """What each wide column adds to a ridge regression's prediction, for each row; and its coefficients.

    ``wide`` holds each column's sparse matrix, and ``others`` the other features of the same
    training rows. A training row's effect is estimated without that row, its group, or rows as late as it.
    """
    outcomes = _outcomes(sample.target)
    features = sparse.hstack([*wide, sparse.csr_array(others)], format="csr")
    edges = np.cumsum([matrix.shape[1] for matrix in wide])

    def coefficients(rows: IntArray) -> list[FloatArray]:
        ridge = Ridge(solver="sparse_cg").fit(features[rows], outcomes[rows])
        return np.split(np.atleast_2d(ridge.coef_).T, edges)[:-1]

    on_train = np.zeros((len(outcomes), len(wide) * outcomes.shape[1]))
    layout = Layout.of(sample)
    for known, rows in layout.group_folds(FOLDS) if layout.times is None else layout.forward_folds(FOLDS):
        pairs = zip(wide, coefficients(known), strict=True)
        on_train[rows] = np.hstack([matrix[rows] @ own for matrix, own in pairs])
    return on_train, coefficients(np.arange(len(outcomes)))


def _outcomes(target: Target) -> FloatArray:
    """The numbers, or a column of 0 and 1 for each of the commonest classes. Two classes need only one."""
    if not target.classes:
        return np.asarray(target.values[:, None], dtype=np.float64)
    commonest = np.argsort(-target.class_counts(), kind="stable")
    kept = commonest[: 1 if len(commonest) == 2 else MAX_CLASSES]
    return np.asarray(target.values[:, None] == kept, dtype=np.float64)
