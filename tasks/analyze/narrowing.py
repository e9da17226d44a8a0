"""How the interval of one pair narrowed as the rounds of the adaptive scheme came in."""

from dataclasses import replace

import numpy as np

from bakeoff.stats_core.multiplicity import step_down
from bakeoff.stats_core.rounds import FOLDS
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.diagnostics import Narrowing, RoundGap
from bakeoff.tasks.model.report import Comparison, DatasetResult
from bakeoff.tasks.model.schemes import ADAPTIVE

EARLIER_ROUNDS = (1, 2, 3, 5)
MAX_ROWS_READ = 400_000
"""Of one learner. Each step analyses its rounds again, so large tables get fewer steps, or none."""


def narrowing(
    grid: ScoreGrid, result: DatasetResult, pair: Comparison, options: Analysis
) -> Narrowing | None:
    """Each step is the report's own test on the first rounds, at the level of the final interval."""
    # A metric without a formula for its rows needs a jackknife, which is too slow to repeat.
    if grid.design.scheme != ADAPTIVE.name or grid.metric.by_row is None:
        return None
    family, by_rounds = _family(grid, result, options), {}
    for rounds, rounds_read in zip(EARLIER_ROUNDS, np.cumsum(EARLIER_ROUNDS), strict=True):
        if rounds < pair.splits // FOLDS and rounds_read * (grid.n_rows or 0) <= MAX_ROWS_READ:
            scores = np.where(grid.splits < rounds * FOLDS, grid.scores, np.nan)
            method = method_for(replace(grid, scores=scores))
            by_rounds[rounds] = compare_pair(
                method, pair.a, pair.b, alpha=options.alpha, family=family, margin=result.margin or 0.0
            )
    steps = tuple(
        RoundGap(rounds=rounds, difference=step.difference, interval=step.interval)
        for rounds, step in (by_rounds | {pair.splits // FOLDS: pair}).items()
        if step.interval and step.difference is not None
    )
    return Narrowing(a=pair.a, b=pair.b, steps=steps) if len(steps) > 1 else None


def _family(grid: ScoreGrid, result: DatasetResult, options: Analysis) -> int:
    """How many pairs share alpha in the report's intervals."""
    pairs = [pair for pair in result.comparisons if pair.verdict != "incomplete"]
    p_values = np.array([1.0 if pair.p_value is None else pair.p_value for pair in pairs])
    return step_down(p_values, options.alpha, len(grid.complete) if options.baseline is None else None).family
