"""Learners that fit every split of a trial in one call, so that a thousand trials are cheap.

Each takes features, a numeric target and a splits-by-rows mask of the training rows. It returns its output
for every split and row. Only the outputs for rows outside the training rows mean anything. For a class
the target is 0 or 1. The loops are compiled by Numba.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.spatial import KDTree

from bakeoff.stats_core.arrays import FloatArray, IntArray

Mask = NDArray[np.bool_]
Algorithm = Callable[[FloatArray, FloatArray, Mask], FloatArray]

BINS = 24
SPARE_NEIGHBOURS = 8


def algorithms(rng: np.random.Generator) -> dict[str, Algorithm]:
    return {
        "linear": partial(ridge, penalty=1e-6),
        "ridge": ridge,
        "stronger ridge": partial(ridge, penalty=5.0),
        "unsteady": partial(unsteady, rng=rng),
        "1-NN": partial(neighbours, count=1),
        "5-NN": neighbours,
        "tree": tree,
        "small tree": partial(tree, depth=5),
        "forest": partial(forest, rng=rng),
        "boosting": boosting,
        "deeper boosting": partial(boosting, depth=3),
        "best column": partial(selection, kept=1),
        "best 5 columns": partial(selection, kept=5),
        "best 20 columns": partial(selection, kept=20),
        "dummy": dummy,
    }


def ridge(features: FloatArray, target: FloatArray, trained: Mask, penalty: float = 1.0) -> FloatArray:
    """Least squares with a penalty on the slopes."""
    design = np.column_stack([np.ones(len(target)), features])
    width, weights = design.shape[1], trained.astype(float)
    products = (design[:, :, None] * design[:, None, :]).reshape(len(target), -1)
    gram = (weights @ products).reshape(-1, width, width) + np.diag([0.0] + [penalty] * (width - 1))
    slopes = np.linalg.solve(gram, (weights @ (design * target[:, None]))[:, :, None])[:, :, 0]
    return np.asarray(slopes @ design.T)


def selection(features: FloatArray, target: FloatArray, trained: Mask, kept: int) -> FloatArray:
    """Ridge on the columns that covary most with the target in the training rows."""
    covariances = (trained * (target - dummy(features, target, trained))) @ features
    chosen = np.argpartition(-np.abs(covariances), kept - 1, axis=1)[:, :kept]
    design = np.concatenate([np.ones((len(trained), 1, len(target))), features.T[chosen]], axis=1)
    seen = design * trained[:, None, :]
    gram = seen @ design.transpose(0, 2, 1) + np.diag([0.0] + [1.0] * kept)
    return np.asarray(np.einsum("sc,scr->sr", np.linalg.solve(gram, seen @ target[:, None])[:, :, 0], design))


def dummy(features: FloatArray, target: FloatArray, trained: Mask) -> FloatArray:
    """The mean target of the training rows."""
    return np.broadcast_to((trained @ target / trained.sum(axis=1))[:, None], trained.shape)


def unsteady(
    features: FloatArray, target: FloatArray, trained: Mask, rng: np.random.Generator, spread: float = 0.4
) -> FloatArray:
    """Ridge with a random offset in each fit. Whole fits go well or badly, as a neural network's do."""
    offsets = rng.normal(scale=spread * target.std(), size=(len(trained), 1))
    return ridge(features, target, trained) + offsets


def neighbours(features: FloatArray, target: FloatArray, trained: Mask, count: int = 5) -> FloatArray:
    """The mean target of the ``count`` nearest training rows. All splits share one search."""
    nearest = KDTree(features).query(features, k=min(3 * count + SPARE_NEIGHBOURS, len(target)))[1]
    return np.asarray(_mean_of_nearest(features, np.asarray(nearest), target, trained, count))


def tree(features: FloatArray, target: FloatArray, trained: Mask, depth: int = 20) -> FloatArray:
    """One least-squares tree, not pruned."""
    return np.asarray(_forest(_binned(features), target, trained, 1, depth, 1, features.shape[1], False, 0))


def forest(
    features: FloatArray, target: FloatArray, trained: Mask, rng: np.random.Generator, trees: int = 10
) -> FloatArray:
    """A random forest: each tree gets Poisson bootstrap weights, and tries three columns at a node."""
    tried, seed = min(3, features.shape[1]), int(rng.integers(2**31))
    return np.asarray(_forest(_binned(features), target, trained, trees, 12, 3, tried, True, seed))


def boosting(
    features: FloatArray, target: FloatArray, trained: Mask, depth: int = 2, trees: int = 10
) -> FloatArray:
    """Gradient boosting of the squared error, at a learning rate of 0.3."""
    return np.asarray(_boosting(_binned(features), target, trained, trees, depth, 0.3))


def _binned(features: FloatArray) -> NDArray[np.uint8]:
    """Columns by rows: the quantile bin of each value."""
    ranks = [np.searchsorted(np.sort(column), column) for column in features.T]
    return np.asarray(np.array(ranks) * BINS // len(features), dtype=np.uint8)


@njit(cache=True)
def _mean_of_nearest(
    features: FloatArray, nearest: IntArray, target: FloatArray, trained: Mask, count: int
) -> FloatArray:
    outputs = np.zeros(trained.shape)
    for split in range(len(trained)):
        known = np.flatnonzero(trained[split])
        for row in np.flatnonzero(~trained[split]):
            total, found = 0.0, 0
            for other in nearest[row]:
                if trained[split, other]:
                    total, found = total + target[other], found + 1
                    if found == count:
                        break
            if found < count:
                distances = np.square(features[known] - features[row]).sum(axis=1)
                total = target[known[np.argsort(distances)[:count]]].sum()
            outputs[split, row] = total / count
    return outputs


@njit(cache=True)
def _forest(
    bins: NDArray[np.uint8],
    target: FloatArray,
    trained: Mask,
    trees: int,
    depth: int,
    min_leaf: int,
    tried: int,
    bootstrap: bool,
    seed: int,
) -> FloatArray:
    np.random.seed(seed)  # noqa: NPY002 (Numba keeps its own generator)
    outputs = np.zeros(trained.shape)
    for split in range(len(trained)):
        for _ in range(trees):
            weights = trained[split].astype(np.float64)
            if bootstrap:
                weights *= np.random.poisson(1.0, len(target))  # noqa: NPY002
            outputs[split] += _fit_tree(bins, target, weights, depth, min_leaf, tried) / trees
    return outputs


@njit(cache=True)
def _boosting(
    bins: NDArray[np.uint8], target: FloatArray, trained: Mask, trees: int, depth: int, rate: float
) -> FloatArray:
    outputs = np.zeros(trained.shape)
    for split in range(len(trained)):
        weights = trained[split].astype(np.float64)
        outputs[split] = target[trained[split]].mean()
        for _ in range(trees):
            outputs[split] += rate * _fit_tree(bins, target - outputs[split], weights, depth, 8, len(bins))
    return outputs


@njit(cache=True, fastmath=True)
def _fit_tree(
    bins: NDArray[np.uint8], target: FloatArray, weights: FloatArray, depth: int, min_leaf: int, tried: int
) -> FloatArray:
    """A tree's prediction for every row. A node is a slice of ``rows``, and is split in place."""
    rows, columns, outputs = np.arange(len(target)), np.arange(len(bins)), np.empty(len(target))
    sizes, sums, weighted = np.zeros(BINS), np.zeros(BINS), weights * target
    nodes = [(0, len(rows), 0)]
    while nodes:
        start, end, level = nodes.pop()
        size = total = 0.0
        for at in range(start, end):
            size, total = size + weights[rows[at]], total + weighted[rows[at]]
        best_gain, best_column, best_cut = 1e-12, -1, 0
        for turn in range(tried if level < depth and size >= 2 * min_leaf else 0):
            if tried < len(bins):
                pick = np.random.randint(turn, len(bins))  # noqa: NPY002
                columns[turn], columns[pick] = columns[pick], columns[turn]
            column = columns[turn]
            for at in range(start, end):
                row = rows[at]
                sizes[bins[column, row]] += weights[row]
                sums[bins[column, row]] += weighted[row]
            left_size = left_sum = 0.0
            for cut in range(BINS):
                if sizes[cut]:
                    left_size, left_sum = left_size + sizes[cut], left_sum + sums[cut]
                    sizes[cut] = sums[cut] = 0.0
                    if min_leaf <= left_size <= size - min_leaf:
                        gain = (left_sum * size - total * left_size) ** 2 / (left_size * (size - left_size))
                        if gain > best_gain:
                            best_gain, best_column, best_cut = gain, column, cut
        middle = start
        for at in range(start, end):
            if best_column < 0:
                outputs[rows[at]] = total / size
            elif bins[best_column, rows[at]] <= best_cut:
                rows[at], rows[middle] = rows[middle], rows[at]
                middle += 1
        if best_column >= 0:
            nodes.append((start, middle, level + 1))
            nodes.append((middle, end, level + 1))
    return outputs
