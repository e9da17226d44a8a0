"""Made-up tables whose rows depend on each other in known ways."""

import numpy as np
import pandas as pd

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory


def loaded(table, y=None, **options):
    spec = DatasetSpec(path="", target="y" if y is None else None, **options)
    return dataset_from_memory("t", table, y, spec)


def independent(rows=400, seed=0, columns=5):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return table.assign(y=table["x0"] + rng.normal(size=rows))


def visits(subjects=60, each=8, seed=0, noise=0.3):
    """Each mouse has features and an outcome of its own, which its visits repeat with some noise."""
    rng = np.random.default_rng(seed)
    mouse = rng.permutation(np.repeat(np.arange(subjects), each))
    table = independent(subjects, seed).iloc[mouse].reset_index(drop=True)
    return (table + noise * rng.normal(size=table.shape)).assign(mouse=mouse)


def drifting(rows=400, seed=0, each=1):
    """The target has a random walk in it. The rows are shuffled."""
    rng = np.random.default_rng([seed, 1])
    day = np.arange(rows) // each
    table = independent(rows, seed).assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(day, unit="D"))
    table["y"] += 6 * rng.normal(size=rows).cumsum()[day] / np.sqrt(day.max())
    return table.sample(frac=1, random_state=seed, ignore_index=True)


def in_classes(table):
    return table.assign(y=np.where(table["y"] > table["y"].median(), "high", "low"))
