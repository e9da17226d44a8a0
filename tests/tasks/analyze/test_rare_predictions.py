"""Learners that predict some class for a handful of rows, or for none."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bakeoff
from bakeoff.stats_core.outcomes import NamedTarget
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.store.record import read_evidence
from tests.tasks.analyze.heldout_evidence import chances, holdout, labels, two_classes
from tests.tasks.analyze.score_tables import from_learners, pair_of, report_of, result_of
from tests.tasks.external.files import csv_of

ROWS = 600
TRUTH = (np.arange(ROWS) % 10 == 0).astype(np.int64)
NEVER = np.zeros(ROWS, np.int64)
OWN = bakeoff.metric(lambda y, said: y @ said / max(said.sum(), 1), name="hits", higher_is_better=True)


def right_on(rows):
    """Positive for so many of the positive rows, spread evenly, and for no other."""
    return np.isin(np.arange(ROWS), np.flatnonzero(TRUTH)[:: 60 // rows]).astype(np.int64)


def on_splits(scheme, metric="precision", **predictions):
    rows = Rows(two_classes(TRUTH), times=np.arange(ROWS) if scheme == "time" else None)
    learners = {name: lambda split, said=said: said.take(split.test) for name, said in predictions.items()}
    return from_learners(rows, learners, metric, scheme=scheme)


@pytest.mark.parametrize("metric", ["precision", "precision_macro", "mcc"])
def test_equal_predictors_that_seldom_say_yes_get_few_false_winners(metric):
    random, trials, winners = np.random.default_rng(0), 100, 0
    for _ in range(trials):
        truth = random.random(300) < 0.1
        said = random.random((2, 300)) < np.where(truth, 0.07, 0.001)
        evidence = holdout(metric, two_classes(truth), dict(zip("ab", map(labels, said), strict=True)))
        winners += pair_of(evidence).verdict.endswith("better")
    assert winners <= stats.binom.ppf(0.95, trials, 0.05)


@pytest.mark.parametrize("scheme", ["adaptive", "subsample", "5x2", "time", "holdout"])
def test_a_few_right_predictions_do_not_beat_none_by_precision(scheme):
    report = report_of(on_splits(scheme, few=labels(right_on(12)), none=labels(NEVER)))
    assert report.datasets[0].comparisons[0].verdict == "inconclusive"
    assert any("none is known only roughly" in warning for warning in report.warnings)


@pytest.mark.parametrize("scheme", ["adaptive", "time", "holdout"])
def test_a_constant_is_still_beaten_by_precision(scheme):
    report = report_of(on_splits(scheme, good=labels(right_on(60)), constant=chances(np.full(ROWS, 0.1))))
    assert report.datasets[0].comparisons[0].verdict == "a_better"
    assert not any("roughly" in warning for warning in report.warnings)


def test_two_right_predictions_of_two_leave_the_precision_as_open_as_a_binomial_does():
    low, high = (
        result_of(holdout("precision", two_classes(TRUTH), {"a": labels(right_on(2))})).estimates[0].interval
    )
    assert low == pytest.approx(stats.binomtest(2, 2).proportion_ci(method="wilson").low, abs=0.1)
    assert high == pytest.approx(1)


def test_your_own_precision_gets_the_same_verdict():
    predictions = {"few": labels(right_on(4)), "none": labels(NEVER)}
    own, built_in = (pair_of(holdout(m, two_classes(TRUTH), predictions)) for m in (OWN, "precision"))
    assert own.verdict == "inconclusive" and own.p_value == pytest.approx(built_in.p_value)


def test_a_label_among_several_counts_too():
    target = Target(
        np.c_[TRUTH, np.arange(ROWS) % 2] * 1.0, several=tuple(NamedTarget(n, (0, 1), 1) for n in "xy")
    )
    few, none = (Prediction(np.c_[said, target.values[:, 1]]) for said in (right_on(4), NEVER))
    evidence = holdout(for_targets(METRICS["precision_macro"], target), target, {"few": few, "none": none})
    assert pair_of(evidence).difference == 0.5 and pair_of(evidence).verdict == "inconclusive"


def by_seed():
    learners = {"few": [right_on(4)] * 4 + [right_on(4) | (np.arange(ROWS) == 1)], "none": [NEVER] * 5}
    return pd.concat(
        pd.DataFrame({"id": range(ROWS), "model": name, "seed": seed, "y_true": TRUTH, "y_pred": said})
        for name, seeds in learners.items()
        for seed, said in enumerate(seeds)
    )


def test_seeds_that_agree_on_a_few_rows_do_not_make_them_more():
    pair = pair_of(
        read_predictions(csv_of(by_seed()), PredictionsOptions(truth="y_true", metric="precision"))
    )
    assert (pair.method, pair.verdict) == ("seeds", "inconclusive")


def test_a_stored_run_gives_the_same_interval_without_the_code_of_your_metric(tmp_path):
    said = {"few": right_on(12), "none": NEVER}
    fresh = bakeoff.compare_predictions(
        TRUTH, said, metric=OWN, fold_column=np.arange(ROWS) % 3, id=np.arange(ROWS), store=tmp_path
    )
    (folder,) = (path.parent for path in tmp_path.rglob("run.json"))
    stored = read_evidence(folder)
    assert not stored.own_metrics and pair_of(stored).verdict == "inconclusive"
    assert pair_of(stored).interval == pytest.approx(
        fresh.to_dict()["datasets"][0]["comparisons"][0]["interval"]
    )


def test_four_more_hits_do_not_win_by_f1_where_the_sign_test_gives_an_eighth():
    hits = np.isin(np.arange(ROWS), np.flatnonzero(TRUTH)[:5]).astype(np.int64)
    one = (np.arange(ROWS) == 0).astype(np.int64)
    pair = pair_of(holdout("f1", two_classes(TRUTH), {"five": labels(hits), "one": labels(one)}))
    assert pair.p_value > stats.binomtest(0, 4).pvalue / 2


def test_with_seeds_a_rare_class_limits_the_degrees_of_freedom():
    random, truth = np.random.default_rng(0), (np.arange(ROWS) < 5).astype(np.int64)
    table = pd.concat(
        pd.DataFrame(
            {"id": range(ROWS), "seed": seed, "y": truth, "a": random.random(ROWS), "b": random.random(ROWS)}
        )
        for seed in range(3)
    )
    pair = pair_of(read_predictions(csv_of(table), PredictionsOptions(truth="y", metric="auc")))
    assert pair.method == "seeds" and pair.tests["seeds"].df < 2 * 5
