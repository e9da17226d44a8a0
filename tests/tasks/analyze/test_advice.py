import numpy as np
import pytest
from scipy import stats

from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from tests.tasks.analyze.score_tables import from_learners, from_scores, pair_of, widened


def pair_with(gap, splits=30, **design):
    """Differences whose standard deviation is exactly 0.02."""
    noise = stats.zscore(np.random.default_rng(0).normal(size=splits), ddof=1)
    return pair_of(from_scores({"a": 0.3 + gap + 0.02 * noise, "b": np.full(splits, 0.3)}, **design))


def power(gap, error, df=29):
    return stats.nct.sf(stats.t.isf(0.025, df), df, gap / error)


def test_the_advised_gap_and_rows_have_80_percent_power():
    advice, error = pair_with(0.03).advice, 0.02 * (1 / 30 + widened(2 / 3)) ** 0.5
    assert power(advice.detectable_gap, error) == pytest.approx(0.8, abs=0.01)
    assert power(0.03, error * (1000 / advice.rows_needed) ** 0.5) == pytest.approx(0.8, abs=0.02)


def test_a_gap_below_the_margin_is_not_worth_chasing():
    assert pair_with(0.001).advice.gap == 0.01


def test_more_splits_help_only_where_there_are_few():
    assert not pair_with(0.02).advice.more_splits_help
    assert pair_with(0.02, splits=4).advice.splits_needed == 30


def test_with_groups_the_advice_counts_groups_and_the_degrees_of_freedom_they_bring():
    needed = pair_with(0.02, n_groups=6).advice.groups_needed
    error = 0.02 * ((1 / 30 + widened(2 / 3)) * 6 / needed) ** 0.5
    assert power(0.02, error, min(29, needed - 1)) == pytest.approx(0.8, abs=0.04)


def test_a_settled_pair_gets_no_advice():
    assert pair_with(0.2).advice is None


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_after_few_rounds_more_splits_are_not_called_useless_where_they_give_a_winner(rounds):
    random, said_useless, then_won = np.random.default_rng(rounds), 0, 0
    for _ in range(30):
        losses = random.normal([[[100]], [[100.5]]], size=(2, 1, 150)) + 2 * random.normal(size=(2, 10, 150))
        learners = {
            name: lambda split, values=values: Prediction(values[split.repeat, split.test])
            for name, values in zip("ab", losses, strict=True)
        }
        whole = from_learners(Rows(Target(np.zeros(150))), learners, "mae")
        early = pair_of(Evidence(whole.fits[whole.fits.repeat < rounds], whole.outputs))
        if early.advice and pair_of(whole).verdict == "a_better":
            then_won += 1
            said_useless += not early.advice.more_splits_help
    assert said_useless == 0 < then_won
