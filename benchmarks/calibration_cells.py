"""The cells of the calibration study: each is a world, a size, learners, a metric and a scheme's defaults."""

import functools
import zlib
from dataclasses import dataclass, field

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.metrics import METRICS
from bakeoff.tasks.model.sample import Target
from benchmarks.calibration_grids import holdout_grid, resampled_grid
from benchmarks.calibration_learners import dummy, linear, nearest, tree
from benchmarks.calibration_worlds import Classes, Numbers, RealTable, Ties, World

LEARNERS = {"linear": linear, "1-NN": nearest, "tree": tree, "dummy": dummy}

WORLDS: dict[str, World] = {
    "two classes": Classes(),
    "three classes": Classes((0.5, 0.3, 0.2), shift=1.0),
    "10% minority": Classes((0.9, 0.1), shift=0.9),
    "regression": Numbers(),
    "heavy tails": Numbers(tail=3),
    "real, skewed": RealTable(
        "worst area",
        ("area error", "concavity error", "smoothness error"),
        ("perimeter error", "fractal dimension error", "symmetry error"),
    ),
    "real, outliers": RealTable(
        "mean area", ("area error", "radius error"), ("concavity error", "fractal dimension error")
    ),
    "groups of 30": Classes(ties=Ties(group_size=30)),
    "groups of 10": Classes(ties=Ties(group_size=10)),
    "uneven groups of 10": Classes(ties=Ties(group_size=10, uneven=True)),
    "regression, groups of 30": Numbers(ties=Ties(group_size=30)),
    "regression, uneven groups of 10": Numbers(ties=Ties(group_size=10, uneven=True)),
    "autocorrelated": Classes(ties=Ties(memory=0.7)),
    "regression, drifting": Numbers(ties=Ties(memory=0.7), drift=0.5),
}
HEAVY_TAILED = ("heavy tails", "real, skewed", "real, outliers")


@dataclass(frozen=True)
class Cell:
    scheme: str
    world: str
    rows: int
    learner: str
    metric: str
    copies: int = 2
    """How many equally good copies of the learner there are."""
    rival: str | None = None
    """Another learner, to stand in for the second copy."""
    recipe: tuple[tuple[str, float], ...] = field(default=(), repr=False)
    """Settings in place of the scheme's defaults."""

    @property
    def learners(self) -> str:
        if self.rival:
            return f"{self.learner} vs {self.rival}"
        return self.learner if self.copies == 2 else f"{self.copies} x {self.learner}"

    @property
    def design(self) -> str:
        return ", ".join([self.scheme, *(f"{key} {value}" for key, value in self.recipe)])

    @property
    def name(self) -> str:
        return f"{self.design} | {self.world} | {self.rows} | {self.learners} | {self.metric}"

    @property
    def labels(self) -> dict[str, str]:
        return {"Data": self.world, "Rows": str(self.rows), "Learners": self.learners, "Metric": self.metric}

    @property
    def weak(self) -> float:
        """The strength of a worse learner's features: nearer 1 with more rows, so that power is mid-range."""
        units = 3 * WORLDS[self.world].ties.groups(self.rows) or self.rows
        return max(0.2, 1 - (7 if self.learner == "linear" else 10) / float(units**0.5))

    def grid(
        self, strengths: tuple[float, ...], seed: int, trial: int, scheme: str | None = None
    ) -> ScoreGrid:
        """One trial, with a learner named 0, 1, ... for each of the ``strengths``."""
        rng = np.random.default_rng([seed, trial, zlib.crc32(self.name.encode())])
        sample, blocks = WORLDS[self.world].draw(rng, self.rows, strengths)
        kinds = [self.learner, self.rival or self.learner] + [self.learner] * (len(blocks) - 2)
        learners = {str(at): (LEARNERS[kinds[at]], block) for at, block in enumerate(blocks)}
        resampling = Resampling(
            scheme=scheme or self.scheme, seed=int(rng.integers(2**32)), **dict(self.recipe)
        )
        if resampling.scheme == "holdout":
            lesson = _lesson(self.world, self.rows, strengths)
            return holdout_grid(sample, learners, METRICS[self.metric], resampling, *lesson)
        return resampled_grid(sample, learners, METRICS[self.metric], resampling)


@functools.cache
def _lesson(world: str, rows: int, strengths: tuple[float, ...]) -> tuple[Target, dict[str, FloatArray]]:
    """Training rows for a holdout. Equal learners share theirs, which makes their predictors equal too."""
    sample, blocks = WORLDS[world].draw(np.random.default_rng(0), rows, strengths)
    return sample.target, {str(at): blocks[strengths.index(each)] for at, each in enumerate(strengths)}


def _cells(
    scheme: str,
    *rows: tuple[str, int, str, str] | tuple[str, int, str, str, int] | tuple[str, int, str, str, int, str],
) -> list[Cell]:
    return [Cell(scheme, *row) for row in rows]


CELLS = [
    *(
        Cell("subsample", "two classes", rows, learner, "error")
        for learner, sizes in {"linear": (100, 300, 3000), "1-NN": (100, 1000), "tree": (100, 500)}.items()
        for rows in sizes
    ),
    *_cells(
        "subsample",
        ("two classes", 100, "linear", "auc"),
        ("three classes", 300, "linear", "f1"),
        ("10% minority", 300, "linear", "error"),
        ("10% minority", 300, "1-NN", "balanced_accuracy"),
        ("10% minority", 100, "linear", "auc"),
        ("10% minority", 500, "linear", "auc"),
        ("regression", 100, "linear", "mse"),
        ("regression", 1000, "linear", "r2"),
        ("regression", 300, "1-NN", "mse"),
        ("regression", 300, "tree", "mse"),
        ("heavy tails", 300, "linear", "mse"),
        ("real, skewed", 200, "linear", "mae"),
        ("real, outliers", 200, "linear", "mae"),
        ("two classes", 300, "linear", "error", 2, "1-NN"),
        ("regression", 300, "linear", "mse", 2, "tree"),
        ("two classes", 300, "linear", "error", 2, "dummy"),
        ("two classes", 300, "linear", "error", 5),
        ("two classes", 300, "1-NN", "error", 5),
        ("groups of 30", 300, "linear", "error"),
        ("groups of 30", 300, "1-NN", "error"),
        ("groups of 10", 300, "linear", "auc"),
        ("uneven groups of 10", 300, "1-NN", "error"),
        ("uneven groups of 10", 300, "tree", "error"),
        ("regression, groups of 30", 300, "linear", "mse"),
        ("regression, uneven groups of 10", 300, "linear", "mse"),
    ),
    *(
        cell
        for scheme in ("kfold", "5x2")
        for cell in _cells(
            scheme,
            ("two classes", 100, "linear", "error"),
            ("two classes", 300, "1-NN", "error"),
            ("regression", 300, "tree", "mse"),
            ("regression", 3000, "linear", "mse"),
            ("10% minority", 300, "linear", "auc"),
            ("real, skewed", 200, "linear", "mae"),
            ("real, outliers", 200, "linear", "mae"),
            ("uneven groups of 10", 300, "linear", "error"),
            ("regression, groups of 30", 300, "linear", "mse"),
        )
    ),
    *_cells(
        "disjoint",
        ("two classes", 300, "1-NN", "error"),
        ("regression", 3000, "tree", "mse"),
        ("10% minority", 3000, "linear", "auc"),
        ("real, skewed", 500, "linear", "mae"),
        ("groups of 10", 1000, "linear", "error"),
    ),
    *_cells(
        "time",
        ("two classes", 100, "linear", "error"),
        ("autocorrelated", 300, "1-NN", "error"),
        ("regression, drifting", 1000, "linear", "mse"),
        ("regression, drifting", 300, "tree", "mse"),
        ("real, skewed", 200, "linear", "mae"),
        ("groups of 10", 1000, "linear", "error"),
    ),
    *_cells(
        "holdout",
        ("two classes", 100, "linear", "error"),
        ("two classes", 1000, "1-NN", "error"),
        ("regression", 300, "tree", "mse"),
        ("10% minority", 300, "linear", "auc"),
        ("real, skewed", 200, "linear", "mae"),
        ("uneven groups of 10", 300, "linear", "error"),
    ),
]

# The designs that the report warns of. They have no targets.
LIBERAL_CELLS = [
    Cell("kfold", "two classes", 100, "1-NN", "error", recipe=(("repeats", 10),)),
    Cell("subsample", "two classes", 100, "1-NN", "error", recipe=(("splits", 25), ("test_size", 0.2))),
]
