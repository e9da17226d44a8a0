"""How often the curve's intervals and its sentence are wrong, by the product's own analysis.

    python -m benchmarks.curve [--trials N]

A true value is the mean over all trials, at ten rounds. Each trial is judged after the rounds that the
default rule makes. Exits 1 if a rate passes alpha by more than two Monte Carlo errors.
"""

import argparse
import sys
from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.training_size import curve_of
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.plan.curve import DIVISORS
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.parts import training_part
from benchmarks.calibration.cell import ALL_METRICS, ALPHA, Cell, Learner
from benchmarks.calibration.cells import BOOSTING, RIDGE, null, of_pairs
from benchmarks.calibration.figures import monte_carlo_error
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import stopped
from benchmarks.calibration.tables import markdown

CELLS = [
    null("two classes", 600, "1-NN", "error"),
    null("two classes", 600, "linear", "auc"),
    null("regression", 600, "linear", "mse"),
    null("groups of 10", 1000, "linear", "error"),
    null("regression", 600, "linear", "mae", scheme="time"),
    of_pairs("weekly wages", 600, "mae", ((RIDGE, BOOSTING),), label="ridge, boosting"),
    of_pairs("working mothers", 600, "log_loss", ((RIDGE, Learner("5-NN")),), label="ridge, 5-NN"),
    of_pairs("diamonds", 600, "mae", ((RIDGE, BOOSTING),), label="ridge, boosting"),
]


def _first(grid: ScoreGrid, splits: int) -> ScoreGrid:
    return replace(grid, splits=grid.splits[:splits], scores=grid.scores[:, :splits])


def one_trial(cell: Cell, number: int) -> tuple[Any, dict[str, Any]]:
    """The scores at ten rounds, by size and learner; and the curve that a run would report."""
    trial, metric = Trial.draw(cell, 0, number), cell.metrics[0]
    drawn = draw_splits(trial.rows, Resampling(scheme=cell.scheme, seed=number), ALL_METRICS[metric])
    grids = []
    for divisor in (*DIVISORS, 1):
        splits = [
            replace(split, train=training_part(trial.rows, split.train, divisor, number * 100 + at))
            for at, split in enumerate(drawn)
        ]
        grids.append(trial.grids(drawn.scheme, splits)[metric])
    *parts, full = grids
    full = stopped(full, full.learners) if full.design.stop_early else full
    smaller = {part.design.n_train or 0: _first(part, len(full.splits)) for part in parts}
    return [grid.scores.mean(axis=1) for grid in grids], curve_of(full, smaller, Analysis())


def rates(cell: Cell, trials: int, jobs: int) -> dict[str, float]:
    means, found = zip(*Parallel(jobs)(delayed(one_trial)(cell, n) for n in range(trials)), strict=True)
    truth, names = np.mean(means, axis=0), [learner.name for learner in cell.learners]
    if cell.learners[0].kind == cell.learners[1].kind:
        truth[:] = truth.mean(axis=1, keepdims=True)
    true = dict(zip(names, truth.T, strict=True))
    sign, judged = 1 if ALL_METRICS[cell.metrics[0]].higher_is_better else -1, []
    for curve, trend in ((result["curve"], result["trend"]) for result in found):
        gaps, margin = true[trend.leader] - true[trend.rival], curve[0].margin
        change, gain = sign * (gaps[-1] - gaps[1]), sign * (true[trend.leader][-1] - true[trend.leader][-2])
        wrong_gap = {"growing": change <= 0, "shrinking": change >= 0, "steady": abs(change) > margin}
        wrong_help = {True: gain <= 0, False: gain > margin, None: False}
        scores = [
            (e.interval, true[e.learner][at]) for at, point in enumerate(curve) for e in point.estimates
        ]
        judged.append(
            {
                "A gap's interval misses": any(
                    map(_misses, (p.comparisons[0].interval for p in curve), gaps)
                ),
                "A score's interval misses": np.mean([_misses(*score) for score in scores]),
                "The sentence is wrong": wrong_gap.get(trend.gap) or wrong_help[trend.more_rows_help],
                "It names a trend": trend.gap != "unclear",
                "It says if rows help": trend.more_rows_help is not None,
            }
        )
    return {key: float(np.mean([trial[key] for trial in judged])) for key in judged[0]}


def _misses(interval: tuple[float, float] | None, truth: float) -> bool:
    return interval is not None and not interval[0] <= truth <= interval[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=-1)
    options, rows, highest = parser.parse_args(), [], 0.0
    for cell in CELLS:
        found = rates(cell, options.trials, options.jobs)
        highest = max(highest, *list(found.values())[:3])
        labels = {
            "Design": cell.design,
            "Data": cell.world,
            "Learners": cell.label,
            "Metric": cell.metrics[0],
        }
        rows.append(labels | {key: f"{100 * rate:.1f}" for key, rate in found.items()})
    print(markdown("The curve, in percent of trials", rows))
    return int(highest > ALPHA + 2 * monte_carlo_error(ALPHA, options.trials))


if __name__ == "__main__":
    sys.exit(main())
