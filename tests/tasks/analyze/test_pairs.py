import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bakeoff.tasks.model.evidence import Evidence, scores_table
from bakeoff.tasks.model.messages import InputError
from tests.tasks.analyze.score_tables import from_scores, pair_of, report_of, result_of, score_rows, widened

WORKED = np.array([0.02, 0.01, 0.03, 0, 0.02, -0.01, 0.04, 0.02, 0.01, 0.02])
BASE = np.linspace(0.2, 0.3, 10)
WORKED_PAIR = {"a": BASE + WORKED, "b": BASE}
SCHEMES = st.sampled_from(["subsample", "kfold", "5x2", "disjoint", "time"])


@st.composite
def errors(draw):
    """Two to four learners' errors on 400 rows. Small spreads and gaps make ties and constant gaps common."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    splits, spread = draw(st.sampled_from([1, 2, 10, 30])), draw(st.sampled_from([1, 2, 20]))
    levels = draw(st.lists(st.sampled_from([0, 1, 3, 40, 380]), min_size=2, max_size=4))
    return {f"m{at}": (level + rng.integers(spread, size=splits)) / 400 for at, level in enumerate(levels)}


def winners(result):
    return {
        frozenset((pair.a, pair.b)): (
            {"a_better": pair.a, "b_better": pair.b}.get(pair.verdict, pair.verdict),
            pytest.approx(pair.p_adjusted, rel=1e-6, abs=0),
        )
        for pair in result.comparisons
    }


def test_the_worked_example_is_inconclusive_though_the_textbook_test_names_a_winner():
    pair = pair_of(from_scores(WORKED_PAIR))
    assert (pair.verdict, pair.method, pair.textbook_winner) == ("inconclusive", "t_floor", True)
    found = (pair.tests["t"].statistic, pair.tests["t"].p_value, pair.tests["t_uncorrected"].p_value)
    assert found == pytest.approx((1.2780, 0.2332, 0.0063), abs=5e-5)
    error = WORKED.std(ddof=1) * (1 / 10 + widened(2 / 3)) ** 0.5
    assert pair.interval == pytest.approx(stats.t.interval(0.95, 9, WORKED.mean(), error))


@pytest.mark.parametrize(
    ("design", "variance"),
    [
        ({"scheme": "kfold", "folds": 10, "n_train": 900, "n_test": 100}, 1 / 10 + widened(1 / 9)),
        ({"scheme": "kfold", "folds": 5, "n_train": None, "n_test": None}, 1 / 10 + widened(1 / 4)),
        ({"n_train": None, "n_test": None, "test_share": 0.25}, 1 / 10 + widened(1 / 3)),
        ({"scheme": "5x2", "folds": 2, "n_train": 500, "n_test": 500}, 1 / 10 + widened(1)),
        ({"scheme": "disjoint"}, 1 / 10),
        ({"scheme": "time"}, 2 / 10),
    ],
)
def test_the_scheme_sets_the_standard_error(design, variance):
    statistic = WORKED.mean() / (WORKED.var(ddof=1) * variance) ** 0.5
    assert pair_of(from_scores(WORKED_PAIR, **design)).p_value == pytest.approx(2 * stats.t.sf(statistic, 9))


def test_5x2_lists_dietterichs_and_alpaydins_tests_beside_the_deciding_one():
    pair = pair_of(from_scores(WORKED_PAIR, scheme="5x2", folds=2))
    summed_variances = (1 + 9 + 9 + 4 + 1) / 2e4
    assert pair.method == "t_floor"
    assert pair.tests["t_5x2"].statistic == pytest.approx(0.02 / (summed_variances / 5) ** 0.5)
    assert pair.tests["f_5x2"].statistic == pytest.approx((WORKED**2).sum() / (2 * summed_variances))


def test_few_groups_limit_the_degrees_of_freedom():
    assert pair_of(from_scores(WORKED_PAIR, n_groups=6)).tests["t"].df == 5


@pytest.mark.parametrize(
    ("design", "message"),
    [({"scheme": "bootstrap"}, "no test is valid"), ({"n_train": None, "n_test": None}, "--test-size")],
)
def test_a_design_with_no_valid_test_is_refused(design, message):
    with pytest.raises(InputError, match=message):
        report_of(from_scores(WORKED_PAIR, **design))


def test_the_sign_test_allows_for_overlap_and_counts_the_wins_of_a():
    tests = pair_of(from_scores({"a": np.repeat([0.1, 0.3], [24, 6]), "b": np.full(30, 0.2)})).tests
    assert (tests["sign"].wins, tests["sign"].losses) == (24, 6)
    assert (tests["sign"].p_value, tests["sign_uncorrected"].p_value) == pytest.approx(
        (0.363699, 0.001431), abs=1e-6
    )
    assert tests["sign"].p_less < tests["sign"].p_greater


@pytest.mark.parametrize("metric", ["error", "mse"])
def test_the_same_scores_twice_are_tied(metric):
    pair = pair_of(from_scores({"a": BASE, "b": BASE * 3 / 3}, metric=metric))
    assert (pair.verdict, pair.p_value, pair.p_adjusted) == ("tied", 1, 1)


def test_a_perfect_learner_beats_dummy_on_auc_with_a_finite_interval():
    result = result_of(
        from_scores({"perfect": [1.0] * 10, "dummy": [0.5] * 10, "third": 1 - BASE}, metric="auc")
    )
    # All three pairs have a winner, so the step-down test ends at the level of a single pair.
    reach = stats.t.isf(0.05 / 2, 9) * (1 / 10 + 2 / 3) ** 0.5 / 400
    assert result.comparisons[0].verdict == "a_better"
    assert result.comparisons[0].interval == pytest.approx((0.5 - reach, 0.5 + reach))


@pytest.mark.parametrize(("splits", "verdict"), [(30, "a_better"), (10, "inconclusive")])
def test_the_sign_test_decides_a_constant_gap_in_an_unbounded_metric(splits, verdict):
    report = report_of(
        from_scores({"a": np.arange(splits) + 0.1, "b": np.arange(splits) + 0.3}, metric="mse")
    )
    pair = report.datasets[0].comparisons[0]
    assert (pair.verdict, pair.method, pair.interval) == (verdict, "sign", None)
    assert any("cannot reach alpha" in warning for warning in report.warnings) == (splits == 10)


def test_a_narrow_interval_is_equivalent_or_a_negligible_win():
    close = pair_of(from_scores({"a": BASE + WORKED / 10, "b": BASE}))
    behind = pair_of(from_scores({"a": BASE + WORKED / 10 + 0.003, "b": BASE}))
    assert (close.verdict, close.negligible) == ("equivalent", False)
    assert (behind.verdict, behind.negligible) == ("b_better", True)


def test_a_baseline_is_always_b_and_makes_the_family_smaller():
    evidence = from_scores({"base": BASE, "x": BASE + WORKED + 0.03, "y": BASE - WORKED})
    pairs = result_of(evidence, baseline="base").comparisons
    assert [(pair.a, pair.b) for pair in pairs] == [("x", "base"), ("y", "base")]
    assert pairs[0].p_adjusted == pytest.approx(2 * pairs[0].p_value)
    assert pair_of(evidence).p_adjusted == pytest.approx(3 * pairs[0].p_value)


@pytest.mark.parametrize(("timing", "wins"), [("here", 10), ("elsewhere", None), (None, None)])
def test_run_times_are_tested_only_where_they_were_timed_alike(timing, wins):
    quick = score_rows({"a": BASE}, fit_seconds=1.0, timing="here" if timing else None)
    slow = score_rows({"b": BASE + WORKED}, fit_seconds=2.0, timing=timing)
    result = result_of(Evidence(scores_table(quick + slow)))
    test = result.comparisons[0].tests.get("runtime_sign")
    assert (test and (test.wins, test.p_value)) == (wins and (wins, pytest.approx(2 / 1024)))


@given(errors(), SCHEMES, st.integers(0, 100))
def test_swapping_learners_shuffling_rows_or_scoring_accuracy_changes_no_verdict(scores, scheme, seed):
    evidence = from_scores(scores, n_splits=30, scheme=scheme)
    expected = winners(result_of(evidence))
    for changed in (
        from_scores(dict(reversed(scores.items())), n_splits=30, scheme=scheme),
        Evidence(evidence.fits.sample(frac=1, random_state=seed)),
        from_scores(
            {name: 1 - each for name, each in scores.items()}, n_splits=30, scheme=scheme, metric="accuracy"
        ),
    ):
        found = winners(result_of(changed))
        assert {pair: (winner, p.expected) for pair, (winner, p) in found.items()} == expected


@given(
    errors(),
    SCHEMES,
    st.sampled_from([("error", 1), ("mse", 1e-200), ("mse", 1), ("mse", 1e200)]),
    st.floats(0.001, 0.3),
)
def test_verdict_p_value_and_interval_agree_and_hold_no_nan(scores, scheme, scaled, alpha):
    metric, scale = scaled
    report = report_of(
        from_scores(
            {name: each * scale for name, each in scores.items()}, n_splits=30, scheme=scheme, metric=metric
        ),
        alpha=alpha,
    )
    json.dumps(report.model_dump(), allow_nan=False)
    for pair in report.datasets[0].comparisons:
        assert 0 < pair.p_value <= pair.p_adjusted <= 1
        assert pair.verdict.endswith("better") == (pair.p_adjusted < alpha)
        assert pair.interval is None or (pair.interval[0] <= 0 <= pair.interval[1]) == (
            pair.p_adjusted >= alpha
        )
    for estimate in report.datasets[0].estimates:
        if estimate.interval:
            low, high = estimate.interval
            assert 0 <= low <= estimate.mean <= high and low < high and (metric == "mse" or high <= 1)
