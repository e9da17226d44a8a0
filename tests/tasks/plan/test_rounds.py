import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from bakeoff.tasks.config.request import request_from_values
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.plan.jobs import scored_fit
from bakeoff.tasks.plan.round_sizes import round_ends
from bakeoff.tasks.plan.rounds import next_round, with_skipped
from tests.running import plan_of

VALUES = {"datasets": ["sklearn:iris"], "learners": ["linear", "tree"], "resampling": {"splits": 8}}
CAUSES = st.sampled_from(["ValueError: row 1", "ValueError: row 22", "KeyError"])


def test_a_learner_is_given_up_if_its_first_five_splits_fail_alike_in_whatever_order_fits_end():
    plan = plan_of(request_from_values(VALUES, {}))
    jobs = [job for job in next_round(plan, "iris", []).jobs if job.learner == "tree"]

    @given(st.lists(CAUSES, min_size=8, max_size=8), st.permutations(range(8)), st.integers(5, 8))
    def check(causes, order, started):
        fits = [
            scored_fit(jobs[at], plan, FitResult("error", error=causes[at])) for at in order if at < started
        ]
        statuses = {fit.job.split: fit.scores[0].status for fit in with_skipped(plan, fits)}
        if len({cause[:3] for cause in causes[:5]}) == 1:
            assert statuses == {split: "error" if split < 5 else "skipped" for split in range(8)}
        else:
            assert statuses == dict.fromkeys(range(started), "error")

    check()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"resampling": {"scheme": "subsample"}}, (10, 15, 20, 25, 30)),
        ({"resampling": {"splits": 10}}, (10,)),
        ({"resampling": {"scheme": "kfold", "folds": 4, "repeats": 5}}, (12, 16, 20)),
        ({"resampling": {"scheme": "kfold", "folds": 20}}, (20,)),
        ({"resampling": {"scheme": "5x2"}}, (10,)),
        ({"resampling": {"scheme": "disjoint", "splits": 12}}, (12,)),
        ({"resampling": {"scheme": "subsample"}, "baseline": "tree", "fail_if_worse": True}, (30,)),
        ({"resampling": {"scheme": "subsample"}, "baseline_run": "previous"}, (30,)),
    ],
)
def test_stop_early_looks_after_whole_repeats_and_never_under_a_gate(options, expected):
    plan = plan_of(request_from_values(VALUES | options | {"stop_early": True}, {}))
    assert round_ends(plan.datasets["iris"], plan.config) == expected


def adaptive(**options):
    return plan_of(
        request_from_values({"datasets": ["sklearn:iris"], "learners": ["linear", "tree"]} | options, {})
    )


def test_the_default_looks_after_growing_numbers_of_rounds_unless_their_number_is_fixed():
    for options, ends in [
        ({}, (3, 6, 9, 15, 21, 30)),
        ({"rounds": 12}, (36,)),
        ({"rounds": 2, "budget": "1h"}, (3, 6)),
    ]:
        plan = adaptive(**options)
        assert round_ends(plan.datasets["iris"], plan.config) == ends


def test_only_a_run_without_a_budget_offers_the_round_after_to_idle_workers():
    assert {job.split for job in next_round(adaptive(), "iris", []).ahead} == {3, 4, 5}
    assert next_round(adaptive(budget="1h"), "iris", []).ahead == []


def test_rounds_are_refused_for_other_schemes():
    with pytest.raises(InputError, match="only the default scheme has rounds, but these splits are by kfold"):
        adaptive(rounds=3, resampling={"scheme": "kfold"})


def test_the_inner_fits_of_tuning_are_counted():
    search = GridSearchCV(
        DecisionTreeClassifier(), {"max_depth": [1, 2], "criterion": ["gini", "entropy"]}, cv=3
    )
    learners = {"plain": "tree", "tuned": {"use": "tree", "tune": {"max_depth": [1, 2, 3]}}, "search": search}
    found = adaptive(learners=learners).datasets["iris"].learners
    assert [learner.inner_fits for learner in found.values()] == [1, 16, 13]
