"""Scores from stored predictions, and each test row's part in them.

Splits that are too small for a metric are scored together with the others of their repeat. The mean of their
scores would mislead: a constant has a balanced accuracy of 1 on a fold with one class, and the rmse of single
rows is their absolute error.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import MAX_EXACT_ROWS, jackknife_values
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.metrics.stored import metric_named, unknown_score
from bakeoff.tasks.model.evidence import Evidence, Outputs
from bakeoff.tasks.model.messages import InputError, listed, option
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Prediction, Target

MIN_TEST_ROWS = 10

Pools = Mapping[int, int]
"""For each split that is scored together with others, the first split of its pool."""


def pools_of(
    metric: Metric, target: Target, repeats: Mapping[int, int], tested: Callable[[int], IntArray]
) -> Pools:
    """``repeats`` has each split's repeat. Where every split is a repeat of its own, all form one pool."""
    if not can_pool(metric, target):
        return {}
    by_repeat: dict[int, list[int]] = {}
    for split, repeat in sorted(repeats.items()):
        by_repeat.setdefault(repeat, []).append(split)
    candidates = [sorted(repeats)] if len(by_repeat) == len(repeats) else by_repeat.values()
    return {
        split: splits[0]
        for splits in candidates
        if len(splits) > 1 and _has_small_split(metric, target, splits, tested)
        for split in splits
    }


def lacks_a_second_class(metric: Metric, target: Target) -> bool:
    """Whether the metric compares classes, and these rows have only one."""
    return metric.compares_classes and bool(target.classes) and np.ptp(target.values) == 0


def refuse_one_tested_class(metric: Metric, tested: Target) -> None:
    if lacks_a_second_class(metric, tested):
        raise InputError(
            f'All the test rows are of the class "{tested.classes[tested.values[0]]}", so they have no '
            f"{metric.name}. Test on rows of another class too, or use {option('metric', 'error')}."
        )


def can_pool(metric: Metric, target: Target) -> bool:
    if metric.per_row is not None:
        return target.weights is not None
    # The scores of different fits are not on one scale, so a metric that may rank rows is never pooled.
    return metric.needs == "values" or (metric.needs == "probabilities" and metric.by_row is not None)


def _has_small_split(
    metric: Metric, target: Target, splits: list[int], tested: Callable[[int], IntArray]
) -> bool:
    class_sets = set()
    for rows in map(tested, splits):
        if len(rows) < MIN_TEST_ROWS:
            return True
        if target.task == "classification" and metric.per_row is None:
            class_sets.add((target.take(rows).class_counts() > 0).tobytes())
    return len(class_sets) > 1


BlocksOf = Callable[[Sequence[IntArray]], IntArray]
"""From the test rows of a pool's splits, the block of each row. A jackknife leaves out a block at a time."""


def values_by_split(
    metric: Metric, outputs: Outputs, learner: str, splits: Sequence[int], pools: Pools, blocks_of: BlocksOf
) -> Iterator[FloatArray]:
    """For each split, a value for each test row: from the metric's formula, or else from a jackknife.

    The values' mean is the split's score. For a pool, the mean of those scores is the score of all its rows.
    """
    for _, group in groupby(splits, key=lambda split: pools.get(split, split)):
        pool = list(group)
        tests = [outputs.tested(split) for split in pool]
        truth = outputs.rows.target.take(np.concatenate(tests))
        prediction = Prediction.joined([outputs.predicted(learner, split) for split in pool])
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if metric.by_row is None:
                values = jackknife(metric, truth, prediction, blocks_of(tests))
            else:
                values = metric.by_row(truth, prediction)
        if len(pool) == 1:
            yield values
            continue
        score = values.mean()
        for part in np.split(values, np.cumsum([len(test) for test in tests])[:-1]):
            yield score + (part - score) * len(part) * len(pool) / len(values)


def scores_by_split(
    metric: Metric, outputs: Outputs, learner: str, splits: Sequence[int], pools: Pools
) -> FloatArray:
    """NaN where the metric has no value. A pooled split's score is its part in the score of its pool."""

    def by_split(tests: Sequence[IntArray]) -> IntArray:
        return np.repeat(np.arange(len(tests)) % MAX_EXACT_ROWS, [len(test) for test in tests])

    def alone(split: int) -> float:
        truth = outputs.rows.target.take(outputs.tested(split))
        return score_or_nan(metric, truth, outputs.predicted(learner, split))

    parts = values_by_split(metric, outputs, learner, [s for s in splits if s in pools], pools, by_split)
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return np.array([next(parts).mean() if split in pools else alone(split) for split in splits])


def with_pooled_scores(evidence: Evidence) -> Evidence:
    """The evidence, with new scores for the splits that are too small, and a note on them."""
    table, notes = evidence.fits.copy(), dict(evidence.notes)
    for dataset, outputs in evidence.outputs.items():
        pooled = []
        of_dataset = table[table["dataset"] == dataset]
        for name, part in of_dataset.groupby("metric", sort=False):
            metric = metric_named(str(name), bool(part["higher_is_better"].iloc[0]), evidence.own_metrics)
            metric = for_targets(metric, outputs.rows.target)
            repeats = dict(zip(part["split"], part["repeat"], strict=True))
            if metric.score is unknown_score or not (
                pools := pools_of(metric, outputs.rows.target, repeats, outputs.tested)
            ):
                continue
            pooled.append(metric.name)
            finished = part[part["split"].isin(pools) & (part["status"] == "ok")].sort_values("split")
            for learner, fits in finished.groupby("learner"):
                scores = scores_by_split(metric, outputs, str(learner), fits["split"].tolist(), pools)
                has_score = np.isfinite(scores)
                cause = fits["error"].fillna(f"{metric.name} {metric.why_undefined}")
                table.loc[fits.index, "score"] = np.where(has_score, scores, np.nan)
                table.loc[fits.index, "status"] = np.where(has_score, "ok", "error")
                table.loc[fits.index, "error"] = cause.mask(has_score)
        notes[dataset] = tuple(dict.fromkeys([*notes.get(dataset, ()), *pooling_notes(pooled)]))
    return replace(evidence, fits=table, notes=notes)


def score_or_nan(metric: Metric, truth: Target, prediction: Prediction) -> float:
    try:
        return metric.score(truth, prediction)
    except Exception:  # A user's metric may raise anything on a part of the rows, as when it lacks a class.
        return math.nan


def pooling_notes(metrics: Sequence[str]) -> list[str]:
    note = (
        f"Some splits lack a class or test fewer than {MIN_TEST_ROWS} rows, so the rows of a repeat are "
        f"scored together for {listed(metrics)}. A split's score is its part in that, and can be outside "
        "the metric's range."
    )
    return [note] if metrics else []


def jackknife(metric: Metric, truth: Target, prediction: Prediction, blocks: IntArray) -> FloatArray:
    def score_of(kept: IntArray) -> float:
        return score_or_nan(metric, truth.take(kept), prediction.take(kept))

    # A metric with columns may score whole groups, which leaving out a single row would break up.
    has_sizes = truth.is_single and prediction.values.ndim == 1 and not metric.columns
    return jackknife_values(score_of, blocks, error_sizes(truth, prediction) if has_sizes else None)


def error_sizes(truth: Target, prediction: Prediction) -> FloatArray:
    if not truth.classes:
        sizes = np.abs(truth.values - prediction.values)
    elif prediction.probabilities is not None:
        sizes = 1 - prediction.probabilities[np.arange(len(truth)), truth.values]
    else:
        sizes = truth.values != prediction.values
    return np.asarray(sizes * (1.0 if truth.weights is None else truth.weights))
