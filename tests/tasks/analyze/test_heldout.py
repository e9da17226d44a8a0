import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from bakeoff.tasks.metrics import METRICS, Metric
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Prediction, Target
from tests.tasks.analyze.heldout_evidence import chances, holdout, labels, result_of, two_classes

RANDOM = np.random.default_rng(0)
TRUTH = np.arange(100) % 2
NUMBERS, NOISE = RANDOM.normal(size=100), RANDOM.normal(size=(2, 100))
SHARP, BLUNT = stats.norm.cdf(2 * TRUTH - 1 + NOISE[0]), stats.norm.cdf(0.5 * TRUTH - 0.25 + NOISE[1])


def wrong_on(rows, truth=TRUTH):
    return labels(np.where(np.isin(np.arange(len(truth)), rows), 1 - truth, truth))


def regression(metric, **more):
    outputs = {"a": Prediction(NUMBERS + NOISE[0]), "b": Prediction(NUMBERS + 1.5 * NOISE[1])}
    return holdout(metric, Target(NUMBERS), outputs, **more)


def of_40_rows(errors):
    return result_of(
        holdout("error", two_classes(TRUTH[:40]), {"a": wrong_on(range(errors), TRUTH[:40])})
    ).estimates[0]


def test_12_errors_in_40_rows():
    found = of_40_rows(12)
    expected = {"wald": (0.1580, 0.4420), "wilson": (0.1807, 0.4543), "exact": (0.1656, 0.4653)}
    assert found.intervals == {name: pytest.approx(ends, abs=5e-5) for name, ends in expected.items()}
    assert (found.mean, found.interval) == (0.3, found.intervals["wilson"])


def test_no_errors_never_headline_an_interval_of_no_width():
    found = of_40_rows(0)
    assert found.interval == pytest.approx((0, 0.0876), abs=5e-5)
    assert found.intervals["exact"] == pytest.approx((0, 0.0881), abs=5e-5)


@pytest.mark.parametrize("metric", ["error", "accuracy"])
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_nine_disagreements_to_one_give_one_p_value_and_winner_however_they_are_put(metric, order):
    outputs = {"a": wrong_on([0, 50]), "b": wrong_on([*range(1, 10), 50])}
    (pair,) = result_of(
        holdout(metric, two_classes(TRUTH), {name: outputs[name] for name in order})
    ).comparisons
    assert (pair.method, pair.p_value) == ("mcnemar", pytest.approx(0.021484, abs=5e-7))
    assert pair.verdict == ("a_better" if order == "ab" else "b_better")
    assert pair.tests["mcnemar"].wins == (9 if order == "ab" else 1)
    assert pair.interval[0] * pair.interval[1] > 0 and pair.interval[0] < pair.difference < pair.interval[1]


def test_three_pairs_share_alpha():
    outputs = {"a": wrong_on([0]), "b": wrong_on(range(1, 10)), "c": wrong_on([0])}
    pair = result_of(holdout("error", two_classes(TRUTH), outputs)).comparisons[0]
    assert (pair.verdict, pair.p_adjusted) == ("inconclusive", pytest.approx(3 * 22 / 1024))
    assert pair.interval[0] < 0 < pair.interval[1] and pair.advice.rows_needed > 100


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", METRICS)
def test_the_same_predictions_twice_are_tied(name):
    classes = METRICS[name].task == "classification"
    target, output = (
        (two_classes(TRUTH), chances(SHARP)) if classes else (Target(abs(NUMBERS)), Prediction(abs(NOISE[0])))
    )
    (pair,) = result_of(holdout(name, target, {"a": output, "b": output})).comparisons
    assert (pair.verdict, pair.p_value, pair.difference) == ("tied", 1, 0)


@pytest.mark.parametrize(("metric", "power"), [("mse", 2), ("mae", 1)])
def test_row_losses_get_scipys_paired_t_test_and_the_z_test(metric, power):
    a, b = np.abs(NOISE[0]) ** power, np.abs(1.5 * NOISE[1]) ** power
    (pair,), expected = result_of(regression(metric)).comparisons, stats.ttest_rel(a, b)
    assert (pair.method, pair.p_value) == ("t", pytest.approx(expected.pvalue))
    assert pair.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert pair.tests["t"].p_less == pytest.approx(stats.ttest_rel(a, b, alternative="less").pvalue)
    assert pair.tests["z"].p_less == pytest.approx(stats.norm.cdf(expected.statistic))


def test_a_mean_loss_gets_the_t_interval_or_with_a_known_sigma_the_z_interval():
    losses = np.abs(NOISE[0])
    found, known = (result_of(regression("mae"), sigma=sigma).estimates[0] for sigma in (None, 0.6))
    assert found.interval == pytest.approx(stats.t.interval(0.95, 99, losses.mean(), stats.sem(losses)))
    assert (
        known.interval
        == known.intervals["z"]
        == pytest.approx(stats.norm.interval(0.95, losses.mean(), 0.06))
    )


def test_groups_give_the_t_test_of_their_mean_losses():
    by_group = (np.abs(NOISE[0]) - np.abs(1.5 * NOISE[1])).reshape(10, 10).mean(axis=1)
    (pair,) = result_of(regression("mae", groups=np.arange(100) // 10)).comparisons
    assert pair.p_value == pytest.approx(stats.ttest_1samp(by_group, 0).pvalue)


def test_one_group_gives_no_interval_and_no_test():
    found = result_of(regression("mae", groups=np.zeros(100, int)))
    assert (found.estimates[0].interval, found.comparisons[0].p_value) == (None, None)
    assert any("one group" in caution for caution in found.cautions)


def test_copies_of_a_row_are_one_piece_of_evidence():
    outputs = {"a": wrong_on([]), "b": wrong_on(range(10))}
    copies = np.r_[np.zeros(10, int), np.arange(1, 91)]
    assert result_of(holdout("error", two_classes(TRUTH), outputs)).comparisons[0].verdict == "a_better"
    assert (
        result_of(holdout("error", two_classes(TRUTH), outputs, repeats=copies)).comparisons[0].verdict
        == "inconclusive"
    )


def test_the_bootstraps_standard_error_of_an_auc_gap_is_near_delongs():
    won = [1.0 * (each[TRUTH == 1, None] > each[TRUTH == 0]) for each in (SHARP, BLUNT)]
    gap = won[0] - won[1]
    delong = np.hypot(stats.sem(gap.mean(axis=0)), stats.sem(gap.mean(axis=1)))
    (pair,) = result_of(
        holdout("auc", two_classes(TRUTH), {"a": chances(SHARP), "b": chances(BLUNT)})
    ).comparisons
    assert (pair.method, pair.verdict, pair.difference) == (
        "bootstrap",
        "a_better",
        pytest.approx(gap.mean()),
    )
    assert pair.tests["bootstrap"].standard_error == pytest.approx(delong, rel=0.08)


@pytest.mark.parametrize("metric", ["auc", "f1"])
def test_shuffled_rows_and_swapped_predictors_give_the_same_bootstrap(metric):
    order = np.random.default_rng(1).permutation(100)
    first = result_of(holdout(metric, two_classes(TRUTH), {"a": chances(SHARP), "b": chances(BLUNT)}))
    second = result_of(
        holdout(metric, two_classes(TRUTH[order]), {"b": chances(BLUNT[order]), "a": chances(SHARP[order])})
    )
    assert first.comparisons[0].p_value == pytest.approx(second.comparisons[0].p_value)


def test_a_users_own_metric_gets_the_bootstrap_of_its_built_in_twin():
    mine = Metric(
        "mine", False, lambda target, output: np.sqrt(np.mean((target.values - output.values) ** 2))
    )
    own, built_in = (result_of(regression(metric)).comparisons[0] for metric in (mine, "rmse"))
    assert own.interval == pytest.approx(built_in.interval)
    assert own.difference == pytest.approx(
        sk.root_mean_squared_error(0 * NUMBERS, NOISE[0])
        - sk.root_mean_squared_error(0 * NUMBERS, 1.5 * NOISE[1])
    )


def test_a_perfect_predictor_beats_a_constant_one_on_auc_with_finite_intervals():
    outputs = {"perfect": chances(1.0 * TRUTH), "dummy": chances(np.full(100, 0.5)), "third": chances(BLUNT)}
    found = result_of(holdout("auc", two_classes(TRUTH), outputs))
    assert found.comparisons[0].verdict == "a_better" and 0 < found.comparisons[0].interval[0] < 0.5
    assert all(0 <= each.interval[0] < each.interval[1] <= 1 for each in found.estimates)


def test_a_failed_predictor_makes_its_pairs_incomplete():
    found = result_of(holdout("error", two_classes(TRUTH), {"a": wrong_on([1]), "b": None}))
    assert (found.comparisons[0].verdict, found.estimates[1].mean, found.estimates[1].failed) == (
        "incomplete",
        None,
        1,
    )


def test_scores_without_their_rows_keep_the_error_interval_and_test_nothing():
    evidence = holdout("error", two_classes(TRUTH), {"a": wrong_on([]), "b": wrong_on(range(30))})
    found = result_of(Evidence(evidence.fits))
    assert found.estimates[1].interval == pytest.approx(
        tuple(stats.binomtest(30, 100).proportion_ci(method="wilson"))
    )
    assert (found.comparisons[0].verdict, found.comparisons[0].p_value) == ("inconclusive", None)
