import numpy as np
import pytest
from scipy import stats

from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.analyze.stopping import looks, unsettled
from bakeoff.tasks.config.options import Analysis
from tests.tasks.analyze.score_tables import from_scores
from tests.tasks.split.samples import drawn, numbers

BASE = np.full(10, 0.3)
NOISE = stats.zscore(np.random.default_rng(0).normal(size=10), ddof=1)


def going_on(scores, **options):
    (grid,) = grids(from_scores(scores, stop_early=True, n_splits=30))
    return set(unsettled(grid, Analysis(**options)))


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ({"scheme": "subsample"}, (10, 15, 20, 25)),
        ({"splits": 10}, ()),
        ({"scheme": "kfold", "folds": 4, "repeats": 5}, (12, 16)),
        ({"scheme": "kfold", "folds": 20}, ()),
        ({"scheme": "5x2"}, ()),
        ({"scheme": "disjoint", "splits": 20}, ()),
    ],
)
def test_looks_come_after_whole_repeats_of_random_splits(recipe, expected):
    assert looks(drawn(numbers(400), **recipe)) == expected


@pytest.mark.parametrize(
    ("gap", "spread", "stops"),
    [(0.2, 0.02, True), (0.035, 0.02, False), (0, 0.02, True), (0, 0.006, False), (0, 0.001, True)],
    ids=["clear win", "borderline win", "no gap", "equivalence within reach", "clearly equivalent"],
)
def test_a_pair_stops_unless_its_verdict_could_change(gap, spread, stops):
    assert going_on({"a": BASE + gap + spread * NOISE, "b": BASE}) == (set() if stops else {"a", "b"})


def test_a_learner_stops_once_all_its_pairs_are_settled():
    scores = {"a": BASE + 0.045 + 0.02 * NOISE, "b": BASE, "far": BASE + 0.5 + 0.01 * NOISE}
    assert going_on(scores) == {"a", "b"}
    assert going_on(scores, baseline="far") == set()


def test_a_tie_goes_on_because_one_split_could_end_it():
    assert going_on({"a": BASE, "b": BASE}) == {"a", "b"}


def test_a_pair_with_a_failed_fit_is_settled_as_incomplete():
    assert going_on({"a": [None, *BASE[1:]], "b": BASE + 0.035 + 0.02 * NOISE}) == set()


def test_a_gate_that_could_still_turn_keeps_a_settled_verdict_going():
    scores = {"new": BASE - 0.008 + 0.02 * NOISE, "old": BASE}
    options = {"baseline": "old", "margin": 0.015}
    assert going_on(scores, **options) == set()
    assert going_on(scores, **options, fail_unless_as_good=True) == {"new", "old"}


def test_a_lone_learner_or_one_judged_against_an_earlier_run_never_stops():
    assert going_on({"a": BASE}) == {"a"}
    assert going_on({"a": BASE + 0.2 + 0.02 * NOISE, "b": BASE}, baseline_run="earlier") == {"a", "b"}


def test_a_learner_that_stopped_starts_again_when_its_rival_collapses():
    net = np.r_[BASE - 0.2 + 0.01 * NOISE, np.full(5, 0.9)]
    assert going_on({"net": net, "linear": BASE}) == {"linear"}
    assert going_on({"net": np.r_[net[:10], net[:5]], "linear": BASE}) == set()
