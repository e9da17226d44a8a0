"""A simulated run: the product's own splits, fitted by the quick learners, as the grids that it analyses."""

import functools
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.scoring import scores_by_split
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Design
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.splits import Split
from benchmarks.calibration import scikit_learn
from benchmarks.calibration.cell import ALL_METRICS, WORLDS, Cell
from benchmarks.calibration.learners import Algorithm, Mask, algorithms
from benchmarks.calibration.worlds import View

WEIGHS_CLASSES = ("balanced_accuracy", "f1")
MIN_PROBABILITY = 0.01


@dataclass(frozen=True)
class Trial:
    """One data set of a cell."""

    cell: Cell
    rng: np.random.Generator
    rows: Rows
    features: Sequence[FloatArray]
    """For each of the cell's learners."""

    @classmethod
    def draw(cls, cell: Cell, seed: int, number: int) -> "Trial":
        rng = np.random.default_rng([seed, number, zlib.crc32(cell.name.encode())])
        rows, features = WORLDS[cell.world].draw(rng, cell.rows, [each.view for each in cell.learners])
        if cell.has_weights:
            weights = rng.lognormal(size=len(rows))
            rows = replace(rows, target=replace(rows.target, weights=weights))
        if cell.scheme == "time" or cell.has_times:
            rows = replace(rows, times=np.arange(len(rows)))
        return cls(cell, rng, rows, features)

    def run(self, resampling: Resampling | None = None) -> dict[str, ScoreGrid]:
        """For each metric, the grid of all planned fits, under the cell's scheme or another."""
        cell, seed = self.cell, int(self.rng.integers(2**32))
        resampling = resampling or Resampling(scheme=cell.scheme, **dict(cell.settings))
        drawn = draw_splits(
            self.rows, resampling.model_copy(update={"seed": seed}), ALL_METRICS[cell.metrics[0]]
        )
        return self.grids(drawn.scheme, list(drawn))

    def grids(self, scheme: str, splits: Sequence[Split]) -> dict[str, ScoreGrid]:
        cell, rows = self.cell, self.rows
        n_train, n_test = np.mean([(len(split.train), len(split.test)) for split in splits], axis=0).tolist()
        design = Design(
            scheme=scheme,
            splits=len(splits),
            n_train=round(n_train),
            n_test=round(n_test),
            test_share=n_test / (n_train + n_test),
            groups=None if rows.groups is None else int(rows.groups.max()) + 1,
            stop_early=cell.stop_early or scheme == "adaptive",
            max_splits=len(splits),
        )
        outputs = self._fit_once() if scheme == "holdout" else self._fit(splits)
        return {name: self._grid(ALL_METRICS[name], design, splits, outputs) for name in cell.metrics}

    def _fit(self, splits: Sequence[Split]) -> dict[str, FloatArray]:
        trained, known = np.zeros((len(splits), len(self.rows)), dtype=bool), algorithms(self.rng)
        known |= scikit_learn.ALGORITHMS
        for mask, split in zip(trained, splits, strict=True):
            mask[split.train] = True
        return {
            learner.name: _outputs(known[learner.algorithm], features, self.rows.target, trained)
            for learner, features in zip(self.cell.learners, self.features, strict=True)
        }

    def _fit_once(self) -> dict[str, FloatArray]:
        """A holdout judges predictors. So all trials share the training rows, and so do equal learners."""
        cell, known = self.cell, algorithms(self.rng)
        views = tuple(learner.view for learner in cell.learners)
        past, past_features = _training_rows(cell.world, cell.rows, views)
        target = replace(past.target, values=np.concatenate([past.target.values, self.rows.target.values]))
        trained = np.arange(len(target))[None] < len(past.target)
        return {
            learner.name: _outputs(
                known[learner.algorithm],
                np.vstack([past_features[views.index(learner.view)], features]),
                target,
                trained,
            )[:, len(past.target) :]
            for learner, features in zip(cell.learners, self.features, strict=True)
        }

    def _grid(
        self, metric: Metric, design: Design, splits: Sequence[Split], outputs: Mapping[str, FloatArray]
    ) -> ScoreGrid:
        target = self.rows.target
        truths = [target.take(split.test) for split in splits]
        made = {name: _predictions(own, target, splits, metric) for name, own in outputs.items()}
        rows = Outputs(self.rows, lambda split: splits[split].test, lambda name, split: made[name][split])
        grid = ScoreGrid(
            dataset="trial",
            metric=metric,
            learners=tuple(made),
            splits=np.arange(len(splits)),
            scores=np.array([list(map(metric.score, truths, own)) for own in made.values()]),
            design=design,
            repeats={index: split.repeat for index, split in enumerate(splits)},
            outputs=rows if self.cell.has_rows else None,
            planned=len(splits),
            n_rows=len(target),
            n_rarest=int(target.class_counts().min()) if target.classes else None,
        )
        if pooled := list(grid.pools):
            grid.scores[:, pooled] = [
                scores_by_split(metric, rows, name, pooled, grid.pools) for name in made
            ]
        return grid


@functools.cache
def _training_rows(world: str, rows: int, views: tuple[View, ...]) -> tuple[Rows, list[FloatArray]]:
    return WORLDS[world].draw(np.random.default_rng(0), rows, views)


def _outputs(algorithm: Algorithm, features: FloatArray, target: Target, trained: Mask) -> FloatArray:
    """Splits by rows, and by classes where there are any."""
    if not target.classes:
        return algorithm(features, target.values, trained)
    others = [algorithm(features, (target.values == label) * 1.0, trained) for label in target.classes[1:]]
    return np.stack([1 - sum(others), *others], axis=2)


def _predictions(
    outputs: FloatArray, target: Target, splits: Sequence[Split], metric: Metric
) -> list[Prediction]:
    tested = [own.take(split.test, axis=0) for own, split in zip(outputs, splits, strict=True)]
    if not target.classes:
        return [Prediction(own) for own in tested]
    if metric.needs == "ranking":
        return [Prediction(own.argmax(axis=1), margins=own) for own in tested]
    if metric.needs == "probabilities":
        clipped = (np.maximum(own, MIN_PROBABILITY) for own in tested)
        return [Prediction(own.argmax(axis=1), own / own.sum(axis=1, keepdims=True)) for own in clipped]
    if metric.name in WEIGHS_CLASSES:
        counts = (target.take(split.train).class_counts() for split in splits)
        tested = [own / np.maximum(count, 1) for own, count in zip(tested, counts, strict=True)]
    return [Prediction(own.argmax(axis=1)) for own in tested]
