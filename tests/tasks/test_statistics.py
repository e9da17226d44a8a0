import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from bakeoff.tasks.model.evidence import Evidence, scores_table
from bakeoff.tasks.model.messages import InputError
from tests.tasks.analyze.score_tables import from_scores, pair_of, report_of, result_of, score_rows

GOOD, BAD = np.random.default_rng(0).normal([[0.1], [0.3]], 0.01, size=(2, 30))


@pytest.mark.parametrize("lost", [None, np.nan, np.inf])
def test_a_learner_that_fails_on_3_of_30_splits_is_incomplete_and_has_no_mean(lost):
    report = report_of(from_scores({"a": [lost] * 3 + list(GOOD[3:]), "b": BAD}))
    (estimate, _), (pair,) = report.datasets[0].estimates, report.datasets[0].comparisons
    assert (pair.verdict, pair.splits) == ("incomplete", 27)
    assert pair.difference == pytest.approx((GOOD - BAD)[3:].mean())
    assert (estimate.mean, estimate.mean_finished) == (None, pytest.approx(GOOD[3:].mean()))
    assert [failure.count for failure in estimate.failures] == [3]
    assert (report.fits.total, report.fits.failed) == (60, 3)


def test_a_learner_that_never_finishes_leaves_the_other_pairs_their_verdicts():
    result = result_of(from_scores({"broken": [None] * 30, "good": GOOD, "bad": BAD}))
    assert [pair.verdict for pair in result.comparisons] == ["incomplete", "incomplete", "a_better"]
    assert result.comparisons[0].difference is None


def test_scores_that_cover_different_splits_are_paired_by_split_and_incomplete():
    rows = score_rows({"a": GOOD})[5:] + score_rows({"b": BAD})[:25]
    pair = pair_of(Evidence(scores_table(rows)))
    assert (pair.verdict, pair.splits) == ("incomplete", 20)
    assert pair.difference == pytest.approx((GOOD - BAD)[5:25].mean())


def test_a_learner_that_stopped_early_is_complete_at_its_own_splits():
    result = result_of(from_scores({"a": GOOD[:10], "b": BAD, "c": BAD[::-1]}, stop_early=True, n_splits=30))
    assert [(pair.verdict, pair.splits) for pair in result.comparisons] == [
        ("a_better", 10),
        ("a_better", 10),
        ("inconclusive", 30),
    ]
    assert any("10 of 30 splits" in note for note in result.notes)


def test_a_learner_with_no_errors_gets_at_least_wilsons_interval_on_all_the_rows():
    low, high = result_of(from_scores({"a": np.zeros(30)})).estimates[0].interval
    wilson = proportion_confint(0, 1000, method="wilson")[1]
    assert low == 0
    assert wilson <= high < 1.2 * wilson


def test_the_interval_of_an_auc_rests_on_the_rarer_class():
    low, _ = result_of(from_scores({"a": np.ones(30)}, metric="auc", n_rarest=20)).estimates[0].interval
    assert low <= proportion_confint(20, 20, method="wilson")[0]


def test_the_deciding_metric_alone_takes_the_users_margin():
    rows = score_rows({"a": GOOD, "b": BAD}, metric="mse", decides=False) + score_rows({"a": GOOD, "b": BAD})
    result = result_of(Evidence(scores_table(rows)), margin=0.5)
    assert (result.metric, result.margin) == ("error", 0.5)
    assert result.other_metrics[0].margin == pytest.approx(GOOD.mean() / 100)


def test_one_score_a_data_set_is_judged_across_data_sets_only():
    rows = [
        row
        for at in range(6)
        for row in score_rows({"a": [GOOD[at]], "b": [BAD[at]]}, dataset=f"set {at}", scheme="summary")
    ]
    report = report_of(Evidence(scores_table(rows)))
    assert all(not result.comparisons and result.estimates[0].interval is None for result in report.datasets)
    assert report.overall.comparisons[0].p_value == pytest.approx(2 / 64)


@pytest.mark.parametrize(
    ("splits", "design"),
    [
        (30, {"n_train": 600, "n_test": 400, "n_groups": 40}),
        (10, {"scheme": "kfold", "folds": 10, "n_train": 900, "n_test": 100}),
        (30, {"scheme": "kfold", "folds": 10, "n_train": 900, "n_test": 100}),
        (25, {"n_train": 800, "n_test": 200}),
    ],
)
def test_scores_alone_are_judged_by_a_wider_test_than_the_corrected_one(splits, design):
    result = result_of(from_scores({"a": GOOD[:splits], "b": BAD[:splits]}, **design))
    tests, ratio = result.comparisons[0].tests, design["n_test"] / design["n_train"]
    plain = stats.ttest_rel(GOOD[:splits], BAD[:splits]).statistic
    assert result.comparisons[0].method == "t_floor"
    assert tests["t"].statistic == pytest.approx(plain / (1 + splits * ratio) ** 0.5)
    assert tests["t_floor"].statistic == pytest.approx(
        plain / (1 + splits * (ratio + 0.9 * ratio**0.5)) ** 0.5
    )
    assert any("sharper verdict" in note for note in result.notes)


def test_the_sign_test_gives_the_smallest_p_that_its_splits_allow():
    halves = result_of(from_scores({"a": GOOD, "b": BAD}, n_train=500, n_test=500))
    assert halves.comparisons[0].tests["sign"].smallest_p == pytest.approx(2 / 31, abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no scores"),
        (score_rows({"forest": GOOD}), {"baseline": "forrest"}, 'Did you mean "forest"'),
        (score_rows({"a": GOOD}) * 2, {}, '2 rows for "a" on split 0'),
    ],
)
def test_scores_that_cannot_be_analysed_are_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        report_of(Evidence(scores_table(rows)), **options)
