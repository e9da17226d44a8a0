"""After a round: each pair's state, and the learners that need another round."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.rounds import FOLDS, PairState, Schedule, pair_state, schedule_for
from bakeoff.stats_core.verdict import family_level
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.pairs import judge_pairs
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.analyze.segments import of_a_segment, segment_methods
from bakeoff.tasks.config.options import Analysis


@dataclass(frozen=True)
class AfterRound:
    states: dict[Pair, PairState]
    """Of the pairs among learners whose fits all finished."""
    to_fit: dict[str, int]
    """The learners that go on, each with the number of splits that it has."""


def after_round(
    grid: ScoreGrid,
    options: Analysis,
    other_metrics: Sequence[ScoreGrid] = (),
    inner_fits: Mapping[str, int] | None = None,
) -> AfterRound:
    """A pair is open while it is so on any metric or in any segment, by the report's own tests.

    A learner that has stopped starts again if one of its pairs reopens.
    """
    splits = {name: int(grid.finished(name).sum()) for name in grid.complete}
    # With one test set, a learner with one fit has no seeds to try.
    can_go_on = {name for name, count in splits.items() if count > 1 or not grid.has_one_test_set}

    def shared(pair: Pair) -> int:
        return min((splits[name] for name in can_go_on.intersection(pair)), default=grid.planned or 0)

    def progress(pair: Pair) -> tuple[int, Schedule]:
        fits = max((inner_fits or {}).get(name, 1) for name in pair)
        gives_up = grid.has_one_test_set or schedule_for(grid.n_rows or 0, inner_fits=fits).gives_up
        most = math.ceil((grid.planned or 0) / FOLDS)
        return math.ceil(shared(pair) / FOLDS), Schedule(most, grid.design.stop_early, gives_up)

    states = _states(method_for(grid), options, progress)
    for method, of_question in _other_questions(grid, other_metrics, options):
        if all(state == "open" for state in states.values()):
            break
        others = _states(method, of_question, progress)
        states |= {pair: "open" for pair in states if others.get(pair) == "open"}
    to_fit = {
        name: splits[name]
        for pair, state in states.items()
        for name in can_go_on.intersection(pair)
        if state == "open" and splits[name] == shared(pair)
    }
    return AfterRound(states, to_fit)


def _other_questions(
    grid: ScoreGrid, other_metrics: Sequence[ScoreGrid], options: Analysis
) -> Iterator[tuple[Method, Analysis]]:
    yield from ((method_for(other), options) for other in other_metrics)
    segments = segment_methods(grid)
    yield from ((segment.method, of_a_segment(options, len(segments))) for segment in segments)


def _states(
    method: Method, options: Analysis, progress: Callable[[Pair], tuple[int, Schedule]]
) -> dict[Pair, PairState]:
    margin = margin_of(method.grid, options) or 0.0
    found = judge_pairs(method, alpha=options.alpha, baseline=options.baseline, margin=margin)
    if (standings := found.standings) is None:
        return {}
    return {
        pair: pair_state(
            found.tests[pair].for_advice,
            *progress(pair),
            has_verdict=found.tests[pair].tied or decision.verdict != "inconclusive",
            matters=options.baseline is not None or not set(pair).isdisjoint(standings.choice.could_be_best),
            level=family_level(options.alpha, standings.family),
            margin=margin,
        )
        for pair, decision in standings.decisions.items()
    }
