"""Is the advice on an inconclusive pair right? Follow it, and measure the power that it gives."""

from dataclasses import replace

import numpy as np

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.model.report import Comparison
from benchmarks.calibration_cells import Cell
from benchmarks.calibration_results import ALPHA, Result, known

LEAST_POWER, MAX_POWER = 0.7, 0.95
"""The advice aims at 80%, and is worded as an estimate."""
LADDER = (1, 0.65, 0.35, 0)
PILOT_SHARE = 0.25

ADVICE_CELLS = [
    Cell("subsample", "two classes", 200, "linear", "error"),
    Cell("subsample", "two classes", 200, "1-NN", "error"),
    Cell("subsample", "regression", 100, "linear", "mse"),
    Cell("kfold", "two classes", 200, "linear", "error"),
    Cell("subsample", "groups of 10", 300, "linear", "error"),
]
SMALL_GAP = 1
"""The rung of the ladder whose gap the rows are asked for."""


def measure_advice(cell: Cell, trials: int, seed: int) -> Result:
    pilots = [
        [cell.grid((1, strength), seed, trial) for trial in range(round(PILOT_SHARE * trials))]
        for strength in LADDER
    ]
    gaps = np.abs([np.mean([grid.of("0") - grid.of("1") for grid in grids]) for grids in pilots])
    # With the true gap as the margin, the advice is about that gap unless a larger one was seen.
    offered = [_compare(grid, margin=gaps[SMALL_GAP]).advice for grid in pilots[SMALL_GAP]]
    advised = [advice for advice in offered if advice and advice.gap == gaps[SMALL_GAP]]
    within_reach = np.median([known(advice.detectable_gap) for advice in advised])
    rows = round(np.median([known(advice.rows_needed) for advice in advised]))

    result = Result({"Scheme": cell.scheme} | cell.labels | {"Detectable gap": f"{within_reach:.2g}"})
    strengths = (1, float(np.interp(within_reach, gaps, LADDER)))
    _follow(result, "Power at that gap", cell, strengths, trials, seed)
    result.row |= {"Smaller gap": f"{gaps[SMALL_GAP]:.2g}", "Rows advised": str(rows)}
    _follow(result, "Power with those rows", replace(cell, rows=rows), (1, LADDER[SMALL_GAP]), trials, seed)
    return result


def _compare(grid: ScoreGrid, margin: float = 0) -> Comparison:
    return compare_pair(method_for(grid), "0", "1", alpha=ALPHA, family=1, margin=margin)


def _follow(
    result: Result, column: str, cell: Cell, strengths: tuple[float, ...], trials: int, seed: int
) -> None:
    found = [_compare(cell.grid(strengths, seed + 1, trial)).verdict == "a_better" for trial in range(trials)]
    result.add(column, found, at_least=LEAST_POWER)
    if np.mean(found) > MAX_POWER:
        result.miss(column, f"{np.mean(found):.1%}, so the advice asks for too much")
