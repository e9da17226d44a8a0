import json
import signal
import socket
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import bakeoff
from tests.flows.unruly import fits_begun, unruly
from tests.running import Command, eventually, flow_run, listening_hosts, task_runs, write
from tests.shared import shared_file


def stored(report, name):
    return pd.read_parquet(Path(report["files"]["folder"], f"{name}.parquet"))


def made_up_passengers():
    """Like the Titanic's table: numbers with gaps, categories and a 0/1 target."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "name": [f"passenger {number}" for number in range(400)],
            "pclass": random.integers(1, 4, 400),
            "age": np.where(random.random(400) < 0.2, np.nan, random.uniform(1, 80, 400).round(1)),
            "fare": random.lognormal(3, 1, 400).round(2),
            "sex": random.choice(["female", "male"], 400),
            "embarked": random.choice(list("CQS"), 400),
        }
    )
    chance = 0.2 + 0.5 * (table.sex == "female") + 0.1 * (3 - table.pclass)
    table.assign(survived=(random.random(400) < chance).astype(int)).to_csv("passengers.csv", index=False)
    return Path("passengers.csv")


def bundled_diabetes():
    load_diabetes(as_frame=True, scaled=False).frame.to_csv("diabetes.csv", index=False)
    return Path("diabetes.csv")


@pytest.mark.parametrize("find", [made_up_passengers, partial(shared_file, "tables/titanic.csv")])
def test_scores_equal_those_of_a_plain_loop_on_the_stored_splits(prefect, find):
    path = find()
    table = pd.read_csv(path)
    name = {column.lower(): column for column in table}
    numbers, categories = [name[c] for c in ("pclass", "age", "fare")], [name["sex"], name["embarked"]]
    target = name["survived"]
    dropped = ",".join(column for column in table if column not in {*numbers, *categories, target})
    arguments = "--target", target, "--drop", dropped, "--splits", 4, "--metric", "error,auc,log_loss"
    report = Command("compare", path, *arguments, "--json").finish().json

    assert [estimate["learner"] for estimate in report["datasets"][0]["estimates"]] == ["linear", "forest"]
    scores = stored(report, "scores").set_index(["learner", "metric", "split"]).sort_index()
    for split in stored(report, "splits").itertuples():
        train, test = table.iloc[split.train], table.iloc[split.test]
        encoder = make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            (OneHotEncoder(handle_unknown="ignore"), categories),
        )
        model = make_pipeline(encoder, LogisticRegression(max_iter=1000)).fit(train, train[target])
        chances = model.predict_proba(test)[:, 1]
        ours = scores.xs(("linear", split.split), level=["learner", "split"])
        assert ours.score["error"] == pytest.approx(1 - model.score(test, test[target]))
        assert ours.train_score["error"] == pytest.approx(1 - model.score(train, train[target]))
        assert ours.score["auc"] == pytest.approx(metrics.roc_auc_score(test[target], chances))
        assert ours.score["log_loss"] == pytest.approx(metrics.log_loss(test[target], chances))


@pytest.mark.parametrize("find", [bundled_diabetes, partial(shared_file, "tables/concrete.csv")])
def test_predictions_equal_those_of_a_plain_loop_over_folds(prefect, find):
    path = find()
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    plain = {"linear": Ridge(), "tree": DecisionTreeRegressor(random_state=3)}
    learners = {"linear": "linear", "tree": {"use": "tree", "params": {"random_state": 3}}}
    report = bakeoff.compare(learners, path, y.name, scheme="kfold", folds=3, workers=1).to_dict()

    predictions, scores = stored(report, "predictions"), stored(report, "scores")
    for split in stored(report, "splits").itertuples():
        for learner, estimator in plain.items():
            model = make_pipeline(StandardScaler(), estimator).fit(X.iloc[split.train], y.iloc[split.train])
            expected = model.predict(X.iloc[split.test])
            here = f"learner == '{learner}' and split == {split.split}"
            assert list(predictions.query(here).row) == list(split.test)
            np.testing.assert_allclose(predictions.query(here).prediction, expected)
            assert scores.query(here).score.item() == pytest.approx(
                np.mean((expected - y.iloc[split.test]) ** 2)
            )


def test_prefect_shows_each_fit_the_failed_ones_as_failed_and_the_summary(prefect, tmp_path):
    learners = {"flaky": unruly(tmp_path, "raises", on=[1]), "loud {x}": unruly(tmp_path, "chatters")}
    values = {"datasets": {"churn": "sklearn:iris"}, "learners": learners, "resampling": {"splits": 2}}
    command = Command("run", write(tmp_path / "c.yaml", json.dumps(values)), "--json", "--workers", 1).finish(
        3
    )
    assert "chatter" not in command.out.replace("chatters", "")

    run = flow_run(prefect, command.json)
    assert run.state.is_failed()
    assert run.state.message.startswith("c: 1 of 4 fits failed. flaky: 1 fit failed on churn: ValueError")
    tasks = task_runs(prefect, run, count=9)
    assert {name for name, task in tasks.items() if not task.state.is_completed()} == {
        "fit flaky · churn · split 1"
    }
    assert "ValueError (unruly.py, line" in tasks["fit flaky · churn · split 1"].state.message
    assert {"fit loud {x} · churn · split 0", "statistics", "report"} < tasks.keys()
    (artifact,) = [artifact for artifact in prefect.read_artifacts() if artifact.flow_run_id == run.id]
    assert (artifact.type, artifact.data) == ("markdown", Path(command.json["files"]["md"]).read_text())


def test_a_failed_gate_fails_the_flow_and_a_passed_one_completes_it(prefect):
    options = {"splits": 5, "fail_if_worse": True, "workers": 1}
    failed = bakeoff.compare(["linear", "dummy"], "sklearn:iris", baseline="linear", **options)
    passed = bakeoff.compare(["linear", "dummy"], "sklearn:iris", baseline="dummy", **options)
    assert (failed.exit_code, passed.exit_code) == (4, 0)
    assert flow_run(prefect, failed.to_dict()).state.is_failed()
    assert flow_run(prefect, passed.to_dict()).state.is_completed()


def test_a_learner_is_gated_against_its_own_earlier_self(prefect):
    options = {"splits": 5, "baseline_run": "previous", "fail_if_worse": True, "workers": 1}
    first = bakeoff.compare({"model": "linear"}, "sklearn:iris", **options)
    worse = bakeoff.compare({"model": "dummy"}, "sklearn:iris", **options)
    assert (first.exit_code, worse.exit_code) == (0, 4)
    assert worse.to_dict()["against_run"][0]["run"] == first.to_dict()["run"]
    assert bakeoff.load(worse.folder, alpha=0.05).to_dict() == worse.to_dict()


def test_with_no_server_a_quiet_private_one_serves_and_is_gone_even_after_kill_9(tmp_path):
    home = tmp_path / "new home"
    values = {"datasets": ["sklearn:iris"], "learners": {"a": unruly(tmp_path, "waits"), "b": "tree"}}
    config = write(tmp_path / "c.yaml", json.dumps(values | {"resampling": {"splits": 2}}))
    # A proxy that is not there: nothing may be sent through it.
    proxies = dict.fromkeys(["http_proxy", "https_proxy"], f"http://127.0.0.1:{unused_port()}")
    proxies["all_proxy"] = f"socks5://127.0.0.1:{unused_port()}"
    users_database = write(home / "prefect.db", "the user's own")
    options = {"cwd": tmp_path, "env": {"PREFECT_HOME": str(home), "no_proxy": ""} | proxies}
    with Command("run", config, **options) as killed:
        eventually(lambda: fits_begun(tmp_path, "waits") and listening_hosts(killed.family()))
        assert listening_hosts(killed.family()) == {"127.0.0.1"}
        killed.process.send_signal(signal.SIGKILL)
        eventually(lambda: not killed.family(), seconds=30)

    (tmp_path / "waits.go").touch()
    command = Command("run", config, "--json", **options).finish()
    assert not command.family()
    assert not [line for line in command.err.splitlines() if not line.startswith(("warning: ", "4/4"))]
    assert not (home / "profiles.toml").exists()
    assert users_database.read_text() == "the user's own"
    (database,) = home.glob("bakeoff/prefect-*/prefect.db")
    latest = "SELECT id FROM flow_run ORDER BY created DESC LIMIT 1"
    tasks = sqlite3.connect(database).execute(
        f"SELECT state_type FROM task_run WHERE flow_run_id = ({latest})"
    )
    assert tasks.fetchall() == [("COMPLETED",)] * 9


def test_a_configured_server_that_is_down_is_named(tmp_path):
    url = f"http://127.0.0.1:{unused_port()}/api"
    command = Command("compare", "sklearn:iris", cwd=tmp_path, env={"PREFECT_API_URL": url}).finish(2)
    assert f"The Prefect server at {url} does not answer" in command.err


def unused_port():
    """One that this test has just held itself."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
