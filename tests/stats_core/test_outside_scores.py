from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core.outside_scores import scores_test, spread_prior
from bakeoff.stats_core.standings import decide_all
from bakeoff.stats_core.ttest import corrected_t


def named(scores):
    return {str(at): row for at, row in enumerate(scores)}


def score_tests(scores, test_to_train, bounded):
    prior = spread_prior(np.array(list(scores.values())))
    return {
        (a, b): scores_test(scores[a] - scores[b], test_to_train, bounded=bounded, prior=prior)
        for a, b in combinations(scores, 2)
    }


def winners(scores, test_to_train, bounded=True):
    means, tests = named(scores.mean(axis=1)), score_tests(named(scores), test_to_train, bounded=bounded)
    standings = decide_all(means, tests, alpha=0.05, margin=0, higher_is_better=True)
    return sum("better" in decision.verdict for decision in standings.decisions.values()), standings.choice


def test_few_learners_on_a_bounded_metric_get_the_t_test_with_the_wider_overlap():
    scores = np.random.default_rng(0).random((4, 10))
    statistic = stats.ttest_rel(scores[0], scores[1]).statistic / (1 + 10 * (1 / 9 + 0.9 / 3)) ** 0.5
    test = score_tests(named(scores), 1 / 9, bounded=True)["0", "1"]
    assert test.p_value == pytest.approx(2 * stats.t.sf(abs(statistic), 9))


def test_a_hundred_candidates_on_five_folds_are_told_apart():
    scores = np.repeat([0.9, 0.6], 50)[:, None] + np.random.default_rng(1).normal(0, 0.03, (100, 5))
    count, choice = winners(scores, 1 / 4)
    assert count >= 0.95 * 50 * 50
    assert set(choice.could_be_best) == {str(at) for at in range(50)}


@pytest.mark.parametrize("noisiest", [1, 10])
def test_equal_candidates_seldom_get_a_winner(noisiest):
    rng, spreads = np.random.default_rng(2), np.array([noisiest] + [1] * 11)[:, None]
    assert sum(winners(spreads * rng.normal(size=(12, 5)), 1 / 4)[0] > 0 for _ in range(100)) <= 5


def test_rows_that_also_act_in_training_mislead_only_the_plain_corrected_test():
    rng, plain, widened = np.random.default_rng(3), 0, 0
    for _ in range(200):
        effects = rng.normal(size=100)
        shuffled = rng.permuted(np.tile(effects, (30, 1)), axis=1)
        scores = np.array([shuffled[:, :40].mean(axis=1) + 0.4 * shuffled[:, 40:].mean(axis=1), np.zeros(30)])
        plain += corrected_t(scores[0], 2 / 3).p_value < 0.05
        widened += winners(scores, 2 / 3, bounded=False)[0]
    assert widened <= 10 < 20 < plain


@pytest.mark.parametrize("repeats", [1, 10])
def test_picking_one_of_many_useless_columns_seldom_beats_a_coin_toss(repeats):
    """Each fold takes the one of 50 coins that agreed most with the target in the other folds."""
    rng, plain, widened = np.random.default_rng(4), 0, 0
    for _ in range(400):
        is_right, scores = rng.random((200, 50)) < 0.5, []
        for _ in range(repeats):
            folds = rng.permutation(is_right).reshape(10, 20, 50).mean(axis=1)
            scores += folds[np.arange(10), (folds.sum(axis=0) - folds).argmax(axis=1)].tolist()
        gaps = np.array(scores) - 0.5
        plain += corrected_t(gaps, 1 / 9).p_value < 0.05
        widened += scores_test(gaps, 1 / 9, bounded=True).p_value < 0.05
    assert widened <= 0.05 * 400 < plain
