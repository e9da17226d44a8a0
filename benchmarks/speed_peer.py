"""The peer of speed.py: scikit-learn's cross_validate, with a run's learners, preprocessing and splits.

python benchmarks/speed_peer.py CONFIG SPLITS
"""

import json
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import pyarrow.parquet as pq
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class StoredSplits:
    """Read one at a time, so that they cost the peer no memory."""

    def __init__(self, path: str) -> None:
        self.path = path

    def get_n_splits(self, *_: Any) -> int:
        return int(pq.ParquetFile(self.path).num_row_groups)

    def split(self, *_: Any, **__: Any) -> Iterator[tuple[Any, ...]]:
        file = pq.ParquetFile(self.path)
        for index in range(file.num_row_groups):
            sides = file.read_row_group(index, ["train", "test"], use_threads=False)
            yield tuple(side[0].values.to_numpy() for side in sides.columns)


def main(config_path: str, splits_path: str) -> None:
    config = json.loads(Path(config_path).read_text())
    table = pd.read_parquet(config["datasets"]["data"]["path"])
    y = table.pop("y").to_numpy()
    X = table.to_numpy()
    del table
    errors = {}
    for name, spec in config["learners"].items():
        model = make_pipeline(StandardScaler(), pkgutil.resolve_name(spec["use"])(**spec["params"]))
        scores = cross_validate(model, X, y, cv=StoredSplits(splits_path), n_jobs=joblib.cpu_count())
        errors[name] = 1 - scores["test_score"].mean()
    print(json.dumps(errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
