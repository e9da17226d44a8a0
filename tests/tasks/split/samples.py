"""Samples to split, and a short way to split them."""

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.sample import Sample, Target
from bakeoff.tasks.split.draw import draw_splits


def numbers(rows, **ties):
    return Sample(Target(np.arange(rows, dtype=float)), **ties)


def classes(*counts, **ties):
    labels = np.repeat(np.arange(len(counts)), counts)
    return Sample(Target(labels, tuple("abcdefgh"[: len(counts)]), 1 if len(counts) == 2 else None), **ties)


def drawn(sample, metric=None, **resampling):
    metric = metric or ("error" if sample.target.classes else "mse")
    return draw_splits(sample, Resampling(**resampling), METRICS[metric])


def as_lists(splits):
    return [(split.train.tolist(), split.test.tolist()) for split in splits]
