"""What each trial records: the product's intervals and choices, and the intervals of its peers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bakeoff.stats_core.five_by_two import five_by_two_t
from bakeoff.stats_core.ttest import TTest
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.results import metric_result
from benchmarks.calibration.cell import ALPHA, Cell
from benchmarks.calibration.floor_rule import FloorRule
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import OPTIONS, stopped

BATCH = 25
OURS, OWN_SCORE = "bakeoff", "own score"
FLOOR, CORRECTED, FIVE_BY_TWO = PEERS = ("0.1.0", "corrected t", "5x2 t")
WINNERS = {"a_better": 1, "b_better": -1}

Record = dict[str, Any]


def run_batch(cell: Cell, seed: int, batch: int) -> pd.DataFrame:
    record = _pair_records if cell.pairs else _family_records
    with threadpool_limits(1):
        return pd.DataFrame(
            {"trial": number} | found
            for number in range(batch * BATCH, (batch + 1) * BATCH)
            for found in record(Trial.draw(cell, seed, number))
        )


def _pair_records(trial: Trial) -> Iterator[Record]:
    """``estimate`` comes from all planned fits, so that its mean over the trials is the true value."""
    cell, grids = trial.cell, trial.run()
    for metric, grid in grids.items():
        shared, first = method_for(grid), grid.learners[0]
        for at, (a, b) in enumerate((a.name, b.name) for a, b in cell.pairs):
            method = method_for(stopped(grid, (a, b))) if grid.design.stop_early else shared
            found = compare_pair(method, a, b, alpha=ALPHA, family=1, margin=0)
            winner = WINNERS.get(found.verdict, 0) * (1 if grid.metric.higher_is_better else -1)
            record = _record(metric, at, OURS, grid.differences(a, b).mean(), found.interval)
            yield record | {"side": winner, "fits": found.splits}
        yield _record(metric, -1, OWN_SCORE, grid.of(first).mean(), shared.intervals(first, OPTIONS).main)
    if cell.has_peers:
        yield from _peer_records(trial, grids)


def _peer_records(trial: Trial, grids: dict[str, ScoreGrid]) -> Iterator[Record]:
    """Beside the default, each peer gets the splits that it was made for. Otherwise they get the cell's."""
    is_default = trial.cell.is_default
    halves = trial.run("5x2") if is_default else {}
    for metric, grid in (trial.run("subsample") if is_default else grids).items():
        method = method_for(grid)
        assert isinstance(method, SplitMethod)
        rule = FloorRule(method)
        for at, (a, b) in enumerate((a.name, b.name) for a, b in trial.cell.pairs):
            tests: dict[str, TTest] = {FLOOR: rule.test(a, b), CORRECTED: rule.corrected(a, b)}
            if halves:
                tests[FIVE_BY_TWO] = five_by_two_t(halves[metric].differences(a, b).reshape(5, 2))
            for peer, test in tests.items():
                yield _record(metric, at, peer, test.mean, test.interval(1 - ALPHA))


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
