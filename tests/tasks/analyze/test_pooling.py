"""Splits that are too small for a metric, against scikit-learn's score of all their rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import bakeoff
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from tests.shared import shared_file
from tests.tasks.analyze.score_tables import from_learners, pair_of


def means_of(report):
    return dict(zip(report.estimates["learner"], report.estimates["mean"], strict=True))


def test_folds_with_one_class_do_not_make_a_constant_the_best(tmp_path):
    table = pd.read_csv(shared_file("failing/one_class_folds.csv"))
    predictions = {name: table[name] for name in ("careful", "always_well")}
    report = bakeoff.compare_predictions(
        table.truth,
        predictions,
        fold_column=table.fold,
        id=table.id,
        metric="balanced_accuracy",
        store=tmp_path,
    )
    careful = metrics.balanced_accuracy_score(table.truth, table.careful)
    assert means_of(report) == pytest.approx({"careful": careful, "always_well": 0.5})
    assert report.choice.learner == "careful"
    assert report.scores.groupby("learner").score.mean().to_dict() == pytest.approx(means_of(report))
    assert "scored together" in report.to_dict()["datasets"][0]["notes"][-1]


def test_blocks_in_time_without_the_rare_class_leave_a_dummy_at_one_half(prefect):
    report = bakeoff.compare(
        ["linear", "dummy"], shared_file("failing/rare_in_time.csv"), "fault", time="day"
    )
    assert means_of(report)["dummy"] == pytest.approx(0.5)


def spread_of_errors(truth, said):
    return np.std(truth - said, ddof=1)


@pytest.mark.parametrize(
    ("metric", "oracle", "weighted"),
    [
        ("rmse", metrics.root_mean_squared_error, False),
        ("r2", metrics.r2_score, False),
        ("median_absolute_error", metrics.median_absolute_error, False),
        (bakeoff.metric(spread_of_errors, higher_is_better=False), spread_of_errors, False),
        ("mae", metrics.mean_absolute_error, True),
    ],
    ids=["rmse", "r2", "median", "own", "weights"],
)
def test_leave_one_out_gives_the_score_of_all_rows(prefect, metric, oracle, weighted):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(16, 2)), random.lognormal(size=16)
    y, weighting = X[:, 0] + random.normal(size=16), {"sample_weight": weights} if weighted else {}
    learners = {"ridge": {"use": Ridge(), "preprocess": "none"}, "dummy": "dummy"}
    options = {"weight": weights} if weighted else {}
    report = bakeoff.compare(learners, X, y, cv=LeaveOneOut(), metric=metric, **options)
    said = cross_val_predict(Ridge(), X, y, cv=LeaveOneOut(), params=weighting)
    assert (report.exit_code, means_of(report)["ridge"]) == (0, pytest.approx(oracle(y, said, **weighting)))
    again = bakeoff.load(report.folder, alpha=0.1)
    assert again.comparisons.p_value[0] == pytest.approx(report.comparisons.p_value[0])


def test_equal_predictors_on_folds_of_one_class_seldom_get_a_winner():
    random, winners = np.random.default_rng(1), 0
    for _ in range(100):
        labels = np.r_[0, 1, random.random(298) < 0.05].astype(int)
        # Both have a balanced accuracy of 0.5, but one nearly always says the common class.
        said = {"timid": random.random(300) < 0.02, "bold": random.random(300) < 0.5}
        learners = {
            name: lambda split, values=values: Prediction(values[split.test] * 1)
            for name, values in said.items()
        }
        rows = Rows(Target(labels, (0, 1), 1), times=np.arange(300))
        winners += pair_of(from_learners(rows, learners, "balanced_accuracy")).verdict.endswith("better")
    assert winners <= 5


def test_a_segment_is_scored_together_where_its_part_of_a_fold_lacks_a_class(tmp_path):
    row = np.arange(200)
    truth, region = np.where(row < 100, row % 3 == 0, row % 25 == 0), np.where(row < 100, "north", "south")
    report = bakeoff.compare_predictions(
        truth,
        {"never": np.zeros(200, bool), "right": truth},
        fold_column=row % 5,
        id=row,
        by={"region": region},
        metric="balanced_accuracy",
        store=tmp_path,
    )
    segments = report.to_dict()["datasets"][0]["segments"]
    assert [segment["estimates"][0]["mean"] for segment in segments] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": LeaveOneOut(), "metric": "auc"}, "test set 0 are all of one class, so they have no auc"),
        ({"time": np.arange(60), "metric": "balanced_accuracy"}, 'All the test rows are of the class "0"'),
    ],
)
def test_what_scoring_together_cannot_mend_is_refused_before_any_fit(tmp_path, options, message):
    X, y = np.random.default_rng(0).normal(size=(60, 2)), np.r_[np.arange(20) % 2, np.zeros(40, int)]
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare(["linear", "dummy"], X, y, store=tmp_path, **options)


def test_a_segment_counts_only_the_rows_that_were_tested(prefect):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=300), "shop": random.choice(["a", "b"], 300)})
    table["y"] = table.x + random.normal(size=300)
    report = bakeoff.compare(["linear", "dummy"], table, "y", scheme="holdout", by="shop")
    assert sum(segment["rows"] for segment in report.to_dict()["datasets"][0]["segments"]) == 120
