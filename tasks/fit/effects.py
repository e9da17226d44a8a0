"""Keep the signal of a column that has too many levels or words to give each a column of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.fit.folds import Layout
from bakeoff.tasks.model.sample import Sample, Target

FOLDS = 10
MAX_CLASSES = 20


def effects(wide: Sequence[tuple[Any, Any]], others: Any, sample: Sample) -> tuple[FloatArray, FloatArray]:
    """What each wide column adds to a ridge regression's prediction, for the training and the test rows.

    ``wide`` holds each column's sparse training and test matrices, and ``others`` the other features of the
    training rows. A training row's effect is estimated without that row, its group, or rows as late as it.
    """
    outcomes = _outcomes(sample.target)
    features = sparse.hstack([*(train for train, _ in wide), sparse.csr_array(others)], format="csr")
    edges = np.cumsum([train.shape[1] for train, _ in wide])

    def estimate(rows: IntArray, matrices: Sequence[Any]) -> FloatArray:
        ridge = Ridge(solver="sparse_cg").fit(features[rows], outcomes[rows])
        weights = np.split(np.atleast_2d(ridge.coef_).T, edges)[:-1]
        return np.hstack([matrix @ own for matrix, own in zip(matrices, weights, strict=True)])

    on_test = estimate(np.arange(len(outcomes)), [test for _, test in wide])
    on_train = np.zeros((len(outcomes), on_test.shape[1]))
    layout = Layout.of(sample)
    for known, rows in layout.group_folds(FOLDS) if layout.times is None else layout.forward_folds(FOLDS):
        on_train[rows] = estimate(known, [train[rows] for train, _ in wide])
    scaler = StandardScaler().fit(on_train)
    return scaler.transform(on_train), scaler.transform(on_test)


def _outcomes(target: Target) -> FloatArray:
    """The numbers, or a column of 0 and 1 for each of the commonest classes. Two classes need only one."""
    if not target.classes:
        return np.asarray(target.values[:, None], dtype=np.float64)
    commonest = np.argsort(-target.class_counts(), kind="stable")
    kept = commonest[: 1 if len(commonest) == 2 else MAX_CLASSES]
    return np.asarray(target.values[:, None] == kept, dtype=np.float64)
