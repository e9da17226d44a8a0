"""Runs whose results must not move by accident.

After a change that is meant to move them, `python -m tests.golden.cases` writes them again.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bakeoff

FOLDER = Path(__file__).parent
CLASSIFIERS, REGRESSORS = ["naive_bayes", "knn"], ["linear", "knn"]

# Prose may be reworded, and times and names of runs differ each time.
LEFT_OUT = {
    *("reason", "notes", "cautions", "warnings", "unpaired", "baseline", "files", "provenance", "run"),
    *("fit_seconds", "runtime_sign", "computed", "reused", "diagnostics", "wins_and_gains", "gain_over"),
}


def table(rows=240):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return X, X.a + X.b**2 / 3 + random.normal(size=rows)


def classify(store, learners=CLASSIFIERS, **options):
    X, y = table()
    return bakeoff.compare(learners, X, y > 0.8, store=store, progress=False, **options)


def regress(store, learners=REGRESSORS, **options):
    return bakeoff.compare(learners, *table(), store=store, progress=False, **options)


def gated(store):
    options = {"splits": 6, "baseline_run": "previous", "fail_if_worse": True}
    regress(store, {"model": "linear", "other": "knn"}, **options)
    return regress(store, {"model": "dummy", "other": "knn"}, baseline="other", **options)


def outside_scores(store):
    random = np.random.default_rng(1)
    index = pd.MultiIndex.from_product([[*"uvw"], [*"abc"], range(5)], names=["dataset", "model", "fold"])
    accuracy = 0.7 + 0.04 * index.codes[1] + random.normal(0, 0.02, len(index))
    return bakeoff.compare_scores(pd.DataFrame({"accuracy": accuracy}, index), store=store)


def outside_predictions(store):
    X, y = table()
    predictions = {"good": 1 / (1 + np.exp(0.8 - X.a)), "weak": 1 / (1 + np.exp(0.8 - X.a / 2 - X.c))}
    metrics = ["error", "auc", "brier"]
    return bakeoff.compare_predictions(y > 0.8, predictions, metric=metrics, store=store)


CASES = {
    "adaptive": lambda store: classify(store, metric=["error", "auc"]),
    "subsample": lambda store: classify(store, splits=6, metric=["error", "auc", "f1", "balanced_accuracy"]),
    "kfold": lambda store: regress(store, scheme="kfold", folds=4, metric=["mse", "rmse", "r2"]),
    "5x2": lambda store: regress(store, scheme="5x2", metric="mae"),
    "disjoint": lambda store: classify(store, scheme="disjoint", splits=4),
    "time": lambda store: regress(store, time=np.arange(240), splits=5),
    "holdout": lambda store: classify(store, scheme="holdout", metric=["error", "auc", "log_loss"]),
    "groups": lambda store: regress(store, group=np.arange(240) // 20, splits=6),
    "stop_early": lambda store: regress(store, ["linear", "dummy"], splits=20, stop_early=True),
    "gate": gated,
    "scores": outside_scores,
    "predictions": outside_predictions,
}


def results_of(value, path=""):
    """Each figure and verdict of a report, by its path."""
    if not isinstance(value, dict | list):
        return {} if value is None else {path: float(f"{value:.10g}") if type(value) is float else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    parts = (results_of(item, f"{path}/{key}") for key, item in items if key not in LEFT_OUT)
    return {key: item for part in parts for key, item in part.items()}


if __name__ == "__main__":
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as store:
            (FOLDER / f"{name}.json").write_text(
                json.dumps(results_of(case(store).to_dict()), indent=0) + "\n"
            )
