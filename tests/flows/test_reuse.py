import contextlib

import numpy as np
import pandas as pd
import pytest

from tests.flows.test_cluster import Cluster, on
from tests.running import run_learners, scores_of, write

TWO = {"linear": "linear", "tree": "tree"}


def counts(report):
    return report["fits"]["computed"], report["fits"]["reused"]


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, 3)).round(3), columns=["a", "b", "c"])
    frame["y"] = np.where(frame.a + random.normal(size=80) > 0, "yes", "no")
    frame.to_csv(tmp_path / "t.csv", index=False)
    return {"path": "t.csv", "target": "y"}


def test_only_new_fits_are_computed(tmp_path, table):
    first = run_learners(tmp_path, TWO, dataset=table)
    assert counts(first) == (6, 0)

    renamed = {"logistic": "linear", "tree": "tree"}
    judged_anew = {"alpha": 0.1, "margin": 0.05, "metric": ["auc", "log_loss", "error"]}
    again = run_learners(tmp_path, renamed, dataset=table, **judged_anew)
    assert counts(again) == (0, 6)
    assert list(scores_of(again).query("metric == 'error'").score) == list(scores_of(first).score)

    more = {"datasets": {"other_name": table, "iris": "sklearn:iris"}}
    grown = run_learners(tmp_path, TWO | {"knn": "knn"}, splits=5, **more)
    assert counts(grown) == (2 * 3 * 5 - 6, 6)


def test_one_changed_cell_reuses_nothing(tmp_path, table):
    run_learners(tmp_path, TWO, dataset=table)
    frame = pd.read_csv(tmp_path / "t.csv")
    frame.loc[41, "c"] += 0.001
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert counts(run_learners(tmp_path, TWO, dataset=table)) == (6, 0)


def test_a_changed_helper_module_refits_its_learner_alone_and_takes_effect(tmp_path):
    write(
        tmp_path / "models.py",
        """
        from sklearn.tree import DecisionTreeClassifier

        def make():
            from parts.depth import DEPTH
            return DecisionTreeClassifier(max_depth=DEPTH)
        """,
    )
    learners = {"mine": "models.py:make", "stump": {"use": "tree", "params": {"max_depth": 1}}}
    write(tmp_path / "parts/depth.py", "DEPTH = 1")
    assert run_learners(tmp_path, learners)["datasets"][0]["comparisons"][0]["verdict"] == "tied"
    write(tmp_path / "parts/depth.py", "DEPTH = 3")
    after = run_learners(tmp_path, learners)
    assert counts(after) == (3, 3)
    assert after["datasets"][0]["comparisons"][0]["difference"] < -0.1


def test_fresh_and_cache_false_skip_reuse_and_damaged_fits_are_computed_again(tmp_path):
    learners = TWO | {"uncached": {"use": "knn", "cache": False}}
    first = run_learners(tmp_path, learners)
    flipped, cut, emptied, *others = sorted(tmp_path.glob("store/fits/*/*.fit"))
    assert len(others) == 3
    content = bytearray(flipped.read_bytes())
    content[-40] ^= 1
    flipped.write_bytes(content)
    cut.write_bytes(cut.read_bytes()[:-9])
    emptied.write_bytes(b"")

    mended = run_learners(tmp_path, learners)
    assert counts(mended) == (3 + 3, 3)
    fresh = run_learners(tmp_path, learners, execution={"fresh": True, "workers": 3})
    assert counts(fresh) == (9, 0)
    assert scores_of(first).equals(scores_of(mended))
    assert scores_of(first).equals(scores_of(fresh))


def test_run_times_are_tested_only_within_one_run(tmp_path):
    run_learners(tmp_path, TWO, splits=6)
    report = run_learners(tmp_path, TWO | {"knn": "knn"}, splits=6)
    timed = {(c["a"], c["b"]) for c in report["datasets"][0]["comparisons"] if "runtime_sign" in c["tests"]}
    assert timed == {("linear", "tree")}


def test_stopping_early_saves_fits_keeps_the_verdict_and_does_not_depend_on_workers(tmp_path):
    learners = {"linear": "linear", "dummy": "dummy"}
    early = run_learners(tmp_path, learners, splits=30, stop_early=True, execution={"workers": 2})
    full = run_learners(tmp_path, learners, splits=30)
    again = run_learners(tmp_path, learners, splits=30, stop_early=True)
    stopped, whole = (report["datasets"][0]["comparisons"][0] for report in (early, full))
    assert stopped["splits"] <= 10
    assert (stopped["verdict"], whole["verdict"], whole["splits"]) == ("a_better", "a_better", 30)
    assert (early["fits"]["failed"], early["fits"]["saved"]) == (0, 60 - 2 * stopped["splits"])
    assert scores_of(again).equals(scores_of(early))


READER = """
import ctypes, importlib.resources, importlib.util, json, os, pathlib, runpy, socket, sqlite3, subprocess
import tempfile
from sklearn.tree import DecisionTreeClassifier

HERE = os.path.dirname(__file__)

def text(name):
    with tempfile.TemporaryFile(dir=HERE), open(os.path.join(HERE, name)) as file:
        return int(file.read())

def by_path(name):
    spec = importlib.util.spec_from_file_location("loose", os.path.join(HERE, name))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.DEPTH

def scratch(name):
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, name).write_text("1")
        return int(pathlib.Path(folder, name).read_text())

def over_a_socket(name):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        return 1

WAYS = {
    "file": text,
    "resource": lambda name: int(importlib.resources.files("package").joinpath(name).read_text()),
    "variable": lambda name: len(os.environ.get(name, "x")),
    "listing": lambda name: len(list(pathlib.Path(HERE, name).glob("*"))),
    "presence": lambda name: 9 if pathlib.Path(HERE, name).exists() else 1,
    "module": by_path,
    "script": lambda name: runpy.run_path(os.path.join(HERE, name))["DEPTH"],
    "scratch": scratch,
    "process": lambda name: int(subprocess.check_output(["echo", "1"])),
    "socket": over_a_socket,
    "ctypes": lambda name: ctypes.CDLL(None).abs(1),
    "database": lambda name: sqlite3.connect(":memory:").execute("select 1").fetchone()[0],
    "never opened": lambda name: 1,
}

class Reader:
    def __init__(self, way, name):
        self.way, self.name = way, name

    def fit(self, X, y):
        import package
        self.X, self.y = X, y

    def predict(self, X):
        tree = DecisionTreeClassifier(max_depth=WAYS[self.way](self.name), random_state=0)
        return tree.fit(self.X, self.y).predict(X)
"""


def reader(way, name="-", **keys):
    return {"use": "reader.py:Reader", "params": {"way": way, "name": name}} | keys


def test_a_fit_is_reused_only_while_all_that_it_read_is_seen_and_unchanged(tmp_path, monkeypatch):
    def set_depth(depth):
        for name in ("depth.txt", "package/depth.txt", "import.json"):
            write(tmp_path / name, str(depth))
        write(tmp_path / "loose/depth.py", f"DEPTH = {depth}")
        for number in range(depth):
            write(tmp_path / f"listed/{number}", "")

    write(tmp_path / "reader.py", READER)
    write(tmp_path / "package/__init__.py", "")
    at_import = f"""
        import functools, json, sklearn.tree
        DEPTH = json.load(open({str(tmp_path / "import.json")!r}))
        def make():
            return sklearn.tree.DecisionTreeClassifier(max_depth=DEPTH, random_state=0)
    """
    write(tmp_path / "at_import.py", at_import)
    seen = {
        "at import": "at_import.py:make",
        "file": reader("file", "depth.txt"),
        "resource": reader("resource", "depth.txt"),
        "variable": reader("variable", "TREE_DEPTH"),
        "listing": reader("listing", "listed"),
        "presence": reader("presence", "listed/5"),
        "module": reader("module", "loose/depth.py"),
        "script": reader("script", "loose/depth.py"),
    }
    unseen = {way: reader(way) for way in ("process", "socket", "ctypes", "database")}
    unseen["opened in C"] = reader("never opened", str(tmp_path / "depth.txt"))
    steady = {
        "scratch": reader("scratch"),
        "trusted": reader("process", "trusted", cache=True),
        "lightgbm": {"use": "lightgbm.LGBMClassifier", "params": {"n_estimators": 2}},
        "xgboost": {"use": "xgboost.XGBClassifier", "params": {"n_estimators": 2}},
        "boosting": {"use": "boosting", "params": {"max_iter": 2}},
        "forest": {"use": "forest", "params": {"n_estimators": 2, "n_jobs": 2}},
    }
    set_depth(1)
    run_learners(tmp_path, seen | unseen | steady, splits=2)
    assert counts(run_learners(tmp_path, seen | unseen | steady, splits=2)) == (
        2 * len(unseen),
        2 * len(seen | steady),
    )

    set_depth(9)
    monkeypatch.setenv("TREE_DEPTH", "top-secret")
    oracle = {"use": "tree", "params": {"max_depth": 9, "random_state": 0}}
    changed = run_learners(tmp_path, seen | steady | {"oracle": oracle}, splits=2)
    assert counts(changed) == (2 * len(seen) + 2, 2 * len(steady))
    scores = scores_of(changed).groupby("learner").score.agg(list)
    assert {name: scores[name] for name in seen} == dict.fromkeys(seen, scores["oracle"])
    assert not [file for file in tmp_path.glob("store/fits/*/*") if b"top-secret" in file.read_bytes()]


def test_the_workers_files_decide_and_not_the_drivers(tmp_path):
    write(tmp_path / "reader.py", READER.replace("HERE = os.path.dirname(__file__)", "HERE = '.'"))
    write(tmp_path / "package/__init__.py", "")
    learners = {"file": reader("file", "only_there.txt"), "dummy": "dummy"}
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.add_worker()
        made = []
        for depth in (1, 1, 9):
            write(tmp_path / "machine 2/only_there.txt", str(depth))
            made.append(counts(run_learners(tmp_path, learners, splits=2, execution=on(cluster.address))))
    assert made == [(4, 0), (0, 4), (2, 2)]
