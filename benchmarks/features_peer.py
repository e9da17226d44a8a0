"""The peer of features.py: a scikit-learn loop over a run's splits, on all cores.

python benchmarks/features_peer.py CONFIG SPLITS
"""

import json
import pkgutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler


def error_of(
    spec: dict[str, Any], X: Any, y: Any, weights: Any, segments: Any, train: Any, test: Any
) -> float:
    model, scaler = pkgutil.resolve_name(spec["use"])(**spec["params"]), StandardScaler()
    if "tune" in spec:
        model = GridSearchCV(model, spec["tune"], scoring="neg_mean_squared_error")
    weighting = {} if weights is None else {"sample_weight": weights[train]}
    model.fit(scaler.fit_transform(X[train]), y[train], **weighting)
    losses = (model.predict(scaler.transform(X[test])) - y[test]) ** 2
    if segments is not None:
        print(pd.Series(losses).groupby(segments[test]).mean(), file=sys.stderr)
    return float(np.average(losses, weights=None if weights is None else weights[test]))


def main(config_path: str, splits_path: str) -> None:
    config = json.loads(Path(config_path).read_text())
    data = config["datasets"]["data"]
    table, splits = pd.read_parquet(data["path"]), pd.read_parquet(splits_path)
    names = "y", data.get("weight"), config.get("by")
    arrays = table.filter(like="x").to_numpy(), *(table[name].to_numpy() if name else None for name in names)
    pairs = list(zip(splits.train, splits.test, strict=True))
    errors = {
        name: np.mean(Parallel(-1)(delayed(error_of)(spec, *arrays, *pair) for pair in pairs))
        for name, spec in config["learners"].items()
    }
    print(json.dumps(errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
