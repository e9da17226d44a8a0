"""A fit starts from what the caller holds, and from nothing that an earlier fit left."""

import importlib
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
import sklearn

from tests.running import run_learners, scores_of, write

REMEMBERS = """
import functools, os
import numpy as np

@functools.cache
def cached():
    return {}

GLOBAL = {}

class Remembers:
    shared = {}

    def __init__(self, where, given=None):
        self.where, self.given = where, given

    def memory(self):
        if self.where == "added" and not hasattr(Remembers, "added"):
            Remembers.added = {}
        places = {"cache": cached, "global": lambda: GLOBAL, "given": lambda: self.given}
        return places.get(self.where, lambda: getattr(Remembers, self.where))()

    def fit(self, X, y):
        assert "LEFT_BY_A_FIT" not in os.environ
        os.environ["LEFT_BY_A_FIT"] = "1"
        self.memory().update(zip(X.a, y))

    def predict(self, X):
        return np.array([self.memory().get(a, "no") for a in X.a])
"""


@pytest.fixture
def noise(tmp_path):
    random = np.random.default_rng(0)
    columns = {"a": random.normal(size=200), "y": np.where(random.random(200) < 0.4, "yes", "no")}
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    return {"path": "t.csv", "target": "y"}


def by_learner(report):
    return {name: list(rows.score) for name, rows in scores_of(report).groupby("learner")}


def test_no_fit_remembers_the_rows_of_an_earlier_one(tmp_path, noise, monkeypatch):
    write(tmp_path / "models.py", REMEMBERS)
    write(tmp_path / "site-packages/installed.py", REMEMBERS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"), prepend=":")
    notebook = {"__name__": "__main__"}
    exec(REMEMBERS, notebook)
    uses = {"file": "models.py:Remembers", "notebook": notebook["Remembers"]}
    cases = [(kind, where) for kind in uses for where in ("cache", "global", "shared", "added", "given")]
    uses["library"] = "installed.Remembers"
    learners = {
        f"{kind} {where}": {"use": uses[kind], "params": {"where": where, "given": {}}, "preprocess": "none"}
        for kind, where in [*cases, ("library", "cache"), ("library", "global")]
    }
    scores = by_learner(run_learners(tmp_path, learners | {"dummy": "dummy"}, dataset=noise, splits=2))
    assert scores == dict.fromkeys(scores, scores["dummy"])


def test_neither_a_checkpoint_nor_the_global_generator_carries_one_fit_into_the_next(tmp_path):
    models = """
        import pathlib, joblib, numpy as np
        from sklearn.tree import DecisionTreeClassifier

        COLUMNS = np.random.normal(size=(4, 1))

        class Projects(DecisionTreeClassifier):
            def fit(self, X, y):
                return super().fit(X @ COLUMNS, y)

            def predict_proba(self, X):
                return super().predict_proba(X @ COLUMNS)

            def predict(self, X):
                return super().predict(X @ COLUMNS)

        class Resumes(DecisionTreeClassifier):
            def fit(self, X, y):
                checkpoint = pathlib.Path(__file__).with_name("rows.joblib")
                joblib.dump([*(joblib.load(checkpoint) if checkpoint.exists() else []), X], checkpoint)
                return super().fit(X, y)
    """
    write(tmp_path / "models.py", models)
    twice = dict.fromkeys(["one", "other"], "models.py:Projects")
    report = run_learners(tmp_path, twice | {"resumes": "models.py:Resumes"})
    assert by_learner(report)["one"] == by_learner(report)["other"]
    resumes = pd.read_parquet(report["files"]["scores"]).query("learner == 'resumes'")
    assert list(resumes.status) == ["ok", "error", "error"]
    assert "rows.joblib and saves over it" in resumes.error.iloc[1]


PROJECT = """
import importlib.resources, threading
import sklearn
from sklearn.tree import DecisionTreeClassifier
from held_project import settings
from held_project.settings import CONFIG

def by_alias():
    return DecisionTreeClassifier(max_depth=CONFIG["depth"])

def by_default(config=CONFIG):
    return DecisionTreeClassifier(max_depth=config["depth"])

def beside_a_lock():
    return DecisionTreeClassifier(max_depth=settings.LOCKED["depth"])

def depth():
    return 1

def by_function():
    return DecisionTreeClassifier(max_depth=depth())

class Tree(DecisionTreeClassifier):
    DEPTH = 1

    def depth(self):
        return self.DEPTH

    def fit(self, X, y):
        assert importlib.resources.files("held_project").joinpath("data.txt").read_text() == "here"
        self.max_depth = self.depth()
        return super().fit(X, y)

class ImportsLate(Tree):
    def depth(self):
        from held_project import late
        return late.DEPTH

class FollowsSklearn(Tree):
    def depth(self):
        return None if sklearn.get_config()["transform_output"] == "pandas" else 1
"""


def test_what_the_caller_changed_at_run_time_is_what_runs_and_is_in_the_key(tmp_path, monkeypatch):
    write(tmp_path / "held_project/__init__.py", textwrap.dedent(PROJECT))
    write(tmp_path / "held_project/data.txt", "here")
    write(tmp_path / "held_project/late.py", "DEPTH = 1")
    settings = "import threading\nCONFIG = {'depth': 1}\nLOCKED = {'depth': 1, 'lock': threading.Lock()}"
    write(tmp_path / "held_project/settings.py", settings)
    monkeypatch.syspath_prepend(tmp_path)
    project, late = importlib.import_module("held_project"), importlib.import_module("held_project.late")
    names = "by_alias", "by_default", "beside_a_lock", "by_function", "Tree", "ImportsLate", "FollowsSklearn"
    learners = {name: getattr(project, name) for name in names} | {"by_name": "held_project.by_alias"}
    try:
        stump = {"oracle": {"use": "tree", "params": {"max_depth": 1}}}
        shallow = by_learner(run_learners(tmp_path, learners | stump, splits=2))
        project.CONFIG["depth"] = project.settings.LOCKED["depth"] = project.Tree.DEPTH = late.DEPTH = None
        project.depth = lambda: None
        with sklearn.config_context(transform_output="pandas"):
            deep = by_learner(run_learners(tmp_path, learners | {"oracle": "tree"}, splits=2))
            again = run_learners(tmp_path, learners, splits=2)
    finally:
        for name in [name for name in sys.modules if name.startswith("held_project")]:
            del sys.modules[name]
    assert shallow["oracle"] != deep["oracle"]
    assert shallow == dict.fromkeys(shallow, shallow["oracle"])
    assert deep == dict.fromkeys(deep, deep["oracle"])
    assert again["fits"]["computed"] == 0


def test_torch_is_seeded_in_the_first_fit_that_imports_it_too(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    write(site / "torch.py", "seed = None\ndef manual_seed(given):\n    global seed\n    seed = given")
    write(site / "torch-1.dist-info/METADATA", "Name: torch\nVersion: 1\n")
    write(site / "torch-1.dist-info/top_level.txt", "torch\n")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=":")
    models = """
        from sklearn.dummy import DummyClassifier

        class Late(DummyClassifier):
            def fit(self, X, y):
                import torch
                assert torch.seed is not None
                return super().fit(X, y)
    """
    write(tmp_path / "models.py", models)
    report = run_learners(tmp_path, {"late": "models.py:Late", "dummy": "dummy"}, splits=2)
    assert report["fits"]["failed"] == 0
