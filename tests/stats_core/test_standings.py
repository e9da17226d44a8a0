import itertools
import math

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from bakeoff.stats_core.multiplicity import step_down
from bakeoff.stats_core.standings import decide_all
from bakeoff.stats_core.ttest import TTest


def standings_of(values, **options):
    means = {str(at): value for at, value in enumerate(values)}
    tests = {(a, b): TTest(means[a] - means[b], 2**0.5) for a, b in itertools.combinations(means, 2)}
    return decide_all(means, tests, **{"alpha": 0.05, "margin": 0, "higher_is_better": True, **options})


def test_without_a_count_of_learners_it_is_holms_test():
    p_values = np.random.default_rng(0).random(9) ** 4
    assert step_down(p_values, 0.05).p_adjusted == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("learners", [2, 3, 4, 5])
def test_shaffers_factors_match_a_count_over_all_ways_to_be_equal(learners):
    ways = itertools.product(range(learners), repeat=learners)
    possible = {sum(a == b for a, b in itertools.combinations(way, 2)) for way in ways}
    pairs = math.comb(learners, 2)
    for known in range(pairs):
        p_values = (np.arange(pairs) >= known) * 0.9
        assert step_down(p_values, 0.05, learners).family == max(n for n in possible if n <= pairs - known)


@pytest.mark.parametrize("truth", [[0, 0, 0, 0, 0], [0.01, 0, 0, -20, -40], [1, 0, 0, -3, -3]])
def test_the_promises_hold_together(truth):
    rng, trials, false, missed = np.random.default_rng(1), 500, 0, 0
    for _ in range(trials):
        standings = standings_of(truth + rng.normal(size=5))
        choice, wrong = standings.choice, False
        for (a, b), decision in standings.decisions.items():
            low, high = decision.interval
            assert (decision.p_adjusted < 0.05) == (low > 0 or high < 0) == ("better" in decision.verdict)
            if "better" in decision.verdict:
                winner, loser = (a, b) if decision.verdict == "a_better" else (b, a)
                assert loser not in choice.could_be_best
                wrong |= truth[int(winner)] <= truth[int(loser)]
        false += wrong
        missed += "0" not in choice.could_be_best or truth[0] - truth[int(choice.learner)] > choice.most_lost
    assert max(false, missed) <= 0.05 * trials + 2 * (0.05 * trials) ** 0.5


def test_lower_is_better_mirrors_the_choice():
    values = np.array([0.0, 2, 9, 1])
    assert standings_of(-values, higher_is_better=False).choice == standings_of(values).choice


def test_a_baseline_limits_the_verdicts_but_not_the_choice():
    standings = standings_of([0, 10, 20], baseline="0")
    assert (list(standings.decisions), standings.choice.could_be_best) == ([("0", "1"), ("0", "2")], ("2",))


def test_a_single_learner_is_the_choice():
    assert standings_of([1.0]).choice.could_be_best == ("0",)
