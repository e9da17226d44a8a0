"""The peer of speed.py: scikit-learn's cross_validate, with a run's learners, preprocessing and splits.

python benchmarks/speed_peer.py CONFIG [SPLITS]

Without a run's splits it uses five shuffled folds.
"""

import json
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from sklearn.base import is_classifier
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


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


def errors_on(path: str, learners: dict[str, Any], cv: Any, test: str | None = None) -> dict[str, float]:
    table, jobs = pd.read_parquet(path), joblib.cpu_count()
    if test:
        trained, table = len(table), pd.concat([table, pd.read_parquet(test)])
        cv, jobs = [(np.arange(trained), np.arange(trained, len(table)))], None
    y = table.pop("y").to_numpy()
    X: Any = table
    if categories := list(table.select_dtypes(exclude="number")):
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        scaling = make_column_transformer((one_hot, categories), remainder=StandardScaler())
    else:
        X, scaling = table.to_numpy(), StandardScaler()
    del table
    errors = {}
    for name, spec in learners.items():
        model = pkgutil.resolve_name(spec["use"])(**spec["params"])
        scoring = None if is_classifier(model) else "neg_mean_squared_error"
        model = make_pipeline(
            scaling, GridSearchCV(model, spec["tune"], scoring=scoring) if "tune" in spec else model
        )
        scores = cross_validate(model, X, y, cv=cv, scoring=scoring, n_jobs=jobs)
        errors[name] = is_classifier(model) - scores["test_score"].mean()
    return errors


def main(config_path: str, splits_path: str | None = None) -> None:
    config = json.loads(Path(config_path).read_text())
    cv = StoredSplits(splits_path) if splits_path else KFold(5, shuffle=True, random_state=0)
    data = config["datasets"]["data"]
    print(json.dumps(errors_on(data["path"], config["learners"], cv, data.get("test"))))


if __name__ == "__main__":
    main(*sys.argv[1:])
