"""Runs whose results must not move by accident.

After a change that is meant to move them, `python -m tests.golden.cases` writes them again.
"""

import json
import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import bakeoff
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.formats import render

FOLDER = Path(__file__).parent
CLASSIFIERS, REGRESSORS = ["naive_bayes", "knn"], ["linear", "knn"]

# Times, paths and the names of runs differ each time.
LEFT_OUT = {"files", "provenance", "fit_seconds", "runtime_sign", "computed", "reused"}
RUN_NAME = re.compile(r"\d{8}-\d{6}-\w+")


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


def outside_folds(store):
    X, y = table()
    predictions = {"good": X.a + X.b**2 / 4, "weak": X.a / 2}
    options = {"fold_column": X.index % 30, "id": X.index, "by": (X.b > 0).rename("side")}
    return bakeoff.compare_predictions(y, predictions, metric="rmse", store=store, **options)


def outside_items(store):
    random = np.random.default_rng(2)
    levels = [["sums", "words"], ["small", "large"], range(90), range(2)]
    items = pd.MultiIndex.from_product(levels, names=["task", "model", "id", "sample"]).to_frame(index=False)
    items["correct"] = random.random(len(items)) < np.where(items.model == "large", 0.75, 0.6)
    return bakeoff.compare_items(items.assign(passage=items.id // 3), group="passage", store=store)


def untidy(store):
    """A table with an id, copies, a gap in the target and a column that gives it away."""
    X, y = table()
    rows = X.assign(customer_id=X.index, answer=(y > 0.8) * 1, y=(y > 0.8).map({True: "yes", False: "no"}))
    rows = pd.concat([rows, rows[:30]], ignore_index=True)
    rows.loc[100, "y"] = None
    learners = {"linear": {"use": "linear", "params": {"max_iter": 1}}, "knn": "knn"}
    learners["failing"] = {"use": "knn", "params": {"n_neighbors": 900}}
    return bakeoff.compare(learners, rows, "y", splits=6, store=store, progress=False)


TUNED = {
    "tuned": {"use": "tree", "tune": {"max_depth": [1, 3]}},
    "swept": {"use": "knn", "sweep": {"p": [1, 2]}},
}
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
    "out_of_fold": outside_folds,
    "items": outside_items,
    "segments": lambda store: regress(store, splits=6, by="b"),
    "tuning": lambda store: regress(store, TUNED, splits=4),
    "weights": lambda store: regress(store, ["linear", "tree"], splits=6, weight=1.0 + np.arange(240) % 5),
    "untidy": untidy,
}


def lasting(value):
    """A report's content, without what differs from run to run."""
    if isinstance(value, dict):
        return {key: lasting(item) for key, item in value.items() if key not in LEFT_OUT}
    if isinstance(value, list):
        return [lasting(item) for item in value]
    return RUN_NAME.sub("RUN", value) if isinstance(value, str) else value


def results_of(value, path=""):
    """Each figure, verdict and sentence of a report, by its path. A list of numbers is one entry."""
    if isinstance(value, list) and value and all(type(item) in (int, float) for item in value):
        return {path: [float(f"{item:.10g}") for item in value]}
    if not isinstance(value, dict | list):
        return {} if value is None else {path: float(f"{value:.10g}") if type(value) is float else value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    parts = (results_of(item, f"{path}/{key}") for key, item in items)
    return {key: item for part in parts for key, item in part.items()}


def golden(name, store):
    """A case's results, and its ``report.md``."""
    content = lasting(CASES[name](store).to_dict())
    return results_of(content), render(ReportData.model_validate(content), "md")


if __name__ == "__main__":
    for name in CASES:
        with tempfile.TemporaryDirectory() as store:
            results, markdown = golden(name, store)
        lines = (f"{json.dumps(path)}: {json.dumps(value)}" for path, value in results.items())
        (FOLDER / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        (FOLDER / f"{name}.md").write_text(markdown)
