import numpy as np
import pytest
from scipy import stats

from bakeoff.tasks.model.messages import InputError
from tests.tasks.analyze.outside_evidence import by_split, summaries
from tests.tasks.external.files import report_of

BASE = np.linspace(0.7, 0.8, 10)
WOBBLE = np.tile([1, -1], 5) * 3.0
"""Its mean is 0 and its standard error 1."""


def shifted(gap, standard_error):
    return BASE + gap + standard_error * WOBBLE


def gate(evidence, **options):
    return report_of(evidence, **{"baseline": "old", "margin": 0.01} | options).gate


@pytest.mark.parametrize("metric", ["accuracy", "error"])
@pytest.mark.parametrize(
    ("gap", "standard_error", "lenient", "strict"),
    [
        (0.05, 0.005, True, True),
        (0, 0, True, True),
        (0, 0.001, True, True),
        (0.02, 0.01, True, True),
        (-0.004, 0.001, True, True),
        (0, 0.01, True, False),
        (-0.009, 0.001, False, False),
        (-0.05, 0.005, False, False),
    ],
)
def test_the_lenient_gate_needs_proof_of_harm_and_the_strict_one_proof_of_none(
    metric, gap, standard_error, lenient, strict
):
    scores = {"old": BASE, "new": shifted(gap, standard_error)}
    evidence = by_split(
        metric, x=scores if metric == "accuracy" else {name: 1 - each for name, each in scores.items()}
    )
    for rule, passes in {"fail_if_worse": lenient, "fail_unless_as_good": strict}.items():
        found = gate(evidence, **{rule: True})
        assert (found.rule, found.passed, len(found.failures)) == (rule, passes, int(not passes))


def test_there_is_no_gate_unless_asked_for_and_none_without_a_baseline():
    evidence = by_split(x={"old": BASE, "new": BASE})
    assert gate(evidence) is None
    with pytest.raises(InputError, match="--baseline"):
        gate(evidence, baseline=None, fail_if_worse=True)


def test_alpha_is_shared_by_all_learners_and_data_sets():
    worse, same = (
        {"old": BASE, "new": shifted(-0.025, 0.01), "other": BASE},
        dict.fromkeys(["old", "new", "other"], BASE),
    )
    assert not gate(by_split(x={"old": BASE, "new": worse["new"]}), fail_if_worse=True).passed
    found = gate(by_split(x=worse, y=same, z=same), fail_if_worse=True)
    assert found.passed
    assert found.checks[0].p_adjusted == pytest.approx(6 * stats.ttest_rel(worse["new"], BASE).pvalue)


def test_a_failure_names_the_learner_the_data_set_and_the_gap():
    found = gate(
        by_split(x={"old": BASE, "new": BASE}, y={"old": BASE, "new": shifted(-0.05, 0.001)}),
        fail_if_worse=True,
    )
    assert [(check.dataset, check.learner) for check in found.failures] == [("y", "new")]
    assert "new against old on y: it is worse (difference -0.05" in found.reason


@pytest.mark.parametrize("rule", ["fail_if_worse", "fail_unless_as_good"])
@pytest.mark.parametrize("scores", [{"old": BASE, "new": [*BASE[:9], None]}, {"old": BASE}, {"new": BASE}])
def test_an_incomplete_comparison_neither_passes_nor_fails(rule, scores):
    found = gate(by_split(x={"old": BASE, "new": BASE}, y=scores), **{rule: True})
    assert (found.passed, found.failures, found.checks[1].outcome) == (False, (), "incomplete")


def test_one_score_for_each_data_set_is_gated_across_them():
    assert gate(summaries(old=BASE, new=BASE - 0.1), fail_if_worse=True).failures[0].dataset == "10 data sets"
    assert gate(summaries(old=BASE, new=BASE + 0.1), fail_unless_as_good=True).passed
    few = summaries(old=BASE[:5], new=BASE[:5] - 0.1)
    assert "fewer than 6 data sets" in gate(few, fail_if_worse=True).reason
    assert not gate(few, fail_if_worse=True).passed
    assert not gate(few, fail_unless_as_good=True).passed


def test_a_gate_with_nothing_to_check_does_not_pass():
    found = gate(by_split(x={"old": BASE}), fail_if_worse=True)
    assert (found.passed, found.failures) == (False, ())


def test_equal_learners_trip_the_gate_no_more_often_than_alpha_over_a_family_of_twelve():
    random, trials, alpha = np.random.default_rng(0), 100, 0.2
    tripped = 0
    for _ in range(trials):
        datasets = {
            name: dict(zip(["old", "a", "b", "c"], random.normal(5, 1, (4, 6)), strict=True))
            for name in "wxyz"
        }
        tripped += not gate(by_split("mae", **datasets), fail_if_worse=True, alpha=alpha, margin=0).passed
    # With no allowance for the family, about 60 of the 100 would trip.
    assert 0 < tripped <= alpha * trials


def test_a_learner_that_diverges_on_one_split_does_not_pass_by_its_own_spread():
    diverged = [*BASE[:9], 1e6]
    then = by_split("mse", x={"a": BASE})
    gates = [gate(by_split("mse", x={"old": BASE, "new": diverged}), fail_if_worse=True)] + [
        report_of(by_split("mse", data_key=key, x={"a": diverged}), then, fail_if_worse=True).gate
        for key in ("data", "changed")
    ]
    assert [(found.passed, "vary too much" in found.reason) for found in gates] == [(False, True)] * 3
