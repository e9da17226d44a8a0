"""The row-based test, against textbook variances and simulations with a known truth."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from bakeoff.stats_core.rounds import allow_for_looks, pair_state, schedule_for
from bakeoff.stats_core.row_summary import split_layout, summarise
from bakeoff.stats_core.row_variance import row_test


def folds(rng, rows, rounds=10, groups=None):
    units = np.arange(rows) if groups is None else groups
    orders = (rng.permutation(units.max() + 1)[units] % 3 for _ in range(rounds))
    return [np.flatnonzero(order == fold) for order in orders for fold in range(3)]


def summary_of(losses, tests, **options):
    return summarise(split_layout(tests, len(losses), **options), (losses[test] for test in tests))


def test_losses_that_training_never_changes_get_the_standard_error_of_their_mean():
    rng = np.random.default_rng(0)
    losses = rng.normal(size=3000)
    test = row_test(summary_of(losses, folds(rng, 3000), max_blocks=3000), bounded=True)
    assert (test.mean, test.standard_error) == pytest.approx((losses.mean(), stats.sem(losses)), rel=1e-3)


def test_groups_get_the_cluster_robust_error():
    rng = np.random.default_rng(1)
    groups = np.repeat(np.arange(300), 5)
    losses = rng.normal(size=300)[groups] + rng.normal(size=1500)
    oracle = sm.OLS(losses, np.ones(1500)).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse[0]
    test = row_test(summary_of(losses, folds(rng, 1500, groups=groups), units=groups), bounded=True)
    assert test.standard_error == pytest.approx(oracle, rel=0.005)


def test_merging_the_rows_of_a_sorted_table_keeps_their_variance():
    rng = np.random.default_rng(2)
    losses = np.sort(rng.normal(size=60_000))
    summary = summary_of(losses, folds(rng, 60_000, rounds=2))
    assert summary.residuals.shape == (6, 2048)
    assert row_test(summary, bounded=True).standard_error == pytest.approx(stats.sem(losses), rel=0.05)


def test_the_difference_of_summaries_is_the_summary_of_differences():
    rng = np.random.default_rng(3)
    layout = split_layout(folds(rng, 90), 90)
    a, b = rng.exponential(size=(2, 30, 30))
    paired = row_test(summarise(layout, a).minus(summarise(layout, b)))
    assert paired.interval() == pytest.approx(row_test(summarise(layout, a - b)).interval())


def test_a_row_that_acts_as_much_in_training_doubles_the_error():
    rng = np.random.default_rng(4)
    effects, tests = rng.normal(size=600), folds(rng, 600)
    losses = (effects[test] + np.delete(effects, test).mean() for test in tests)
    summary = summarise(split_layout(tests, 600), losses)
    assert row_test(summary, bounded=True).standard_error == pytest.approx(2 * stats.sem(effects), rel=0.03)
    assert row_test(summary).standard_error > 2.2 * stats.sem(effects)


def nearest_neighbour_errors(rng, labels, tests):
    features = rng.normal(size=(len(labels), 2)) + labels[:, None]
    distances = ((features[:, None] - features) ** 2).sum(axis=2)
    for test in tests:
        to_training = distances[test]
        to_training[:, test] = np.inf
        yield (labels[to_training.argmin(axis=1)] != labels[test]).astype(float)


def noisy_fits(rng, labels, tests):
    return (rng.normal(size=len(test)) + rng.normal() for test in tests)


@pytest.mark.parametrize("learner", [nearest_neighbour_errors, noisy_fits])
def test_equal_learners_seldom_get_a_winner_where_the_rows_alone_would_give_one(learner):
    rng, winners, naive = np.random.default_rng(5), 0, 0
    for _ in range(300):
        labels, tests = rng.integers(2, size=90), folds(rng, 90, rounds=5)
        layout = split_layout(tests, 90)
        gap = summarise(layout, learner(rng, labels, tests)).minus(
            summarise(layout, learner(rng, labels, tests))
        )
        winners += row_test(gap, bounded=True).p_value < 0.05
        naive += abs(gap.scores.mean()) > 1.96 * np.linalg.norm(gap.effects)
    assert winners <= 15 + 2 * 15**0.5 < naive  # 5%, and two Monte Carlo errors


def errors_of_best_column(features, labels, tests):
    for test in tests:
        signs = np.delete(2 * labels - 1, test)
        strengths = (signs - signs.mean()) @ np.delete(features, test, axis=0)
        best = np.abs(strengths).argmax()
        yield ((features[test, best] * strengths[best] > 0) != labels[test]).astype(float)


@pytest.mark.parametrize(("parts", "repeats"), [(3, 10), (10, 1), (90, 1)])
def test_equal_learners_that_select_a_column_of_a_wide_table_seldom_get_a_winner(parts, repeats):
    rng, winners = np.random.default_rng(11), 0
    for _ in range(300):
        blocks = rng.normal(size=(2, 90, 100))
        labels = (0.5 * blocks[:, :, :2].sum(axis=(0, 2)) + rng.normal(size=90) > 0).astype(int)
        tests = [test for _ in range(repeats) for test in np.split(rng.permutation(90), parts)]
        layout = split_layout(tests, 90)
        a, b = (summarise(layout, errors_of_best_column(block, labels, tests)) for block in blocks)
        winners += row_test(a.minus(b), bounded=True, step=1 / 90).p_value < 0.05
    assert winners <= 15 + 2 * 15**0.5  # 5%, and two Monte Carlo errors


@pytest.mark.parametrize("disagreements", [0, 1, 4])
def test_a_few_disagreements_name_no_winner_and_leave_a_width(disagreements):
    gaps = (np.arange(300) < disagreements).astype(float)
    low, high = row_test(
        summary_of(gaps, folds(np.random.default_rng(6), 300)), bounded=True, step=1 / 300
    ).interval()
    assert low < 0 < 1 / 300 < high


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_units_of_the_loss_do_not_matter(scale):
    rng = np.random.default_rng(7)
    layout, losses = split_layout(folds(rng, 90), 90), rng.normal(0.1, size=(30, 30))
    assert row_test(summarise(layout, losses * scale)).p_value == pytest.approx(
        row_test(summarise(layout, losses)).p_value
    )


def test_learners_that_differ_by_rounding_alone_get_no_winner():
    rng = np.random.default_rng(8)
    losses, tests = rng.exponential(size=90), folds(rng, 90)
    assert row_test(summary_of(losses * (1 + 1e-15), tests).minus(summary_of(losses, tests))).p_value == 1


@pytest.mark.parametrize("losses", [[np.ones(2), np.array([1, np.nan])], [np.ones(2), np.ones(3)]])
def test_missing_or_misshapen_losses_are_refused(losses):
    with pytest.raises(ValueError, match="Split 1"):
        summarise(split_layout([np.array([0, 1]), np.array([2, 3])], 4), losses)


@pytest.mark.parametrize("rounds", [1, 2])
def test_few_rounds_allow_for_outliers_that_act_in_training(rounds):
    rng, winners = np.random.default_rng(9), 0
    for _ in range(300):
        effects, tests = rng.normal(size=150), folds(rng, 150, rounds)
        losses = (effects[test] + np.delete(effects, test).mean() for test in tests)
        winners += row_test(summarise(split_layout(tests, 150), losses)).p_value < 0.05
    assert winners <= 15


def test_a_pair_goes_on_while_only_the_allowance_for_few_rounds_keeps_it_open():
    rng = np.random.default_rng(10)
    gaps, tests = rng.normal(size=6000) ** 3, folds(rng, 6000, rounds=8)
    gaps += 3.3 * stats.sem(gaps) - gaps.mean()
    early, last = (
        allow_for_looks(row_test(summary_of(gaps, tests[: 3 * n])), n, is_last=n == 8) for n in (2, 8)
    )
    assert last.p_value < 0.05 < early.p_value
    state = pair_state(early, 2, schedule_for(6000), has_verdict=False, matters=True, level=0.95, margin=0)
    assert state == "open"


def test_dropping_a_column_that_neither_helps_nor_harms_seldom_wins():
    """With a weight of 1 / sqrt(training rows), least squares gains as much from a column as it loses."""
    rng, rows, trials = np.random.default_rng(11), 1500, 1500
    tests = folds(rng, rows)
    layout = split_layout(tests, rows)

    def has_winner():
        x, noise = rng.normal(size=(2, rows))
        y = x / np.sqrt(2 * rows / 3) + noise
        slopes = [(x @ y - x[test] @ y[test]) / (x @ x - x[test] @ x[test]) for test in tests]
        gaps = ((y[t] - slope * x[t]) ** 2 - y[t] ** 2 for t, slope in zip(tests, slopes, strict=True))
        return row_test(summarise(layout, gaps), bounded=True).p_value < 0.05

    assert sum(has_winner() for _ in range(trials)) <= 0.05 * trials
