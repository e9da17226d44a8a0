"""False winners between equal learners with several targets, and with a concordance index.

    python -m benchmarks.targets [--trials N]

Two learners read two blocks of columns that are equally useful, under the default rounds. Exits 1 if a rate
passes alpha by more than two Monte Carlo errors.
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import bakeoff
from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.outcomes import NamedTarget
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.results import metric_result
from bakeoff.tasks.analyze.segments import segment_methods, segment_results
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Design
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.split.draw import draw_splits
from benchmarks.calibration.cell import ALPHA
from benchmarks.calibration.figures import monte_carlo_error
from benchmarks.calibration.learners import neighbours, ridge
from benchmarks.calibration.stopping import OPTIONS, stopped
from benchmarks.calibration.tables import markdown

ROWS, COLUMNS, TARGETS = 300, 4, 4
Drawn = tuple[Target, FloatArray]
"""The target, and the columns that the learners are trained to predict."""


def concordance(y: Any, predicted_time: FloatArray) -> float:
    """Harrell's index, where no two times or predictions are equal."""
    is_earlier = y["event"][:, None] & (y["time"][:, None] < y["time"])
    return float((predicted_time[:, None] < predicted_time)[is_earlier].mean())


def numbers(signal: FloatArray, rng: np.random.Generator) -> Drawn:
    """In very different units, and with a tenth of the cells missing for the score."""
    values = (signal + rng.normal(size=signal.shape)) * 100.0 ** np.arange(TARGETS)
    is_missing = (rng.random(values.shape) < 0.1) & (np.arange(TARGETS) > 0)
    named = tuple(NamedTarget(f"y{at}", (), None) for at in range(TARGETS))
    return Target(np.where(is_missing, np.nan, values), several=named), values


def labels(signal: FloatArray, rng: np.random.Generator) -> Drawn:
    values = (signal + rng.normal(size=signal.shape) > np.linspace(0, 1, TARGETS)).astype(float)
    return Target(values, several=tuple(NamedTarget(f"y{at}", (0, 1), 1) for at in range(TARGETS))), values


def survival(signal: FloatArray, rng: np.random.Generator) -> Drawn:
    death, end = rng.exponential(np.exp(signal[:, 0])), rng.exponential(2, len(signal))
    y = np.array(
        list(zip(death < end, np.minimum(death, end), strict=True)), [("event", "?"), ("time", "f8")]
    )
    return Target(y), np.log(y["time"])[:, None]


CONCORDANCE = bakeoff.metric(concordance, higher_is_better=True, low=0, high=1)
ALGORITHMS: dict[str, Callable[..., FloatArray]] = {"ridge": ridge, "5-NN": neighbours}
CELLS = [
    (draw, metric, algorithm)
    for draw, metric in (
        (numbers, "r2"),
        (labels, "hamming_loss"),
        (labels, "f1_micro"),
        (survival, "concordance"),
    )
    for algorithm in ALGORITHMS
]


def false_winners(draw: Callable[..., Drawn], name: str, algorithm: str, number: int) -> tuple[bool, bool]:
    """Whether the verdict over all targets has a winner, and whether that on any single target has."""
    rng = np.random.default_rng(number)
    blocks = rng.normal(size=(2, ROWS, COLUMNS))
    target, to_learn = draw(blocks.sum(axis=0) @ rng.normal(0, 0.4, (COLUMNS, TARGETS)), rng)
    rows, metric = Rows(target), for_targets(known_metric(name) or CONCORDANCE, target)
    splits = list(draw_splits(rows, Resampling(seed=number), metric))
    trained = np.array([np.isin(np.arange(ROWS), split.train) for split in splits])
    said = {}
    for learner, block in zip("ab", blocks, strict=True):
        values = np.stack([ALGORITHMS[algorithm](block, column, trained) for column in to_learn.T], axis=2)
        values = (
            (values > 0.5).astype(float) if draw is labels else values if target.several else values[:, :, 0]
        )
        said[learner] = [Prediction(of_all[split.test]) for of_all, split in zip(values, splits, strict=True)]
    truths = [target.take(split.test) for split in splits]
    sizes: dict[str, Any] = {"n_train": ROWS * 2 // 3, "n_test": ROWS // 3, "test_share": 1 / 3}
    full = ScoreGrid(
        dataset="trial",
        metric=metric,
        learners=("a", "b"),
        splits=np.arange(len(splits)),
        scores=np.array([list(map(metric.score, truths, made)) for made in said.values()]),
        design=Design(
            scheme="adaptive", splits=len(splits), stop_early=True, max_splits=len(splits), **sizes
        ),
        repeats={index: split.repeat for index, split in enumerate(splits)},
        outputs=Outputs(rows, lambda split: splits[split].test, lambda learner, split: said[learner][split]),
        planned=len(splits),
        n_rows=ROWS,
    )
    grid = stopped(full, full.learners)
    parts = (
        metric_result(method_for(grid), OPTIONS),
        *segment_results(segment_methods(grid), OPTIONS)["targets"],
    )
    overall, *each = (part.comparisons[0].verdict.endswith("better") for part in parts)
    return overall, any(each)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=-1)
    options, rows, highest = parser.parse_args(), [], 0.0
    for cell in CELLS:
        trials = Parallel(options.jobs)(delayed(false_winners)(*cell, n) for n in range(options.trials))
        overall, each = np.mean(trials, axis=0)
        highest = max(highest, overall, each)
        found = {"Overall": f"{100 * overall:.1f}", "On any target": f"{100 * each:.1f}"}
        rows.append({"Target": cell[0].__name__, "Metric": cell[1], "Learners": cell[2]} | found)
    print(markdown("False winners, in percent", rows))
    return int(highest > ALPHA + 2 * monte_carlo_error(ALPHA, options.trials))


if __name__ == "__main__":
    sys.exit(main())
