"""Thresholds, the curve, whether to switch, and the report in a notebook."""

import inspect
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.svm import LinearSVC

import bakeoff
from bakeoff.tasks.config.config import Config
from bakeoff.tasks.fit.tuning import Training
from bakeoff.tasks.learners.search import Search
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.rows import Rows, Target
from bakeoff.tasks.split.parts import training_part
from tests.mixes.interfaces import shell

X, Y = make_classification(900, 6, weights=[0.8], flip_y=0.15, random_state=0)
QUIET = {"progress": False, "workers": 1}
COST = "cost:false_negative=8"


def text_of(report):
    return " ".join(repr(report).split())


def test_a_tuned_threshold_is_the_one_that_scikit_learn_finds():
    training = Training(lambda _: LogisticRegression(), Search({}, METRICS["f1"]), "tuned", seed=4, threads=1)
    tuned = training.train(None, X, Rows(Target(Y, (0, 1), 1)))
    folds = StratifiedKFold(5, shuffle=True, random_state=4)
    expected = TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=folds).fit(X, Y)
    assert tuned.threshold == pytest.approx(expected.best_threshold_)
    assert (tuned.predict(X, frozenset({"values"})).values == expected.predict(X)).all()


def test_a_fixed_threshold_is_for_the_positive_class_and_refit_ships_it(prefect):
    table = pd.DataFrame(X).add_prefix("x").assign(y=np.where(Y, "bad", "good"))
    table.to_csv("t.csv", index=False)
    options = "--learners", "linear,lightgbm", "--metric", "f1", "--positive", "bad", "--rounds", 1
    _, printed = shell("compare", "t.csv", "--target", "y", "--threshold", 0.3, *options, "--workers", 1)
    report = bakeoff.load(printed["files"]["folder"])
    said = report.predictions
    assert ((said["probability:bad"] >= 0.3) == (said.prediction == "bad")).all()
    assert (said.truth == table.y[said.row].to_numpy()).all()
    first = said.query("learner == 'linear' and split == 0")
    assert report.scores.score[0] == pytest.approx(f1_score(first.truth, first.prediction, pos_label="bad"))
    for learner in ("linear", "lightgbm"):
        assert shell("refit", report.folder, "--learner", learner, "--output", "m.joblib")[0] == 0
        model = joblib.load("m.joblib")
        assert ((model.predict_proba(table)[:, 0] >= 0.3) == (model.predict(table) == "bad")).all()


@pytest.mark.parametrize(
    ("learner", "y", "options", "message"),
    [
        ("linear", X[:, 0], {"threshold": 0.3}, "one target with two classes"),
        ("linear", Y, {"threshold": 30}, "between 0 and 1"),
        ("linear", Y, {"threshold": "tuned", "metric": "auc"}, "auc does not depend on a threshold"),
        (LinearSVC(), Y, {"threshold": 0.3}, "gives no probabilities"),
    ],
)
def test_a_threshold_that_cannot_work_is_refused(learner, y, options, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare({"a": learner, "b": "dummy"}, X[:, 1:], y, **options)


def test_the_answer_points_to_a_better_threshold_only_until_it_is_tuned(prefect):
    learners = {"a": LogisticRegression(), "b": LogisticRegression(C=0.5)}
    plain = bakeoff.compare(learners, X, Y, metric=COST, rounds=1, **QUIET)
    tuned = bakeoff.compare(learners, X, Y, metric=COST, rounds=1, threshold="tuned", **QUIET)
    promised = plain.to_dict()["datasets"][0]["diagnostics"]["threshold"]["gain"]
    assert 'threshold="tuned"' in text_of(plain)
    assert promised == pytest.approx(plain.estimates["mean"].min() - tuned.estimates["mean"].min(), rel=0.3)
    assert "threshold matters" not in text_of(tuned)


def test_a_choice_that_does_not_beat_a_constant_says_so_first(prefect):
    noise = bakeoff.compare(["linear", "knn"], X[::-1], Y, metric="error", rounds=1, **QUIET)
    assert 0 <= text_of(noise).index("linear is not shown to beat a constant") < text_of(noise).index("Use ")
    assert noise.to_dict()["datasets"][0]["diagnostics"]["constant"] == {
        "score": pytest.approx(Y.mean()),
        "label": "0",
    }
    assert "constant" not in text_of(
        bakeoff.compare(["linear", "knn"], X, Y, metric="auc", rounds=1, **QUIET)
    )


def test_a_baseline_that_is_not_beaten_is_kept(prefect):
    learners = {"old": LogisticRegression(C=0.1), "new": LogisticRegression(), "dummy": "dummy"}
    report = bakeoff.compare(learners, X, Y, metric="brier", baseline="old", rounds=3, **QUIET)
    assert (report.choice.learner, report.choice.beats_baseline) == ("new", False)
    assert text_of(report).startswith("Keep old. new has the lowest brier")
    most = float(text_of(report).split("could gain at most ")[1].split()[0].rstrip("."))
    assert most == pytest.approx(-report.comparisons.query("b == 'old'").low.min(), rel=0.1)
    with pytest.warns(UserWarning, match="new was not shown to beat the baseline, old"):
        report.refit()
    beaten = bakeoff.load(report.folder, baseline="dummy")
    assert (beaten.choice.beats_baseline, text_of(beaten)[:8]) == (True, "Use new.")


def test_the_curve_finds_a_growing_lead_and_scores_as_a_plain_loop(prefect):
    rng = np.random.default_rng(0)
    features = rng.uniform(-3, 3, (1500, 2))
    y = np.sin(2 * features).prod(axis=1) + rng.normal(0, 0.1, 1500)
    options = {"metric": "mae", "rounds": 2, "curve": True} | QUIET
    report = bakeoff.compare(["linear", "knn", "dummy"], features, y, baseline="dummy", **options)
    assert "the lead of knn over dummy is growing, and more rows still help knn" in text_of(report)
    assert report.curve.n_train.unique().tolist() == [125, 250, 500, 1000]
    splits, full = (pd.read_parquet(report.folder / part / "splits.parquet") for part in ("curve-1-in-8", ""))
    assert all(set(a) < set(b) for a, b in zip(splits.train, full.train, strict=True))
    assert all(set(a) == set(b) for a, b in zip(splits.test, full.test, strict=True))
    errors = [abs(y[split.test] - y[split.train].mean()).mean() for split in splits.itertuples()]
    assert report.curve.query("learner == 'dummy'")["mean"].iloc[0] == pytest.approx(np.mean(errors))
    pd.testing.assert_frame_equal(bakeoff.load(report.folder, sigma=1).curve, report.curve)
    assert report.plot("curve").axes[0].get_xlabel() == "training rows"
    with pytest.raises(bakeoff.InputError, match=r"No plot is called .* Choose from: .*curve-gap"):
        report.plot("roc")


def test_fits_that_fail_on_a_part_of_the_rows_are_counted_and_leave_the_verdict_whole(prefect):
    features = np.random.default_rng(0).normal(size=(150, 2))
    learners = {"knn": {"use": "knn", "params": {"n_neighbors": 20}}, "dummy": "dummy"}
    report = bakeoff.compare(learners, features, features.sum(axis=1), rounds=1, curve=True, **QUIET)
    assert report.curve.n_train.unique().tolist() == [25, 50, 100]
    assert "24 fits: 21 finished, 3 failed" in text_of(report)
    assert "The curve lacks 1/8 of the rows, on which knn failed" in text_of(report)
    assert (report.choice.learner, report.exit_code) == ("knn", 3)


def test_a_part_of_the_training_rows_has_whole_groups_or_the_latest_rows():
    train, rare = np.arange(40, 200), Target((np.arange(200) == 77) * 1, (0, 1), 1)
    grouped = Rows(rare, groups=np.arange(200) // 5)
    small, large = (training_part(grouped, train, divisor, seed=1) for divisor in (8, 2))
    assert set(np.bincount(small // 5)) == {0, 5}
    assert {77} < set(small) < set(large) < set(train)
    timed = Rows(rare, times=np.arange(200) // 2)
    assert training_part(timed, train, 4, seed=1).tolist() == list(range(160, 200))


def test_segments_and_other_metrics_are_tables(prefect):
    table = pd.DataFrame(X).add_prefix("x").assign(y=Y, side=np.where(X[:, 0] > 0, "up", "down"))
    options = {"metric": ["error", "auc"], "by": "side", "rounds": 1} | QUIET
    report = bakeoff.compare(["linear", "tree"], table, "y", **options)
    assert dict(report.segments.groupby("value").rows.first()) == dict(table.side.value_counts())
    means = report.scores.groupby(["metric", "learner"], observed=True).score.mean()
    assert dict(report.metrics.set_index(["metric", "learner"])["mean"]) == pytest.approx(dict(means))
    assert [path.name for path in Path(report.folder).glob("curve*")] == []


def test_an_editor_can_complete_each_option_of_a_config():
    named = inspect.signature(bakeoff.run).parameters.keys()
    assert Config.model_fields.keys() - named <= {"datasets", "learners", "resampling", "format"}
    assert named - {"config"} <= inspect.signature(bakeoff.compare).parameters.keys()
