"""Why and where the leading learners differ, from one round of their stored predictions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.stats_core.multiplicity import step_down
from bakeoff.stats_core.rounds import FOLDS
from bakeoff.tasks.analyze import curves
from bakeoff.tasks.analyze.alternatives import better_threshold, unbeaten_constant
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model import report
from bakeoff.tasks.model.diagnostics import MAX_DATASETS_IN_FULL, Diagnostics, Narrowing, RoundGap
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Comparison, DatasetResult
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.split.schemes import scheme_of

MAX_LEADERS, MAX_MATRICES = 3, 2
MAX_ROWS = 50_000
"""Larger tables give a fixed sample of about so many rows."""


def with_diagnostics(
    results: Sequence[DatasetResult], every_grid: Sequence[ScoreGrid], options: Analysis
) -> tuple[DatasetResult, ...]:
    if len(results) > MAX_DATASETS_IN_FULL:
        return tuple(results)
    deciding = {grid.dataset: grid for grid in every_grid if grid.decides}
    return tuple(
        result.model_copy(update={"diagnostics": _diagnostics(deciding[result.name], result, options)})
        for result in results
    )


def _diagnostics(grid: ScoreGrid, result: DatasetResult, options: Analysis) -> Diagnostics | None:
    leaders = report.leaders(result.means, options.baseline)[:MAX_LEADERS]
    if grid.outputs is None or grid.outputs.are_scores or not leaders:
        return None
    splits = grid.splits[grid.finished(*leaders)].tolist()
    one_round = math.ceil(len(grid.outputs.rows) / ((grid.design.n_test or 1) + 0.5))
    if not splits:
        return None
    rows, predictions = _pooled(grid.outputs, splits[:one_round], leaders)
    truth = rows.target
    fields: dict[str, Any] = {}
    is_single = truth.is_single and all(said.values.ndim == 1 for said in predictions.values())
    if is_single and len(truth) >= 2 * curves.MIN_ROWS_IN_BIN:
        fields = _of_classes(truth, predictions) if truth.classes else _of_numbers(truth, predictions)
    if is_single and grid.metric.score is not unknown_score:
        means = [result.means[name] for name in leaders[:2]]
        least_gain = max(abs(means[0] - means[-1]), result.margin or 0)
        fields["constant"] = unbeaten_constant(grid, leaders[0], truth, options.alpha)
        fields["threshold"] = better_threshold(grid.metric, rows, predictions[leaders[0]], least_gain)
    pair = next((pair for pair in result.comparisons if {pair.a, pair.b} == set(leaders[:2])), None)
    return Diagnostics(
        leaders=tuple(leaders),
        rows=len(truth),
        positive=None if truth.positive is None else str(truth.classes[truth.positive]),
        narrowing=pair and narrowing(grid, result, pair, options),
        **fields,
    )


def _pooled(
    outputs: Outputs, splits: Sequence[int], learners: Sequence[str]
) -> tuple[Rows, dict[str, Prediction]]:
    """Each row once, as it was predicted in the first of these splits that tested it."""
    target = outputs.rows.target
    is_wanted = np.random.default_rng(0).random(len(target), np.float32) < MAX_ROWS / len(target)
    taken = []
    parts: dict[str, list[Prediction]] = {learner: [] for learner in learners}
    for split in splits:
        tested = outputs.tested(split)
        new = np.flatnonzero(is_wanted[tested])
        is_wanted[tested[new]] = False
        taken.append(tested[new])
        for learner in learners:
            parts[learner].append(outputs.predicted(learner, split).take(new))
    return outputs.rows.take(np.concatenate(taken)), {
        learner: Prediction.joined(of_learner) for learner, of_learner in parts.items()
    }


def _of_numbers(truth: Target, predictions: Mapping[str, Prediction]) -> dict[str, Any]:
    errors = [curves.error_by_target(name, truth, predicted) for name, predicted in predictions.items()]
    return {"error_by_target": [curve for curve in errors if len(curve.x) > 1]}


def _of_classes(truth: Target, predictions: Mapping[str, Prediction]) -> dict[str, Any]:
    classes = curves.common_classes(truth)
    if len(classes) < 2:
        return {}
    fields: dict[str, Any] = {
        "classes": [str(truth.classes[at]) for at in classes],
        "confusion": [
            curves.confusion(name, truth, predictions[name], classes)
            for name in list(predictions)[:MAX_MATRICES]
        ],
        "calibration": [
            curves.calibration(name, truth, predicted.probabilities)
            for name, predicted in predictions.items()
            if predicted.probabilities is not None
        ],
    }
    if truth.positive is None:
        return fields
    ranked = [
        curves.ranking_curves(name, truth, predicted.class_scores[:, truth.positive])
        for name, predicted in predictions.items()
        if predicted.class_scores is not None
    ]
    return fields | {
        "positive_share": np.average(truth.values == truth.positive, weights=truth.weights),
        "roc": [roc for roc, _ in ranked],
        "precision_recall": [precision for _, precision in ranked],
    }


EARLIER_ROUNDS = (1, 2, 3, 5)
MAX_ROWS_READ = 400_000
"""Of one learner. Each step analyses its rounds again, so large tables get fewer steps, or none."""


def narrowing(
    grid: ScoreGrid, result: DatasetResult, pair: Comparison, options: Analysis
) -> Narrowing | None:
    """Each step is the report's own test on the first rounds, at the level of the final interval."""
    # A metric without a formula for its rows needs a jackknife, which is too slow to repeat.
    if not scheme_of(grid.design).runs_in_rounds or grid.metric.by_row is None:
        return None
    family, by_rounds = _family(grid, result, options), {}
    for rounds, rounds_read in zip(EARLIER_ROUNDS, np.cumsum(EARLIER_ROUNDS), strict=True):
        if rounds < pair.splits // FOLDS and rounds_read * (grid.n_rows or 0) <= MAX_ROWS_READ:
            scores = np.where(grid.splits < rounds * FOLDS, grid.scores, np.nan)
            method = method_for(replace(grid, scores=scores))
            by_rounds[rounds] = compare_pair(
                method, pair.a, pair.b, alpha=options.alpha, family=family, margin=result.margin or 0.0
            )
    steps = tuple(
        RoundGap(rounds=rounds, difference=step.difference, interval=step.interval)
        for rounds, step in (by_rounds | {pair.splits // FOLDS: pair}).items()
        if step.interval and step.difference is not None
    )
    return Narrowing(a=pair.a, b=pair.b, steps=steps) if len(steps) > 1 else None


def _family(grid: ScoreGrid, result: DatasetResult, options: Analysis) -> int:
    """How many pairs share alpha in the report's intervals."""
    pairs = [pair for pair in result.comparisons if pair.verdict != "incomplete"]
    p_values = np.array([1.0 if pair.p_value is None else pair.p_value for pair in pairs])
    return step_down(p_values, options.alpha, len(grid.complete) if options.baseline is None else None).family
