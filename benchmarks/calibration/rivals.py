"""Published tests to set beside the product's. Each gets the splits that it was made for."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.groups import per_group
from bakeoff.stats_core.ttest import TTest, corrected_t
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.row_values import row_values
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.split.shuffled import folds
from bakeoff.tasks.split.splits import Split
from bakeoff.tasks.split.units import Units
from benchmarks.calibration.cell import ORIGINS, Cell
from benchmarks.calibration.runs import Trial

SHARP_REPEATS, SHARP_FOLDS = 30, 5


def corrected(grid: ScoreGrid, a: str, b: str) -> TTest:
    """Nadeau and Bengio (2003)."""
    design = grid.design
    test = corrected_t(grid.differences(a, b), (design.n_test or 0) / (design.n_train or 1))
    return replace(test, df=min(test.df, design.groups - 1)) if design.groups else test


def bayle(grid: ScoreGrid, a: str, b: str) -> TTest:
    """Bayle, Bayle, Janson and Mackey (2020), with the variance of all rows' losses, or of groups'."""
    assert grid.outputs is not None
    splits = grid.splits.tolist()
    ours, theirs = (np.concatenate(list(row_values(grid, name, splits))) for name in (a, b))
    units = grid.outputs.rows.units[np.concatenate([grid.outputs.tested(split) for split in splits])]
    gaps = per_group(ours - theirs, units)
    return TTest(float(grid.differences(a, b).mean()), float(gaps.std()) / math.sqrt(len(gaps)))


def tukey(grid: ScoreGrid, a: str, b: str) -> TTest:
    """Ash, Wognum and others (2025). For two learners, Tukey's test on the folds is the paired t-test."""
    return corrected_t(grid.differences(a, b), 0)


def sharp(grid: ScoreGrid, a: str, b: str) -> TTest:
    """Zeng and others (2026)."""
    return sharp_score_test(grid.differences(a, b).reshape(-1, 2, SHARP_FOLDS).mean(axis=2))


def sharp_score_test(halves: FloatArray) -> TTest:
    """``halves`` is repeats by 2. A repeat's halves are independent, and any others have one correlation.

    The variance and that correlation are the most likely ones if the true gap is 0. So the test gives a
    verdict, but its interval is no confidence interval.
    """
    repeats, sums = len(halves), halves.sum(axis=1)
    # The covariance has three eigenvalues. These are the sums of squares along each, and their dimensions.
    squares = (
        np.array([repeats * sums.mean() ** 2, repeats * sums.var(), np.square(np.diff(halves)).sum()]) / 2
    )
    dimensions = np.array([1, repeats - 1, repeats])
    if not squares[1:].all():
        return TTest(float(halves.mean()), math.inf)

    def eigenvalues(correlation: float) -> FloatArray:
        shape = np.array([1 + 2 * correlation * (repeats - 1), 1 - 2 * correlation, 1])
        return np.asarray(shape * (squares / shape).sum() / (2 * repeats))

    bounds = -1 / (2 * (repeats - 1)), 0.5
    likeliest = minimize_scalar(lambda rho: float(dimensions @ np.log(eigenvalues(rho))), bounds=bounds).x
    return TTest(float(halves.mean()), math.sqrt(eigenvalues(float(likeliest))[0] / (2 * repeats)))


def _folds_in_halves(trial: Trial) -> Iterator[Split]:
    for repeat in range(SHARP_REPEATS):
        halves = folds(Units(trial.rows), 2, int(trial.rng.integers(2**32)))(0)
        for half in (halves.train, halves.test):
            draw = folds(Units(trial.rows.take(half)), SHARP_FOLDS, int(trial.rng.integers(2**32)))
            for split in map(draw, range(SHARP_FOLDS)):
                yield Split(half[split.train], half[split.test], repeat, split.fold)


@dataclass(frozen=True)
class Rival:
    test: Callable[[ScoreGrid, str, str], TTest]
    grids: Callable[[Trial], dict[str, ScoreGrid]]
    trials: Callable[[Cell], int] = lambda cell: 300
    """It is run on so many of a cell's first trials."""
    has_interval: bool = True


CORRECTED = "corrected t"
RIVALS = {
    CORRECTED: Rival(corrected, lambda trial: trial.run(Resampling(scheme="subsample"))),
    "Bayle": Rival(bayle, lambda trial: trial.run(Resampling(scheme="kfold"))),
    "5x5 Tukey": Rival(tukey, lambda trial: trial.run(Resampling(scheme="kfold", folds=5, repeats=5))),
    "SHARP": Rival(
        sharp,
        lambda trial: trial.grids("subsample", list(_folds_in_halves(trial))),
        trials=lambda cell: 100 if cell.origin == ORIGINS[0] else 0,
        has_interval=False,
    ),
}
