"""Learners that fit every split of a trial at once, which makes a thousand trials cheap.

Each takes features, a numeric target and a splits-by-rows mask of the training rows, and gives its output
for every split and row. Only the outputs for rows outside the training rows mean anything.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from bakeoff.stats_core.arrays import FloatArray, IntArray

Mask = NDArray[np.bool_]
Learner = Callable[[FloatArray, FloatArray, Mask], FloatArray]

RIDGE = 1e-6
NEIGHBOURS = 8
TREE_DEPTH = 5
TREE_BINS = 16


def dummy(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
    return np.repeat((trained @ target / trained.sum(axis=1))[:, None], len(target), axis=1)


def linear(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
    """Least squares."""
    design = np.column_stack([np.ones(len(target)), features])
    width, weights = design.shape[1], trained.astype(float)
    squares = (design[:, :, None] * design[:, None, :]).reshape(len(target), -1)
    gram = (weights @ squares).reshape(-1, width, width) + RIDGE * np.eye(width)
    slopes = np.linalg.solve(gram, (weights @ (design * target[:, None]))[:, :, None])[:, :, 0]
    return np.asarray(slopes @ design.T)


def nearest(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
    """1-NN. Each row's neighbours are found once; a split searches anew only where it trains on none."""
    outputs, found = np.zeros(trained.shape), trained.copy()
    for column in _neighbours(features.tobytes(), features.shape) if len(trained) > 1 else ():
        first = trained[:, column] & ~found
        outputs += first * target[column]
        found |= first
    for split in np.flatnonzero(~found.all(axis=1)):
        left, mask = ~found[split], trained[split]
        outputs[split, left] = target[mask][
            cdist(features[left], features[mask], "sqeuclidean").argmin(axis=1)
        ]
    return outputs


@functools.lru_cache(maxsize=8)
def _neighbours(content: bytes, shape: tuple[int, ...]) -> IntArray:
    """Each row's nearest other row, then its second nearest, and so on. A trial's schemes share them."""
    features = np.frombuffer(content).reshape(shape)
    return np.asarray(KDTree(features).query(features, k=NEIGHBOURS + 1)[1])[:, 1:].T


def tree(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
    """A greedy least-squares tree on binned features, grown level by level with no pruning."""
    (splits, rows), width = trained.shape, features.shape[1]
    bins = features.argsort(axis=0).argsort(axis=0) * TREE_BINS // rows
    split_of, row_of = np.nonzero(trained)
    cells = bins[row_of] * width + np.arange(width)
    values = np.repeat(target[row_of], width)
    node = np.repeat(np.arange(splits)[:, None], rows, axis=1)
    for depth in range(TREE_DEPTH):
        nodes = splits * 2**depth
        at = (cells * nodes + node[split_of, row_of][:, None]).ravel()
        feature, cut = _best_cuts(at, values, (TREE_BINS, width, nodes))
        node = 2 * node + (bins[np.arange(rows), feature[node]] > cut[node])
    leaves, size = node[split_of, row_of], splits * 2**TREE_DEPTH
    return (np.bincount(leaves, target[row_of], size) / np.maximum(np.bincount(leaves, None, size), 1))[node]


def _best_cuts(at: IntArray, values: FloatArray, shape: tuple[int, int, int]) -> tuple[IntArray, IntArray]:
    counts = np.bincount(at, None, np.prod(shape)).reshape(shape).astype(np.float32)
    sums = np.bincount(at, values, np.prod(shape)).reshape(shape).astype(np.float32)
    for step in range(1, TREE_BINS):
        counts[step] += counts[step - 1]
        sums[step] += sums[step - 1]
    balance = counts * (counts[-1] - counts)
    gains = (sums * counts[-1] - sums[-1] * counts) ** 2 * (balance > 0) / np.maximum(balance, 1)
    gains = gains.reshape(-1, shape[2])
    cut, feature = np.divmod(gains.argmax(axis=0), shape[1])
    return feature, np.where(gains.max(axis=0) > 0, cut, TREE_BINS)
