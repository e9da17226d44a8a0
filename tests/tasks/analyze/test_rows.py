import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from bakeoff.tasks.metrics import METRICS, Metric, default_metric
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from tests.tasks.analyze.score_tables import from_learners, pair_of, report_of, result_of


def always(values):
    """A learner that training does not change."""
    return lambda split: Prediction(values[split.test])


def echoing(losses):
    """A learner whose loss on a zero target also grows with the losses of the rows that it trains on."""
    return lambda split: Prediction(losses[split.test] + losses[split.train].mean())


def zeros(rows, **ties):
    return Rows(Target(np.zeros(rows)), **ties)


def test_rows_that_count_in_training_too_raise_the_standard_error_to_the_true_one():
    a, b = np.random.default_rng(0).random((2, 2000))
    evidence = from_learners(zeros(2000), {"a": echoing(a), "b": echoing(b)}, "mae")
    pair, plain = pair_of(evidence), pair_of(Evidence(evidence.fits))
    assert (pair.method, plain.method) == ("rows", "t_floor")
    assert pair.tests["t"] == plain.tests["t"]
    assert 1 <= pair.tests["rows"].standard_error / (2 * stats.sem(a - b)) < 1.3
    assert pair.p_value == pair.tests["rows"].p_value


@pytest.mark.parametrize("kind", ["groups", "repeats"])
def test_rows_that_are_copies_count_once(kind):
    a, b = np.random.default_rng(0).random((2, 100))
    copies = np.repeat(np.arange(100), 5)
    evidence = from_learners(
        zeros(500, **{kind: copies}), {"a": echoing(a[copies]), "b": echoing(b[copies])}, "mae", test_size=0.4
    )
    assert 1 <= pair_of(evidence).tests["rows"].standard_error / (2 * stats.sem(a - b)) < 1.3


def test_an_outlier_costs_degrees_of_freedom_and_is_warned_of():
    a, b = np.random.default_rng(0).random((2, 300))
    assert not report_of(from_learners(zeros(300), {"a": always(a), "b": always(b)}, "mae")).warnings
    a[0] = 1000
    report = report_of(from_learners(zeros(300), {"a": always(a), "b": always(b)}, "mae"))
    assert report.datasets[0].comparisons[0].tests["rows"].df == pytest.approx(3, abs=0.1)
    assert "heavy tails" in report.warnings[0]


def test_a_learner_that_diverges_leaves_the_other_pairs_as_they_were():
    a, b = np.random.default_rng(0).random((2, 300))
    learners = {"a": always(a), "b": always(2 * b)}
    alone = pair_of(from_learners(zeros(300), learners, "mse"))
    beside = pair_of(from_learners(zeros(300), learners | {"wild": always(a * 1e150)}, "mse"))
    assert beside.p_value == pytest.approx(alone.p_value, abs=0)


def test_learners_that_disagree_on_one_of_100_rows_are_not_shown_to_be_equivalent():
    labels = np.arange(100) % 2
    a = np.where(np.arange(100) < 30, 1 - labels, labels)
    rows = Rows(Target(labels, (0, 1), 1))
    evidence = from_learners(rows, {"a": always(a), "b": always(np.r_[1 - a[0], a[1:]])})
    assert pair_of(evidence).interval[1] > stats.binomtest(1, 100).proportion_ci().high * 0.95


@pytest.mark.parametrize("found", [0, 1, 10])
def test_with_half_a_percent_positives_a_learner_is_never_equivalent_to_dummy(found):
    target = Target((np.arange(20_000) < 100).astype(int), (0, 1), 1)
    learners = {
        "useful": always((np.arange(20_000) < found).astype(int)),
        "dummy": always(np.zeros(20_000, int)),
    }
    pair = pair_of(from_learners(Rows(target), learners, default_metric(target).name))
    assert pair.verdict == {0: "tied", 1: "inconclusive", 10: "a_better"}[found]


@given(st.integers(0, 1000), st.sampled_from(["adaptive", "subsample", "kfold", "5x2"]))
def test_the_verdict_is_the_same_for_swapped_learners_and_accuracy(seed, scheme):
    labels, a, b = np.random.default_rng(seed).integers(2, size=(3, 60))
    rows, learners = Rows(Target(labels, (0, 1), 1)), {"a": always(a), "b": always(b)}
    pair = pair_of(from_learners(rows, learners, scheme=scheme))
    turned = pair_of(from_learners(rows, dict(reversed(learners.items())), "accuracy", scheme=scheme))
    assert (turned.p_value, *turned.interval) == pytest.approx((pair.p_value, *pair.interval))


def test_memory_stops_growing_with_the_number_of_splits(monkeypatch):
    monkeypatch.setattr("bakeoff.tasks.analyze.methods.summaries.MAX_KEPT_ROWS", 50_000)
    monkeypatch.setattr("bakeoff.tasks.analyze.methods.summaries.MAX_CELLS", 10_000)
    a, b = np.random.default_rng(0).random((2, 30_000))

    def peak(splits):
        evidence = from_learners(zeros(30_000), {"a": always(a), "b": always(b)}, "mae", splits=splits)
        tracemalloc.start()
        result_of(evidence)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60) < 1.2 * peak(5)


def without_formula(evidence, name):
    """The same scores, by a metric of the user's own."""
    metric = Metric("own", METRICS[name].higher_is_better, METRICS[name].score)
    return Evidence(evidence.fits.assign(metric="own"), evidence.outputs, {"own": metric})


@pytest.mark.parametrize(("rows", "scheme"), [(150, "adaptive"), (900, "adaptive"), (900, "time")])
def test_a_metric_without_a_formula_gets_the_same_test_from_a_jackknife(rows, scheme):
    a, b = np.random.default_rng(0).random((2, rows))
    a[rows - 7] = 300
    sample = zeros(rows, times=np.arange(rows) if scheme == "time" else None)
    evidence = from_learners(sample, {"a": echoing(a), "b": echoing(b)}, "mae", scheme=scheme)
    named, own = pair_of(evidence), pair_of(without_formula(evidence, "mae"))
    assert own.method == named.method
    assert own.interval == pytest.approx(named.interval, rel=0.15)


def test_in_time_order_the_rows_decide_and_their_autocorrelation_widens_the_interval():
    noise = np.random.default_rng(0).normal(size=4000)
    drifting = signal.lfilter([0.6], [1, -0.8], noise)
    rows = zeros(4000, times=np.arange(4000))
    plain, serial = (
        pair_of(from_learners(rows, {"a": always(10 + gaps), "b": always(np.full(4000, 10.0))}, "mae"))
        for gaps in (noise, drifting)
    )
    assert (plain.method, serial.method) == ("serial", "serial")
    # An AR(1) series of variance 1 has the long-run variance (1 + r) / (1 - r).
    assert serial.tests["serial"].standard_error == pytest.approx(1.25 * (9 / 2000) ** 0.5, rel=0.25)
    assert plain.tests["serial"].standard_error == pytest.approx(1.25 * (1 / 2000) ** 0.5, rel=0.25)


@pytest.mark.parametrize("baseline", [None, "poor"])
def test_the_choice_keeps_close_learners_and_bounds_what_it_can_lose(baseline):
    a, b, c = np.random.default_rng(0).random((3, 400))
    learners = {
        "poor": always(c + 1),
        "close": always(b - b.mean() + 0.51),
        "best": always(a - a.mean() + 0.5),
    }
    result = result_of(from_learners(zeros(400), learners, "mae"), baseline=baseline)
    assert (result.choice.learner, result.choice.could_be_best) == ("best", ("best", "close"))
    assert 1.96 * stats.sem(a - b) - 0.01 < result.choice.most_lost < 5 * stats.sem(a - b)


@pytest.mark.parametrize("metric", ["mse", "mae", "r2"])
def test_a_learner_that_fails_on_every_split_is_incomplete_and_keeps_its_error(metric):
    a, b = np.random.default_rng(0).random((2, 90))
    whole = from_learners(Rows(Target(a + b)), {"a": always(a), "b": always(b)}, metric)
    whole.fits.loc[whole.fits.learner == "b", ["score", "status", "error"]] = (
        None,
        "error",
        "ValueError: no",
    )
    result = result_of(whole)
    assert (result.comparisons[0].verdict, result.estimates[1].failures[0].cause) == (
        "incomplete",
        "ValueError: no",
    )


def test_a_bound_on_the_loss_that_reaches_past_a_perfect_score_is_not_given():
    labels = np.arange(60) % 2
    a, b = (np.where(np.isin(np.arange(60), wrong), 1 - labels, labels) for wrong in ([0], [1, 2]))
    choice = result_of(
        from_learners(Rows(Target(labels, (0, 1), 1)), {"a": always(a), "b": always(b)})
    ).choice
    assert (choice.could_be_best, choice.most_lost) == (("a", "b"), None)


def test_near_an_r2_of_1_the_default_margin_does_not_cover_an_eightfold_mse():
    truth, a, b = np.random.default_rng(0).normal(size=(3, 900))
    learners = {"old": always(truth + 0.01 * a), "new": always(truth + 0.01 * 8**0.5 * b)}
    evidence = from_learners(Rows(Target(truth)), learners, "r2")
    assert report_of(evidence, baseline="old", fail_if_worse=True).gate.failures
