import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.tasks.analyze.outside_evidence import by_split, summaries
from tests.tasks.external.files import report_of


def overall(metric="accuracy", baseline=None, **scores):
    return report_of(summaries(metric, **scores), baseline=baseline).overall


def test_differences_of_one_size_tie_in_spite_of_rounding():
    (pair,) = overall(a=[0.71, 0.93, 0.46, 0.62], b=[0.74, 0.86, 0.39, 0.69]).comparisons
    assert (pair.tests["wilcoxon"].r_plus, pair.tests["wilcoxon"].r_minus) == (6, 4)


def test_five_data_sets_cannot_reach_alpha_and_six_can():
    five, six = (overall(a=np.linspace(0.8, 0.9, count), b=[0.5] * count) for count in (5, 6))
    assert (five.comparisons[0].p_value, five.comparisons[0].verdict) == (0.0625, "inconclusive")
    assert "5 data sets cannot reach alpha 0.05" in five.notes[0] and "6 data sets can." in five.notes[0]
    assert (six.comparisons[0].verdict, six.notes) == ("a_better", ())


def test_ties_are_dropped_and_never_counted_as_losses():
    (pair,) = overall("mse", a=[1] * 15 + [2] * 40 + [3] * 15, b=[2] * 70).comparisons
    assert (pair.tests["sign"].ties, pair.p_value) == (40, 1)


def test_the_same_learner_twice_is_tied():
    found = overall(a=[0.1 + 0.2, 0.7, 0.9], b=[0.3, 0.7, 0.9])
    assert (found.comparisons[0].verdict, found.comparisons[0].p_value, found.friedman.p_value) == (
        "tied",
        1,
        1,
    )


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_verdicts_are_scipys_wilcoxon_with_holm_on_accuracy_and_on_error(seed):
    a, b, c = np.random.default_rng(seed).uniform(0.5, 0.7, (3, 12)) + np.array([[0], [0.05], [0.15]])
    expected = multipletests(
        [stats.wilcoxon(*pair).pvalue for pair in ((a, b), (a, c), (b, c))], method="holm"
    )
    for found in (overall(a=a, b=b, c=c), overall("error", a=1 - a, b=1 - b, c=1 - c)):
        assert [pair.p_adjusted for pair in found.comparisons] == pytest.approx(expected[1])
        assert [pair.verdict == "b_better" for pair in found.comparisons] == expected[0].tolist()
        assert found.friedman.p_value == pytest.approx(stats.friedmanchisquare(a, b, c).pvalue)


def test_the_sign_test_decides_where_scores_carry_units():
    found = overall("rmse", a=[1, 2, 3, 4, 5, 6, 7, 9000], b=[2, 3, 4, 5, 6, 7, 8, 1000])
    assert (found.comparisons[0].method, found.comparisons[0].p_value) == (
        "sign",
        pytest.approx(stats.binomtest(7, 8).pvalue),
    )


def test_incomplete_learners_tie_for_last_and_the_sign_test_decides_their_pairs():
    found = overall(a=[0.1, 0.1], b=[None, 0.9], c=[None, 0.8], d=[0.2, 0.2])
    assert found.mean_ranks == {"a": 3, "b": 2.25, "c": 2.75, "d": 2}
    pairs = {pair.a + pair.b: pair for pair in found.comparisons}
    assert (pairs["ad"].method, pairs["ab"].method) == ("wilcoxon", "sign")
    assert [(pairs[key].tests["sign"].wins, pairs[key].tests["sign"].ties) for key in ("ab", "bc")] == [
        (1, 0),
        (1, 1),
    ]


def test_with_a_baseline_only_its_pairs_are_compared():
    found = overall(baseline="a", a=[0.1, 0.2], b=[0.3, 0.4], c=[0.5, 0.6])
    assert [(pair.a, pair.b) for pair in found.comparisons] == [("b", "a"), ("c", "a")]


def test_the_tally_counts_the_verdicts_on_single_data_sets_in_either_order():
    low, high = [0.5, 0.51, 0.52, 0.5], [0.9, 0.92, 0.91, 0.9]
    evidence = by_split(x={"a": high, "b": low}, y={"b": low, "a": high}, z={"a": low, "b": low})
    assert report_of(evidence).overall.comparisons[0].tally == {"a_better": 2, "tied": 1}
