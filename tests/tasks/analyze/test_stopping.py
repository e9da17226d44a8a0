from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from bakeoff.stats_core.rounds import Schedule, schedule_for
from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.analyze.stopping import after_round
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Prediction, Rows, Segments, Target
from tests.tasks.analyze.score_tables import from_learners, from_scores, result_of

ROWS = 90


def run(seed, means, inner_fits=100, **options):
    """Up to five rounds, for learners whose loss is a mean, a row's own effect and some noise.

    A mean may be a column, with a value for each round.
    """
    random = np.random.default_rng(seed)

    def learner(mean):
        effects, noise = random.normal(size=ROWS), 0.2 * random.normal(size=(10, ROWS))
        losses = 100 + mean + effects - effects.mean() + noise
        return lambda split: Prediction(losses[split.repeat, split.test])

    learners = {name: learner(mean) for name, mean in means.items()}
    whole = from_learners(Rows(Target(np.zeros(ROWS))), learners, "mae")
    scores, rounds = whole.fits.assign(n_splits=15, stop_early=True), dict.fromkeys(means, 1)
    while True:
        evidence = Evidence(scores[scores.repeat < scores.learner.map(rounds)], whole.outputs)
        after = after_round(grids(evidence)[0], Analysis(**options), (), dict.fromkeys(means, inner_fits))
        if not after.to_fit:
            return rounds, after.states, result_of(evidence, **options)
        rounds |= {name: done // 3 + 1 for name, done in after.to_fit.items()}


@pytest.mark.parametrize(
    ("gap", "margin", "done", "state", "verdict"),
    [
        (5, 0, 1, "settled", "a_better"),
        (0, 5, 1, "settled", "equivalent"),
        (0, 0, 2, "cannot_be_settled", "inconclusive"),
    ],
)
def test_a_pair_stops_when_more_rounds_would_change_nothing(gap, margin, done, state, verdict):
    rounds, states, result = run(0, {"a": 0, "b": gap}, margin=margin)
    assert (rounds, states["a", "b"]) == ({"a": done, "b": done}, state)
    assert result.comparisons[0].verdict == verdict


def test_the_order_of_the_losers_is_left_open():
    rounds, states, _ = run(1, {"a": 0, "b": 20, "c": 20.3}, margin=0)
    assert (set(rounds.values()), states["b", "c"]) == ({1}, "neither_can_be_best")


def test_a_loser_stops_while_close_learners_go_on_and_is_not_counted_as_failed():
    rounds, _, result = run(2, {"a": 0, "b": 0.1, "c": 20}, margin=0)
    assert rounds["c"] == 1 < rounds["a"] == rounds["b"]
    assert [pair.verdict for pair in result.comparisons] == ["inconclusive", "a_better", "a_better"]
    assert result.choice.could_be_best == ("a", "b")


def test_cheap_fits_stop_when_the_gap_is_clear_but_are_never_given_up():
    assert run(0, {"a": 0, "b": 5}, inner_fits=1, margin=0)[0] == {"a": 1, "b": 1}
    assert run(0, {"a": 0, "b": 0}, inner_fits=1, margin=0)[0] == {"a": 5, "b": 5}
    assert run(1, {"a": 0, "b": 20, "c": 20}, inner_fits=1, margin=0)[0] == {"a": 1, "b": 5, "c": 5}


def test_a_gate_gets_every_round():
    assert schedule_for(10**6, gate=True) == Schedule(10, stops_early=False, gives_up=False)


def after_one_round(rows, losses, metrics=("mae",)):
    learners = {
        name: lambda split, values=values: Prediction(values[split.test]) for name, values in losses.items()
    }
    whole = [from_learners(rows, learners, metric) for metric in metrics]
    first = (Evidence(of.fits[of.fits.split < 3].assign(stop_early=True), of.outputs) for of in whole)
    deciding, *others = (grids(evidence)[0] for evidence in first)
    return after_round(deciding, Analysis(margin=0), others).to_fit


def test_a_pair_goes_on_while_a_segment_or_another_metric_is_open():
    in_south, noise = np.arange(900) >= 800, np.random.default_rng(0).random((2, 900))
    rows = Rows(Target(np.zeros(900)))
    losses = {"a": noise[0], "b": noise[1] + ~in_south}
    assert after_one_round(rows, losses) == {}
    segments = {"region": Segments(in_south.astype(int), ("north", "south"))}
    assert after_one_round(replace(rows, segments=segments), losses) == {"a": 3, "b": 3}
    # Both have a mean squared error of 1/3.
    losses = {"a": noise[0] ** 4 * 3**0.5, "b": noise[1] * 0.01 + 3**-0.5}
    assert after_one_round(rows, losses) == {}
    assert after_one_round(rows, losses, ("mae", "mse")) == {"a": 3, "b": 3}


def collapsing(mean):
    """Far the best in the first round, and then far the worst."""
    return np.r_[mean - 5, np.full(9, mean + 20)][:, None]


def test_a_settled_pair_reopens_when_the_later_fits_of_its_winner_collapse():
    rounds, _, result = run(3, {"linear": 0, "net_a": collapsing(0), "net_b": collapsing(0.1)}, margin=0)
    assert rounds["linear"] > 1
    assert result.choice.learner == "linear"
    assert "b_better" not in [pair.verdict for pair in result.comparisons if pair.a == "linear"]


def test_a_run_that_ends_before_the_loser_has_caught_up_names_no_winner_with_the_worse_mean():
    losses = {"linear": np.full((10, 1), 10), "net": collapsing(10)}
    noise = np.random.default_rng(4).random((2, 10, ROWS))
    learners = {
        name: lambda split, values=means + extra: Prediction(values[split.repeat, split.test])
        for (name, means), extra in zip(losses.items(), noise, strict=True)
    }
    whole = from_learners(Rows(Target(np.zeros(ROWS))), learners, "mae")
    scores = whole.fits.assign(stop_early=True)
    result = result_of(
        Evidence(scores[scores.repeat < scores.learner.map({"linear": 1, "net": 2})], whole.outputs)
    )
    (pair,) = result.comparisons
    assert (result.choice.learner, pair.verdict, pair.p_value) == ("linear", "inconclusive", 1)
    assert (
        pair.interval[0]
        < result.means["linear"] - result.means["net"]
        < 0
        < pair.difference
        < pair.interval[1]
    )


BASE = np.full(10, 0.3)
NOISE = stats.zscore(np.random.default_rng(0).normal(size=10), ddof=1)


def going_on(scores, **options):
    """After ten of thirty random splits."""
    (grid,) = grids(from_scores(scores, stop_early=True, n_splits=30))
    return set(after_round(grid, Analysis(**options)).to_fit)


def test_on_a_fixed_design_a_learner_stops_once_all_its_pairs_are_settled():
    random = np.random.default_rng(5)
    losses = {
        name: mean + random.normal(size=(30, ROWS)) for name, mean in {"a": 9, "b": 9.1, "far": 20}.items()
    }
    learners = {
        name: lambda split, values=values: Prediction(values[split.repeat, split.test])
        for name, values in losses.items()
    }
    whole = from_learners(Rows(Target(np.zeros(ROWS))), learners, "mae", scheme="subsample")
    (grid,) = grids(Evidence(whole.fits[whole.fits.split < 10].assign(stop_early=True), whole.outputs))
    assert after_round(grid, Analysis(margin=0)).to_fit == {"a": 10, "b": 10}
    assert after_round(grid, Analysis(margin=0, baseline="far")).to_fit == {}


def test_a_pair_with_a_failed_fit_needs_no_more():
    assert going_on({"a": [None, *BASE[1:]], "b": BASE + 0.035 + 0.02 * NOISE}) == set()


def test_on_a_fixed_design_a_learner_starts_again_when_its_rival_collapses():
    net = np.r_[BASE - 0.2 + 0.01 * NOISE, np.full(5, 0.9)]
    assert going_on({"net": net, "linear": BASE}) == {"linear"}
    assert going_on({"net": np.r_[net[:10], net[:5]], "linear": BASE}) == set()
