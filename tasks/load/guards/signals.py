"""The target and the features as plain numbers, for the guards to measure."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.rows import Target

MAX_COLUMNS = 200
MAX_LEVELS = 20
MAX_CLASSES = 10


def sampled_rows(rows: int, limit: int) -> IntArray:
    """Up to ``limit`` positions, in random order and the same in every run."""
    return np.random.default_rng(0).choice(rows, min(rows, limit), replace=False)


def target_signals(target: Target) -> FloatArray:
    """Rows by signals, with mean 0 and variances that add up to 1: ranks, or a mark for each common class."""
    if target.classes:
        commonest = np.argsort(-target.class_counts(), kind="stable")[:MAX_CLASSES]
        signals = (target.values[:, None] == commonest[: len(target.classes) - 1]).astype(np.float64)
    else:
        signals = pd.Series(target.values).rank().to_numpy()[:, None]
    centred: FloatArray = (signals - signals.mean(axis=0)) / max(np.sqrt(signals.var(axis=0).sum()), 1e-12)
    return centred


def encoded(features: Any, rows: IntArray) -> FloatArray:
    """Some rows as centred numbers. Each column of the table that varies has a variance of 1."""
    if not isinstance(features, pd.DataFrame):
        matrix = features[rows]
        fullest = np.argsort(-matrix.getnnz(axis=0), kind="stable")[:MAX_COLUMNS]
        features, rows = pd.DataFrame(matrix[:, fullest].toarray()), np.arange(len(rows))
    step = -(-features.shape[1] // MAX_COLUMNS) or 1
    blocks = [_encoded_column(cells) for _, cells in features.iloc[:, ::step].iloc[rows].items()]
    return np.hstack([np.zeros((len(rows), 0)), *blocks])


def _encoded_column(cells: pd.Series) -> FloatArray:
    if cells.dtype.kind in "ifM":
        # Use ranks, so that an outlier does not set the scale.
        ranks = cells.rank()
        block = ranks.fillna((cells.count() + 1) / 2).to_numpy(np.float64)[:, None]
    else:
        codes = cells.factorize(use_na_sentinel=False)[0]
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:MAX_LEVELS]
        block = (codes[:, None] == commonest).astype(np.float64)
    scaled: FloatArray = (block - block.mean(axis=0)) / max(np.sqrt(block.var(axis=0).sum()), 1e-12)
    return scaled


def level_means(values: FloatArray, levels: IntArray) -> FloatArray:
    """The mean of each column of ``values`` at each level. Levels are numbered from 0, with none left out."""
    sizes = np.bincount(levels)
    return np.column_stack([np.bincount(levels, column) / sizes for column in values.T])


def share_between(values: FloatArray, levels: IntArray) -> float:
    """The share of the variance that lies between levels, less what chance puts there."""
    total = values.var(axis=0, ddof=1).sum()
    free = len(levels) - int(levels.max()) - 1
    if not total or not free:
        return 0.0
    return float(1 - ((values - level_means(values, levels)[levels]) ** 2).sum() / free / total)


def has_trend(means: FloatArray, min_t: float, min_correlation: float = 0.0) -> bool:
    """Whether the means rise or fall steadily from the first level to the last."""
    steps = np.arange(len(means)) - (len(means) - 1) / 2
    along, total = ((steps @ means) ** 2).sum() / (steps @ steps), len(means) * means.var(axis=0).sum()
    return bool(along * (len(means) - 2) > min_t**2 * (total - along) and along >= min_correlation**2 * total)
