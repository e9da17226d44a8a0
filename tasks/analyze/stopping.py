"""After a round: each pair's state, and the learners that need another round."""

import math
from dataclasses import dataclass

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.rounds import FOLDS, PairState, Schedule, pair_state
from bakeoff.stats_core.verdict import family_level
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import judge_pairs
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.config.options import Analysis


@dataclass(frozen=True)
class AfterRound:
    states: dict[Pair, PairState]
    """Of the pairs among learners whose fits all finished."""
    to_fit: dict[str, int]
    """The learners that go on, each with the number of splits that it has."""


def after_round(grid: ScoreGrid, options: Analysis) -> AfterRound:
    """It uses the report's own tests. A learner that has stopped starts again if one of its pairs reopens."""
    schedule = Schedule(math.ceil((grid.planned or 0) / FOLDS), grid.design.stop_early)
    margin = margin_of(grid, options) or 0.0
    found = judge_pairs(method_for(grid), alpha=options.alpha, baseline=options.baseline, margin=margin)
    if (standings := found.standings) is None:
        return AfterRound({}, {})
    splits = {name: int(grid.finished(name).sum()) for name in grid.complete}
    states: dict[Pair, PairState] = {}
    to_fit: dict[str, int] = {}
    for pair, decision in standings.decisions.items():
        can_go_on = [name for name in pair if splits[name] > 1 or not grid.has_one_test_set]
        shared, tests = (
            min((splits[name] for name in can_go_on), default=grid.planned or 0),
            found.tests[pair],
        )
        states[pair] = pair_state(
            tests.for_advice,
            math.ceil(shared / FOLDS),
            schedule,
            has_verdict=tests.tied or decision.verdict != "inconclusive",
            matters=options.baseline is not None or not set(pair).isdisjoint(standings.choice.could_be_best),
            level=family_level(options.alpha, standings.family),
            margin=margin,
        )
        if states[pair] == "open":
            to_fit |= {name: shared for name in can_go_on if splits[name] == shared}
    return AfterRound(states, to_fit)
