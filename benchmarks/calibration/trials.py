"""What each trial records: the product's intervals and choices, and the intervals of its peers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.analyze.results import metric_result
from benchmarks.calibration.cell import ALPHA, Cell
from benchmarks.calibration.rivals import CORRECTED, RIVALS
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import OPTIONS, PairStops, stopped

BATCH = 25
OURS, OWN_SCORE, TEN_ROUNDS = "bakeoff", "own score", "ten rounds"
NO_INTERVAL = {"low": np.nan, "high": np.nan}
WINNERS = {"a_better": 1, "b_better": -1}

Record = dict[str, Any]


def run_batch(cell: Cell, seed: int, batch: int) -> pd.DataFrame:
    with threadpool_limits(1):
        return pd.DataFrame(
            {"trial": number} | found
            for number in range(batch * BATCH, (batch + 1) * BATCH)
            for found in _records(Trial.draw(cell, seed, number), number)
        )


def _records(trial: Trial, number: int) -> Iterator[Record]:
    if not trial.cell.pairs:
        yield from _family_records(trial)
        return
    grids = trial.run()
    for metric, grid in grids.items():
        yield from _pair_records(trial.cell, metric, grid)
    for name, rival in RIVALS.items() if trial.cell.has_peers else ():
        # Beside another scheme than the default, the corrected t-test gets the cell's splits.
        if number < rival.trials(trial.cell) and (trial.cell.is_default or name == CORRECTED):
            yield from _rival_records(
                trial.cell, name, rival.grids(trial) if trial.cell.is_default else grids
            )


def _pair_records(cell: Cell, metric: str, grid: ScoreGrid) -> Iterator[Record]:
    """``estimate`` comes from all planned fits, so that its mean over the trials is the true value."""
    whole = method_for(replace(grid, design=grid.design.model_copy(update={"stop_early": False})))
    stops = PairStops(grid) if grid.design.stop_early else None
    for at, (a, b) in enumerate((a.name, b.name) for a, b in cell.pairs):
        method, estimate = stops.last_look(a, b) if stops else whole, grid.differences(a, b).mean()
        # The verdict without the advice, which would take most of the time.
        tests = replace(method.test(a, b, 0), difference=float(method.grid.differences(a, b).mean()))
        found = _record(metric, at, OURS, estimate, tests.interval(1 - ALPHA))
        yield found | {"fits": len(method.grid.splits)} | ({} if tests.with_interval else NO_INTERVAL)
        if cell.is_default and isinstance(whole, SplitMethod) and (of_ten := whole.difference_tests(a, b)):
            yield _record(metric, at, TEN_ROUNDS, estimate, of_ten.deciding.interval(1 - ALPHA)) | {
                "fits": len(grid.splits)
            }
        if at == 0:
            yield _record(metric, -1, OWN_SCORE, grid.of(a).mean(), method.intervals(a, OPTIONS).main)


def _rival_records(cell: Cell, name: str, grids: dict[str, ScoreGrid]) -> Iterator[Record]:
    rival = RIVALS[name]
    for metric, grid in grids.items():
        for at, (a, b) in enumerate(cell.pairs):
            test = rival.test(grid, a.name, b.name)
            found = _record(metric, at, name, test.mean, test.interval(1 - ALPHA))
            yield found | {"fits": len(grid.splits)} | ({} if rival.has_interval else NO_INTERVAL)


def _record(
    metric: str, pair: int, rule: str, estimate: float, interval: tuple[float, float] | None
) -> Record:
    """``side`` is the sign of a minus b that the rule declares, or 0 where it names no winner."""
    low, high = interval or (np.nan, np.nan)
    side = int(low > 0) - int(high < 0)
    return {
        "metric": metric,
        "pair": pair,
        "rule": rule,
        "estimate": estimate,
        "low": low,
        "high": high,
        "side": side,
    }


def _family_records(trial: Trial) -> Iterator[Record]:
    for metric, full in trial.run().items():
        grid = stopped(full, full.learners) if full.design.stop_early else full
        result, place = metric_result(method_for(grid), OPTIONS), grid.learners.index
        assert result.choice is not None
        yield {
            "metric": metric,
            "merits": full.scores.mean(axis=1) * (1 if grid.metric.higher_is_better else -1),
            "wins": [
                (place(pair.a), place(pair.b))[:: WINNERS[pair.verdict]]
                for pair in result.comparisons
                if pair.verdict in WINNERS
            ],
            "chosen": place(result.choice.learner),
            "could_be_best": [place(name) for name in result.choice.could_be_best],
            "most_lost": np.inf if result.choice.most_lost is None else result.choice.most_lost,
            "fits": np.isfinite(grid.scores).sum(axis=1).mean(),
        }
