from pathlib import Path

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.plan.jobs import Job, request_for
from tests.running import write
from tests.tasks.fit.fitting import key, plan_for

LOADS = """
import pathlib, pickle, catboost, joblib, lightgbm, pandas, xgboost
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

class Loads(Ridge):
    def fit(self, X, y):
        path = pathlib.Path({path!r})
        {statement}
        return super().fit(X, y)
"""
X, Y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40.0)
QUIET = {"verbose": False, "allow_writing_files": False, "thread_count": 1}


def ridge(path, **options):
    joblib.dump(make_pipeline(StandardScaler(), Ridge()).fit(X, Y), path, **options)


def pickled(path):
    pd.to_pickle({"model": Ridge().fit(X, Y)}, path)


def weights(path):
    path.write_bytes(b"weights")


def light(path):
    lightgbm.LGBMRegressor(n_estimators=1, verbose=-1).fit(X, Y).booster_.save_model(path)


TRAINED = {
    "m.joblib": (ridge, "joblib.load(path)"),
    "compressed": (lambda path: ridge(path, compress=3), "joblib.load(path)"),
    "m.bin": (pickled, "pickle.loads(path.read_bytes())"),
    "m.pkl.gz": (pickled, "pandas.read_pickle(path)"),
    "m.pt": (weights, "path.read_bytes()"),
    "model.safetensors": (weights, "path.is_file()"),
    "m.txt": (light, "lightgbm.Booster(model_file=path)"),
    "start.txt": (light, "lightgbm.LGBMRegressor(n_estimators=1, verbose=-1).fit(X, y, init_model=path)"),
    "m.json": (
        lambda path: xgboost.XGBRegressor(n_estimators=1).fit(X, Y).save_model(path),
        "xgboost.XGBRegressor().load_model(path)",
    ),
    "m.cbm": (
        lambda path: catboost.CatBoostRegressor(1, **QUIET).fit(X, Y).save_model(path),
        "catboost.CatBoostRegressor().load_model(str(path))",
    ),
}
HARMLESS = {
    "untrained.joblib": (lambda path: joblib.dump(Ridge(), path), "joblib.load(path)"),
    "table.pkl": (pd.DataFrame(X).to_pickle, "pandas.read_pickle(path)"),
    "notes.txt": (weights, "path.read_text(); pickle.loads(pickle.dumps(Ridge().fit(X, y)))"),
    "own.joblib": (ridge, "joblib.dump(Ridge().fit(X, y), path); joblib.load(path)"),
    "own.json": (
        weights,
        "xgboost.XGBRegressor(n_estimators=1).fit(X, y).save_model(path); xgboost.Booster(model_file=path)",
    ),
    ".cache/torch/hub/resnet.pth": (weights, "path.read_bytes()"),
    "models/hub/model.safetensors": (weights, "path.read_bytes()"),
}


def plan_with(folder, name, save, statement):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    save(path)
    write(folder / "loads.py", LOADS.format(path=str(path), statement=statement))
    learners = {"l": "loads.py:Loads", "declared": {"use": "loads.py:Loads", "pretrained": True}}
    return plan_for(folder, learners, target="cost")


def error_of(plan, learner):
    return FitRunner(plan.run_data()).fit(request_for(Job("d", learner, 0), plan)).error


@pytest.mark.parametrize("name", TRAINED)
def test_a_fit_that_loads_a_trained_model_fails_unless_the_learner_says_so(name, tmp_path):
    plan = plan_with(tmp_path, name, *TRAINED[name])
    error = error_of(plan, "l")
    assert f"loads a trained model from {name}" in error
    assert "pretrained: true" in error
    assert error_of(plan, "declared") is None
    assert key(plan, "l") != key(plan, "declared")


@pytest.mark.parametrize("name", HARMLESS)
def test_data_downloaded_weights_and_a_fits_own_checkpoint_are_no_leak(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "models"))
    assert error_of(plan_with(tmp_path, name, *HARMLESS[name]), "l") is None


def test_a_pipeline_may_load_the_steps_that_it_cached_for_the_same_rows(tmp_path):
    statement = "make_pipeline(StandardScaler(), Ridge(), memory=str(path)).fit(X, y)"
    plan = plan_with(tmp_path, "steps", Path.mkdir, statement)
    assert [error_of(plan, "l") for _ in range(2)] == [None, None]
