import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.dataset import DatasetSpec, Reading
from bakeoff.tasks.load.prepare import load_dataset
from bakeoff.tasks.tables.table import read_table


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or a DataFrame, and give the path."""

    def save(content, name="t.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save


@pytest.fixture
def read(saved):
    return lambda content, name="t.csv", **hints: read_table(saved(content, name), Reading(**hints))


@pytest.fixture
def load(saved):
    def load(content, name="t.csv", target="label", **options):
        return load_dataset("t", DatasetSpec(path=saved(content, name), target=target, **options))

    return load


@pytest.fixture
def orders():
    """A clean table with a column of each kind."""
    rng = np.random.default_rng(0)
    rows = 60
    return pd.DataFrame(
        {
            "price": rng.normal(500, 2000, rows).round(2),
            "weight": rng.integers(1, 5000, rows),
            "city": rng.choice(["Köln", "São Paulo", "Paris, TX"], rows),
            "shipped": pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), unit="D"),
            "gift": rng.random(rows) < 0.5,
            "label": rng.choice(["late", "on time"], rows, p=[0.3, 0.7]),
        }
    )
