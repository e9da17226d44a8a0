"""``refit`` works whenever nothing has changed since the run, and refuses whenever something has."""

import importlib
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.linear_model import Ridge

import bakeoff
from tests.running import Command, write

MODELS = """
import os, pathlib, tempfile, threading
from sklearn.linear_model import Ridge

HERE = pathlib.Path(__file__).parent

class Mine(Ridge):
    def fit(self, X, y):
        return super().fit(X, y)

class Reads(Ridge):
    def fit(self, X, y):
        self.alpha = float((HERE / "alpha.txt").read_text()) + float(os.environ.get("MORE_ALPHA", 0))
        (HERE / "log").mkdir(exist_ok=True)
        (HERE / "log/fits").exists()
        with open(HERE / "log/fits", "a") as log:
            print(os.environ["PATH"] and "fit", file=log)
        return super().fit(X, y)

class Plain:
    def __init__(self, given=None):
        self.given = given

    def fit(self, X, y):
        self.level = y.mean()

    def predict(self, X):
        return [self.level] * len(X)

class Unlucky(Ridge):
    def fit(self, X, y):
        assert len(y) % 2 == 0
        return super().fit(X, y)

def locked():
    return Plain(threading.Lock())

def never_the_same():
    return Plain(os.urandom(8))

def cost(y_true, y_pred):
    return abs(y_true - y_pred).mean()
"""
TUNED = {"use": "tree", "tune": {"max_depth": [1, 3]}}
DATASET = {"path": "t.csv", "target": "y"}
TWO_SPLITS = {"splits": 2, "workers": 1, "progress": False}


@pytest.fixture
def table(prefect):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.normal(size=61), "shop": random.integers(0, 12, 61)})
    rows.assign(y=rows.x + random.normal(0, 0.1, 61)).to_csv("t.csv", index=False)
    write(Path("refit_models.py"), MODELS)
    yield rows
    sys.modules.pop("refit_models", None)


def edit():
    write(Path("refit_models.py"), MODELS.replace("y.mean()", "y.max()").replace(".mean()", ".max()"))


def refused(report, learner, reason, **options):
    with pytest.raises(bakeoff.InputError, match=reason):
        report.refit(learner, **options)


def test_a_module_that_the_caller_has_imported_is_unchanged_code_and_stays_imported(table, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    models = importlib.import_module("refit_models")
    learners = {"object": models.Mine(), "file": "refit_models.py:Mine", "tuned": TUNED}
    metric = {"metric": models.cost, "higher_is_better": False}
    report = bakeoff.compare(learners, "t.csv", "y", **metric, **TWO_SPLITS)
    fitted = {name: report.refit(name) for name in learners}
    assert sys.modules["refit_models"] is models
    assert type(pickle.loads(pickle.dumps(fitted["object"]))[-1]) is models.Mine
    assert type(fitted["file"][-1]) is not models.Mine
    refused(bakeoff.load(report.folder), "tuned", "tuned by cost.*Call compare again")
    learners["object"].alpha = 2
    refused(report, "object", "has changed")


def test_a_stored_run_is_refitted_until_its_code_or_its_metric_changes(table):
    learners = {"tuned": TUNED} | {name: f"refit_models.py:{name}" for name in ("locked", "never_the_same")}
    metric = "refit_models.py:cost:higher_is_better=false"
    report = bakeoff.load(bakeoff.compare(learners, "t.csv", "y", metric=metric, **TWO_SPLITS).folder)
    for name in learners:
        assert len(report.refit(name).predict(table)) == len(table)
    edit()
    for name in learners:
        refused(report, name, "has changed")


@pytest.mark.parametrize("is_of_an_earlier_release", [False, True])
def test_changed_code_is_refused_with_two_data_sets_too(is_of_an_earlier_release, table):
    plain = {"use": "refit_models.py:Plain", "tune": {"given": [1, 2]}}
    config = {
        "datasets": {
            "a": DATASET,
            "b": DATASET | {"target": "shop", "task": "regression"},
            "c": "sklearn:iris",
        },
        "learners": {"plain": plain, "dummy": "dummy"},
    }
    write(Path("refit_models.py"), MODELS.replace("y.mean()", "y[0]"))
    report = bakeoff.load(bakeoff.run(config, **TWO_SPLITS).folder)
    if is_of_an_earlier_release:
        (report.folder / "learners.json").unlink()
    report.refit("plain", "a")
    edit()
    refused(report, "plain", "has changed", dataset="a")


def test_a_change_in_what_the_learner_read_or_in_the_groups_is_refused(table, monkeypatch):
    write(Path("alpha.txt"), "1")
    learners = {"reads": "refit_models.py:Reads", "dummy": "dummy"}
    for _ in ("computed", "reused"):
        report = bakeoff.compare(learners, "t.csv", "y", group="shop", **TWO_SPLITS)
    assert report.refit("reads")[-1].alpha == 1
    write(Path("alpha.txt"), "2")
    refused(report, "reads", r"it read has changed.*alpha\.txt")
    write(Path("alpha.txt"), "1")
    monkeypatch.setenv("MORE_ALPHA", "1")
    refused(report, "reads", "it read has changed.*MORE_ALPHA")
    pd.read_csv("t.csv", dtype=str).assign(shop=np.arange(61) % 12).to_csv("t.csv", index=False)
    refused(report, "dummy", "groups or the times of t have changed")


def test_with_no_verdict_no_learner_is_taken_for_the_choice(table):
    report = bakeoff.compare(["refit_models.py:Unlucky", "dummy"], "t.csv", "y", cv=2, workers=1)
    assert (report.choice, list(report.estimates.failed)) == (None, [1, 0])
    refused(report, None, "chose no learner.*Unlucky.*`learner`")
    assert len(report.refit("dummy").predict(table)) == len(table)


def test_the_config_that_made_the_run_gives_what_the_stored_one_hides(table):
    def config(secret):
        learners = {"mine": {"use": "refit_models.Plain", "params": {"given": secret}}, "dummy": "dummy"}
        return {"datasets": {"d": DATASET | {"path": "../t.csv"}}, "learners": learners}

    path = write(Path("project/bench.yaml"), yaml.safe_dump(config("tiger")))
    Path("refit_models.py").rename("project/refit_models.py")
    report = bakeoff.load(bakeoff.run(path, **TWO_SPLITS).folder)
    refused(report, "mine", "hides.*config=")
    assert report.refit("mine", config=path)[-1].model.given == "tiger"
    refused(report, "mine", 'no learner "mine"', config={"learners": ["dummy"]})
    command = "refit", report.folder, "--learner", "mine", "--output", "m.joblib"
    assert "--config" in Command(*command).finish(2).err
    Command(*command, "--config", path).finish()
    write(path, yaml.safe_dump(config("lion")))
    refused(report, "mine", "has changed", config=path)


def test_a_stored_run_rebuilds_an_estimator_and_says_if_its_library_has_changed(table):
    report = bakeoff.compare({"ridge": Ridge(3), "dummy": "dummy"}, "t.csv", "y", **TWO_SPLITS)
    stored = json.loads((report.folder / "report.json").read_text())
    stored["provenance"]["versions"]["scikit-learn"] = "0.1"
    (report.folder / "report.json").write_text(json.dumps(stored))
    with pytest.warns(UserWarning, match="evaluated with scikit-learn 0.1"):
        assert bakeoff.load(report.folder).refit()[-1].alpha == 3
