"""The fits that a run would have made, had it stopped each learner when the product says so."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.rounds import FOLDS, pair_state, schedule_for
from bakeoff.stats_core.verdict import interval_verdict
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.analyze.stopping import after_round
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.plan.round_sizes import looks
from bakeoff.tasks.split.draw import draw_splits
from benchmarks.calibration.cell import ALPHA

OPTIONS = Analysis(alpha=ALPHA)


def _ends(full: ScoreGrid) -> list[int]:
    assert full.outputs is not None
    splits = draw_splits(full.outputs.rows, Resampling(scheme=full.design.scheme), full.metric)
    return [*looks(splits), len(splits)]


class PairStops:
    """What ``stopped`` gives for two learners, but quicker: all pairs share the work of each look."""

    def __init__(self, full: ScoreGrid) -> None:
        self._full, self._ends, self._method = full, _ends(full), functools.cache(self._method_after)

    def _method_after(self, count: int) -> Method:
        return method_for(first_splits(self._full, dict.fromkeys(self._full.learners, count)))

    def last_look(self, a: str, b: str) -> Method:
        full = self._full
        for count in self._ends[:-1]:
            method, margin = (
                self._method(count),
                margin_of(first_splits(full, {a: count, b: count}), OPTIONS),
            )
            assert isinstance(method, SplitMethod) and margin is not None
            tests = method.difference_tests(a, b)
            verdict = tests and interval_verdict(tests.deciding.interval(1 - ALPHA), margin, True)[0]
            state = pair_state(
                tests.deciding if tests else None,
                math.ceil(count / FOLDS),
                schedule_for(full.n_rows or 0),
                has_verdict=not method.grid.differences(a, b).any() or verdict not in (None, "inconclusive"),
                matters=True,
                level=1 - ALPHA,
                margin=margin,
            )
            if state != "open":
                return method
        return self._method(self._ends[-1])


def stopped(full: ScoreGrid, learners: Sequence[str]) -> ScoreGrid:
    """The grid that a run of only these learners leaves."""
    ends = _ends(full)
    done = dict.fromkeys(learners, ends[0])
    while to_fit := after_round(first_splits(full, done), OPTIONS).to_fit:
        done |= {name: ends[ends.index(count) + 1] for name, count in to_fit.items()}
    return first_splits(full, done)


def first_splits(full: ScoreGrid, done: Mapping[str, int]) -> ScoreGrid:
    """The grid with the first so many splits of each learner."""
    splits = full.splits[: max(done.values())]
    scores = [np.where(splits < count, full.of(name)[splits], np.nan) for name, count in done.items()]
    design = full.design.model_copy(update={"splits": len(splits)})
    return replace(full, learners=tuple(done), splits=splits, scores=np.array(scores), design=design)
