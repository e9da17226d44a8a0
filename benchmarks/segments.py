"""How often the gate fails on a segment although the learner is as good as its baseline in every one.

    python -m benchmarks.segments [--trials N]

The learners are the calibration study's equal copies, on its data. Exits 1 if the rate passes alpha by more
than two Monte Carlo errors.
"""

import argparse
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.results import dataset_result
from bakeoff.tasks.analyze.segments import segment_methods, segment_results
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.gate import gate
from bakeoff.tasks.load.segments import cut
from benchmarks.calibration.cell import ALPHA, Cell
from benchmarks.calibration.cells import null
from benchmarks.calibration.figures import monte_carlo_error
from benchmarks.calibration.runs import Trial

CASES = [
    (null("two classes", 1000, "1-NN", "error"), 4),
    (null("two classes", 1000, "1-NN", "error"), 20),
    (null("regression", 1000, "linear", "mse"), 10),
    (null("outliers", 1000, "linear", "mae"), 4),
    (null("groups of 10", 1000, "linear", "auc"), 4),
    (null("two classes", 1000, "1-NN", "error", scheme="holdout"), 10),
]


def false_alarms(cell: Cell, count: int, number: int) -> tuple[bool, bool]:
    """Whether the gate failed, and whether any segment has a winner. Segments are drawn at random."""
    trial = Trial.draw(cell, 0, number)
    (grid,) = trial.run().values()
    assert grid.outputs is not None
    column = pd.Series(trial.rng.integers(count, size=len(trial.rows))).astype(str)
    rows = replace(trial.rows, segments={"by": cut(column, trial.rows.groups)})
    grid = replace(grid, outputs=replace(grid.outputs, rows=rows))
    options = Analysis(baseline=grid.learners[0], fail_if_worse=True, margin=0)
    method, segments = method_for(grid), segment_methods(grid)
    result = dataset_result([method], options, ())
    found = gate([method], {grid.dataset: segments}, [result], options, None, [])
    assert found is not None
    verdicts = [
        pair.verdict for each in segment_results(segments, options)["segments"] for pair in each.comparisons
    ]
    return bool(found.failures), any(verdict.endswith("better") for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials, highest = parser.parse_args().trials, 0.0
    print("| Design | Data | Learners | Metric | Segments | The gate fails | A segment has a winner |")
    print("| --- " * 7 + "|")
    for cell, count in CASES:
        rates = np.mean(Parallel(-1)(delayed(false_alarms)(cell, count, n) for n in range(trials)), axis=0)
        labels = cell.design, cell.world, cell.label, cell.metrics[0], str(count)
        print(f"| {' | '.join(labels)} | {rates[0]:.1%} | {rates[1]:.1%} |", flush=True)
        highest = max(highest, *rates)
    return int(highest > ALPHA + 2 * monte_carlo_error(ALPHA, trials))


if __name__ == "__main__":
    sys.exit(main())
