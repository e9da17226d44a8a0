from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.publish import exit_code
from bakeoff.tasks.tables.table import table_from_frame
from tests.tasks.analyze.outside_evidence import by_split, summaries
from tests.tasks.external.files import report_of

RANDOM = np.random.default_rng(0)
THEN = RANDOM.uniform(0.6, 0.9, 10)
NOW = THEN - RANDOM.uniform(0.03, 0.05, 10)
TRUTH = np.arange(100) % 2


def against(now, then, rule="fail_if_worse"):
    return report_of(now, then and replace(then, run="monday"), baseline_run="previous", **{rule: True})


def test_each_learner_is_paired_with_its_earlier_self():
    report = against(by_split(x={"a": NOW, "b": THEN}), by_split(x={"b": THEN, "a": THEN}))
    worse, same = report.against_run[0].comparisons
    assert (worse.a, worse.b, worse.verdict, same.verdict) == ("a", "a", "b_better", "tied")
    assert worse.p_value == pytest.approx(stats.ttest_rel(NOW, THEN).pvalue)
    assert [(check.learner, check.baseline) for check in report.gate.failures] == [("a", "run monday")]


def test_splits_are_paired_by_their_rows_not_by_their_numbers():
    (pair,) = (
        against(by_split(first_split=4, x={"a": NOW[4:]}), by_split(x={"a": THEN})).against_run[0].comparisons
    )
    assert (pair.splits, pair.p_value) == (6, pytest.approx(stats.ttest_rel(NOW[4:], THEN[4:]).pvalue))


@pytest.mark.parametrize("change", [{"data_key": "old"}, {"first_split": 50}, {"first_split": 8}])
def test_other_data_or_other_splits_are_compared_unpaired(change):
    report = against(by_split("mae", x={"a": THEN + 0.2}), by_split("mae", x={"a": THEN}, **change))
    (check,) = report.gate.failures
    reach = stats.t.ppf(0.975, 9) * np.hypot(stats.sem(THEN), stats.sem(THEN))
    assert (check.paired, check.interval) == (False, pytest.approx((0.2 - reach, 0.2 + reach)))
    assert against(by_split("mae", x={"a": THEN}), by_split("mae", x={"a": THEN}, **change)).gate.passed


@pytest.mark.parametrize(
    ("then", "why"),
    [
        (by_split(y={"a": THEN}, z={"a": THEN}), "x is not in the earlier run"),
        (by_split(x={"a": THEN}, y={"a": THEN}), "The data set y is gone"),
        (by_split("auc", x={"a": THEN}), "no scores on accuracy"),
        (by_split(x={"b": THEN, "c": THEN}), "a is not in the earlier run"),
        (by_split(x={"a": THEN, "b": THEN}), "The learner b is gone"),
        (by_split(scheme="time", x={"a": THEN}), "split by time"),
        (by_split(scheme="summary", x={"a": THEN[:1]}), "a score for each split"),
    ],
)
def test_what_cannot_be_compared_exits_3_or_fails_the_strict_gate(then, why):
    report = against(by_split(x={"a": THEN}), then)
    assert exit_code(report) == 3 and why in report.gate.reason and "bakeoff accept" in report.gate.reason
    assert any(why in (earlier.unpaired or "") for earlier in report.against_run)
    assert exit_code(against(by_split(x={"a": THEN}), then, "fail_unless_as_good")) == 4


def test_a_renamed_learner_is_compared_with_the_one_that_is_gone():
    then = by_split(x={"a": THEN, "b": THEN})
    (check,) = against(by_split(x={"a": THEN, "c": NOW}), then).gate.failures
    assert (check.learner, check.baseline) == ("c", "b in run monday")
    assert against(by_split(x={"a": THEN, "c": THEN}), then).gate.passed


def test_a_renamed_data_set_is_found_by_its_content_or_as_the_only_one():
    now = by_split(x={"a": THEN}, y={"a": NOW})
    now.fits["dataset"] += " renamed"
    (check,) = against(now, by_split(x={"a": THEN}, y={"a": THEN})).gate.failures
    assert (check.dataset, check.references[0].dataset, check.paired) == ("y renamed", "y", True)
    assert against(by_split(x={"a": THEN - 0.3}), by_split(y={"a": THEN})).gate.failures


def test_a_gap_that_never_varies_does_not_pass_for_lack_of_a_test():
    worse, better = by_split("mae", x={"a": THEN[:5] + 9}), by_split("mae", x={"a": THEN[:5]})
    assert (exit_code(against(worse, better)), exit_code(against(better, worse))) == (3, 0)


def test_the_first_run_passes_and_says_that_it_is_the_first():
    gate = against(by_split(x={"a": NOW}), None).gate
    assert gate.passed and "first" in gate.reason


def test_a_fit_that_failed_in_the_earlier_run_makes_the_check_incomplete():
    gate = against(by_split(x={"a": THEN}), by_split(x={"a": [None, *THEN[1:]]})).gate
    assert (gate.passed, gate.checks[0].outcome) == (False, "incomplete")


def test_one_score_for_each_data_set_is_paired_across_them():
    assert against(summaries(a=NOW), summaries(a=THEN)).gate.failures[0].p_adjusted == 2 / 1024


def outside_scores(name, scores):
    frame = pd.DataFrame({"fold": range(len(scores)), "a": scores})
    return read_scores(
        table_from_frame(frame.sample(frac=1, random_state=len(name)), name), ScoresOptions(metric="auc")
    )


def test_outside_scores_are_paired_by_fold_whatever_the_files_are_called():
    assert against(outside_scores("tuesday.csv", NOW), outside_scores("monday.csv", THEN)).gate.failures
    (check,) = against(outside_scores("s.csv", NOW[:5]), outside_scores("s.csv", THEN)).gate.checks
    assert check.paired is False


def outside_predictions(wrong, truth=TRUTH, ids=range(100), odd=None):
    guess = np.where(np.isin(np.arange(100), wrong), 1 - truth if odd is None else odd, truth)
    frame = pd.DataFrame({"id": ids, "y": truth, "a": guess})
    return read_predictions(table_from_frame(frame, "p.csv"), PredictionsOptions(truth="y"))


@pytest.mark.parametrize("odd", [None, 7])
def test_outside_predictions_are_paired_row_by_row(odd):
    report = against(outside_predictions(range(1, 10), odd=odd), outside_predictions([0]))
    assert report.gate.failures[0].p_adjusted == pytest.approx(0.021484, abs=5e-7)


@pytest.mark.parametrize("change", [{"truth": 1 - TRUTH}, {"ids": range(100, 200)}])
def test_predictions_of_other_rows_get_newcombes_interval(change):
    (check,) = against(outside_predictions(range(20), **change), outside_predictions([0])).gate.failures
    assert check.interval == pytest.approx(confint_proportions_2indep(20, 100, 1, 100, method="newcomb"))
