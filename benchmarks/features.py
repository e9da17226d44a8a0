"""Time weights, tuning and segments, as whole processes, beside a plain scikit-learn loop on the same splits.

    python -m benchmarks.features [--rounds N] [ROWS ...]

Exits 1 if segments add more than a tenth to a run.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.speed import Bench, sklearn_learner

PEER = str(Path(__file__).with_name("features_peer.py").absolute())
MAX_WITH_SEGMENTS = 1.1
LEARNERS = {
    "ridge": sklearn_learner("linear_model.Ridge"),
    "boosting": sklearn_learner("ensemble.HistGradientBoostingRegressor", max_iter=30, early_stopping=False),
}
TUNED = LEARNERS | {"ridge": LEARNERS["ridge"] | {"tune": {"alpha": [1, 1e3, 1e6]}}}
# By name: the learners, the data set's options, and those of the run.
CASES: dict[str, tuple[Mapping[str, Any], dict[str, Any], dict[str, Any]]] = {
    "Plain": (LEARNERS, {"drop": ["w", "region"]}, {}),
    "Weights": (LEARNERS, {"drop": ["region"], "weight": "w"}, {}),
    "Tuning": (TUNED, {"drop": ["w", "region"]}, {}),
    "8 segments": (LEARNERS, {"drop": ["w", "region"]}, {"by": "region"}),
}


def write_table(rows: int, path: Path) -> None:
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 20))
    y = X[:, :5].sum(axis=1) + X[:, 5] ** 2 + random.normal(size=rows)
    others = {"w": random.uniform(0.5, 2, rows), "region": random.integers(8, size=rows), "y": y}
    pd.DataFrame(X).add_prefix("x").assign(**others).to_parquet(path)


def turn(bench: Bench, table: Path, case: str) -> tuple[float, float]:
    """Our time and the loop's, which must give the same scores."""
    learners, columns, options = CASES[case]
    config = table.with_suffix(".yaml")
    datasets = {"data": {"path": str(table), "target": "y"} | columns}
    resampling = {"scheme": "kfold", "folds": 3, "repeats": 2}
    config.write_text(
        json.dumps({"datasets": datasets, "learners": learners, "resampling": resampling} | options)
    )
    ours = bench.ours(config)
    peer = bench.time([PEER, str(config), str(Path(ours.printed["files"]["folder"], "splits.parquet"))])
    for estimate in ours.printed["datasets"][0]["estimates"]:
        assert math.isclose(estimate["mean"], peer.printed[estimate["learner"]], rel_tol=5e-3), estimate
    return ours.seconds, peer.seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[10_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3)
    arguments, missed = parser.parse_args(), False
    print(
        "| Rows | Work | bakeoff | The loop | Times the loop | Times the plain run |\n" + "| --- " * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        bench, table = Bench(Path(folder), arguments.rounds), Path(folder, "table.parquet")
        bench.ours(bench.config(300, {"a": "dummy", "b": "linear"}, splits=2))  # Builds Prefect's database.
        for rows in arguments.rows:
            write_table(rows, table)
            turns = [{case: turn(bench, table, case) for case in CASES} for _ in range(bench.rounds)]
            times = {
                case: [statistics.median(own[case][at] for own in turns) for at in (0, 1)] for case in CASES
            }
            for case, (ours, peer) in times.items():
                ratios = f"{ours / peer:.2f} | {ours / times['Plain'][0]:.2f}"
                print(f"| {rows:,} | {case} | {ours:.1f} s | {peer:.1f} s | {ratios} |", flush=True)
            missed |= times["8 segments"][0] > MAX_WITH_SEGMENTS * times["Plain"][0]
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
