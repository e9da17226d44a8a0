"""Two things that may matter more than the choice of a learner: a constant, and another threshold."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.jackknife import jackknife_values
from bakeoff.stats_core.metrics import skill
from bakeoff.stats_core.metrics.formula import row_weights
from bakeoff.stats_core.rounds import FOLDS
from bakeoff.stats_core.ttest import one_sample_t
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.metrics.scoring import score_or_nan, scores_by_split
from bakeoff.tasks.model.diagnostics import BetterThreshold, Constant
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Prediction, Rows, Target

MAX_CLASSES_TRIED = 10
PARTS, THRESHOLDS = 10, np.arange(1, 20) / 20
_CONSTANT = "(constant)"


def unbeaten_constant(grid: ScoreGrid, learner: str, tested: Target, alpha: float) -> Constant | None:
    """The constant that is best on the ``tested`` rows, unless the learner is shown to beat it."""
    metric, outputs, sign = grid.metric, grid.outputs, 1 if grid.metric.higher_is_better else -1
    assert outputs is not None
    with warnings.catch_warnings(action="ignore"):
        merits = {said: sign * score_or_nan(metric, tested, said) for said in _constants(tested)}
    if (
        best := max(
            filter(lambda said: np.isfinite(merits[said]), merits), key=merits.__getitem__, default=None
        )
    ) is None:
        return None

    def predicted(name: str, split: int) -> Prediction:
        if name == _CONSTANT:
            return best.take(np.zeros(len(outputs.tested(split)), np.int64))
        return outputs.predicted(name, split)

    both = replace(outputs, predicted=predicted, own_values=dict(outputs.own_values))
    finished = np.flatnonzero(grid.finished(learner))
    # Most learners beat a constant so clearly that one round shows it.
    has_rounds = not grid.seeds and not grid.is_in_time_order and len(finished) > FOLDS and not grid.pools
    for columns in [finished[:FOLDS], finished] if has_rounds else [finished]:
        splits = grid.splits[columns]
        scores = np.array(
            [grid.of(learner)[columns], scores_by_split(metric, both, _CONSTANT, splits.tolist(), grid.pools)]
        )
        if not np.isfinite(scores).all():
            return None
        pair = replace(
            grid,
            learners=(learner, _CONSTANT),
            splits=splits,
            scores=scores,
            outputs=both,
            failures={},
            fit_seconds=None,
        )
        tests = replace(
            method_for(pair).test(learner, _CONSTANT, 0), difference=float(np.subtract(*scores).mean())
        )
        if min(sign * end for end in tests.interval(1 - alpha)) > 0 or not tests.figures:
            return None
    label = str(tested.classes[best.values[0]]) if tested.classes and metric.needs == "values" else None
    return Constant(score=float(scores[1].mean()), label=label)


def _constants(target: Target) -> Iterator[Prediction]:
    weights = row_weights(target)
    if not target.classes:
        yield from (skill.mean(target, weights), skill.median(target, weights))
        return
    shares = skill.class_shares(target, weights)
    for label in np.argsort(-target.class_counts(), kind="stable")[:MAX_CLASSES_TRIED]:
        yield replace(shares, values=np.full(len(target), label))


def better_threshold(
    metric: Metric, rows: Rows, said: Prediction, least_gain: float
) -> BetterThreshold | None:
    """A threshold that clearly gains more than ``least_gain``.

    Each part of the rows gets the threshold that is best on the other parts, so choosing adds no bias.
    """
    truth, positive, sign = rows.target, rows.target.positive, 1 if metric.higher_is_better else -1
    units = int(rows.units.max()) + 1
    if positive is None or said.probabilities is None or metric.needs != "values" or units < 2 * PARTS:
        return None

    def merit(target: Target, prediction: Prediction) -> float:
        return sign * score_or_nan(metric, target, prediction)

    def best_on(kept: np.ndarray) -> float:
        target, chances = truth.take(kept), said.take(kept)
        merits = [merit(target, chances.at_threshold(threshold, positive)) for threshold in THRESHOLDS]
        return float(THRESHOLDS[np.nan_to_num(merits, nan=-np.inf).argmax()])

    part = (np.random.default_rng(0).permutation(units) % PARTS)[rows.units]
    with warnings.catch_warnings(action="ignore"):
        best = best_on(np.arange(len(truth)))
        # The same rows chose this threshold, so its gain is too high. If even that is too small, stop.
        if not merit(truth, said.at_threshold(best, positive)) - merit(truth, said) > least_gain:
            return None
        chosen = np.array([best_on(np.flatnonzero(part != at)) for at in range(PARTS)])
        moved = said.at_threshold(chosen[part], positive)
        gains = jackknife_values(
            lambda kept: merit(truth.take(kept), moved.take(kept)) - merit(truth.take(kept), said.take(kept)),
            part,
        )
    gain = float(gains.mean())
    if not gain > least_gain or one_sample_t(np.bincount(part, gains) / np.bincount(part)).p_value > 0.05:
        return None
    return BetterThreshold(threshold=best, gain=gain)
