"""How roughly a score is known where a learner seldom predicts some class.

Two right predictions of two give a precision of 1, and no prediction gives 0. The rows show no variance in
either case, so it is measured by adding a row.
"""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.row_values import from_code
from bakeoff.tasks.metrics.scoring import score_or_nan
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Prediction, Target

FEW_PREDICTIONS = 10
"""Of one class in one split. With more, the rows show the variance themselves."""
MAX_SPLITS, MAX_CLASSES = 6, 10


class _RareClass(NamedTuple):
    times_predicted: int
    target: int
    label: int
    other_label: int
    """The commonest of the other classes."""


def change_by_one_prediction(grid: ScoreGrid, learner: str) -> float:
    """How far a learner's mean score would move if each split had one more row with a rare prediction."""
    metric, outputs = grid.metric, grid.outputs
    if outputs is None or metric.per_row or metric.needs != "values":
        return 0.0
    finished = grid.splits[grid.finished(learner)].tolist()
    by_pool = groupby(finished, lambda split: grid.pools.get(split, split))
    pools = [list(pool) for _, pool in islice(by_pool, MAX_SPLITS)]
    if outputs.rows.target.task != "classification" or not pools:
        return 0.0
    changes = [_of_a_pool(grid, outputs, learner, pool) for pool in pools]
    if not any(changes):
        return 0.0
    share = sum(len(outputs.tested(split)) for split in pools[0]) / len(grid.tested_rows())
    return math.sqrt(np.square(changes).mean() * share)


def _of_a_pool(grid: ScoreGrid, outputs: Outputs, learner: str, pool: Sequence[int]) -> float:
    def compute() -> list[FloatArray]:
        parts = [outputs.predicted(learner, split) for split in pool]
        if all(map(_ignores_the_row, parts)):
            return [np.zeros(1)]
        truth = outputs.rows.target.take(np.concatenate([outputs.tested(split) for split in pool]))
        return [np.array([_change(grid.metric, truth, Prediction.joined(parts))])]

    return float(np.nansum(from_code(grid, "change", pool[0], [learner], compute)[learner]))


def _ignores_the_row(said: Prediction) -> bool:
    """A constant would predict the same for any other row. Only its class scores can show that it is one."""
    scores = said.class_scores
    return scores is not None and len(scores) > 1 and bool((scores == scores[0]).all())


def _change(metric: Metric, truth: Target, said: Prediction) -> float:
    """Each rare class gets a row, right or wrong, whichever moves the score more. Their variances add up."""
    if said.values.shape != truth.values.shape or not (rare := sorted(_rare_classes(truth, said))):
        return 0.0
    rows = np.append(np.arange(len(truth)), 0)
    more_truth, more_said = truth.take(rows), said.take(rows)
    if more_truth.weights is not None:
        more_truth.weights[-1] = more_truth.weights[:-1].mean()
    true, predicted = (each.values.reshape(len(rows), -1) for each in (more_truth, more_said))

    def score_with(added: _RareClass, true_label: int) -> float:
        if truth.several:
            true[-1] = np.nan
        true[-1, added.target], predicted[-1, added.target] = true_label, added.label
        return score_or_nan(metric, more_truth, more_said)

    with warnings.catch_warnings(action="ignore"):
        scores = [[score_with(r, r.label), score_with(r, r.other_label)] for r in rare[:MAX_CLASSES]]
        changes = np.abs(np.array(scores) - score_or_nan(metric, truth, said))
    return float(np.linalg.norm(np.where(np.isfinite(changes), changes, 0).max(axis=1)))


def _rare_classes(truth: Target, said: Prediction) -> Iterator[_RareClass]:
    for at, values in enumerate(said.values.reshape(len(truth), -1).T):
        counts = (truth.one(at)[1] if truth.several else truth).class_counts()
        predicted = np.bincount(values.astype(np.int64), minlength=len(counts))[: len(counts)]
        first, *others = np.argsort(-counts, kind="stable").tolist()
        for label in np.flatnonzero((predicted < FEW_PREDICTIONS) & (counts > 0)).tolist():
            yield _RareClass(
                int(predicted[label]), at, label, others[0] if label == first and others else first
            )
