"""Samples to split, and a short way to split them."""

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.rows import Rows, Target
from bakeoff.tasks.split.draw import draw_splits


def numbers(rows, **ties):
    return Rows(Target(np.arange(rows, dtype=float)), **ties)


def classes(*counts, **ties):
    labels = np.repeat(np.arange(len(counts)), counts)
    return Rows(Target(labels, tuple("abcdefgh"[: len(counts)]), 1 if len(counts) == 2 else None), **ties)


def drawn(rows, metric=None, **resampling):
    metric = metric or ("error" if rows.target.classes else "mse")
    return draw_splits(rows, Resampling(**resampling), METRICS[metric])


def as_lists(splits):
    return [(split.train.tolist(), split.test.tolist()) for split in splits]
