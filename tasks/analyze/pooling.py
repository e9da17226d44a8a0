"""Each test row's part in a score, and the scores of splits that are too small to be scored alone."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import MAX_EXACT_ROWS, jackknife_values
from bakeoff.tasks.analyze.metrics import metric_named, unknown_score
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.pools import MIN_TEST_ROWS, Pools, pools_of
from bakeoff.tasks.model.evidence import Evidence, Rows
from bakeoff.tasks.model.phrases import listed
from bakeoff.tasks.model.sample import Prediction, Target

BlocksOf = Callable[[Sequence[IntArray]], IntArray]
"""From the test rows of a pool's splits, the block of each row. A jackknife leaves out a block at a time."""


def values_by_split(
    metric: Metric, rows: Rows, learner: str, splits: Sequence[int], pools: Pools, blocks_of: BlocksOf
) -> Iterator[FloatArray]:
    """For each split, a value for each test row: from the metric's formula, or else from a jackknife.

    The values' mean is the split's score. For a pool, the mean of those scores is the score of all its rows.
    """
    for _, group in groupby(splits, key=lambda split: pools.get(split, split)):
        pool = list(group)
        tests = [rows.tested(split) for split in pool]
        truth = rows.sample.target.take(np.concatenate(tests))
        prediction = Prediction.joined([rows.predicted(learner, split) for split in pool])
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if metric.by_row is None:
                values = _jackknife(metric, truth, prediction, blocks_of(tests))
            else:
                values = metric.by_row(truth, prediction)
        if len(pool) == 1:
            yield values
            continue
        score = values.mean()
        for part in np.split(values, np.cumsum([len(test) for test in tests])[:-1]):
            yield score + (part - score) * len(part) * len(pool) / len(values)


def pooled_scores(
    metric: Metric, rows: Rows, learner: str, splits: Sequence[int], pools: Pools
) -> FloatArray:
    """Each split's part in the score of its pool."""

    def by_split(tests: Sequence[IntArray]) -> IntArray:
        return np.repeat(np.arange(len(tests)) % MAX_EXACT_ROWS, [len(test) for test in tests])

    parts = values_by_split(metric, rows, learner, splits, pools, by_split)
    return np.array([values.mean() for values in parts])


def with_pooled_scores(evidence: Evidence) -> Evidence:
    """The evidence, with new scores for the splits that are too small, and a note on them."""
    table, notes = evidence.scores.copy(), dict(evidence.notes)
    for dataset, rows in evidence.rows.items():
        pooled = []
        of_dataset = table[table["dataset"] == dataset]
        for name, part in of_dataset.groupby("metric", sort=False):
            metric = metric_named(str(name), bool(part["higher_is_better"].iloc[0]), evidence.own_metrics)
            repeats = dict(zip(part["split"], part["repeat"], strict=True))
            if metric.score is unknown_score or not (
                pools := pools_of(metric, rows.sample.target, repeats, rows.tested)
            ):
                continue
            pooled.append(metric.name)
            finished = part[part["split"].isin(pools) & (part["status"] == "ok")].sort_values("split")
            for learner, fits in finished.groupby("learner"):
                scores = pooled_scores(metric, rows, str(learner), fits["split"].tolist(), pools)
                has_score = np.isfinite(scores)
                cause = fits["error"].fillna(f"{metric.name} {metric.why_undefined}")
                table.loc[fits.index, "score"] = np.where(has_score, scores, np.nan)
                table.loc[fits.index, "status"] = np.where(has_score, "ok", "error")
                table.loc[fits.index, "error"] = cause.mask(has_score)
        if pooled:
            notes[dataset] = (*notes.get(dataset, ()), _note(pooled))
    return replace(evidence, scores=table, notes=notes)


def score_or_nan(metric: Metric, truth: Target, prediction: Prediction) -> float:
    try:
        return metric.score(truth, prediction)
    except Exception:  # A user's metric may raise anything on a part of the rows, as when it lacks a class.
        return math.nan


def _note(metrics: Sequence[str]) -> str:
    return (
        f"Some splits lack a class or test fewer than {MIN_TEST_ROWS} rows, so the rows of a repeat are "
        f"scored together for {listed(metrics)}. A split's score is its part in that, and can be outside "
        "the metric's range."
    )


def _jackknife(metric: Metric, truth: Target, prediction: Prediction, blocks: IntArray) -> FloatArray:
    def score_of(kept: IntArray) -> float:
        return score_or_nan(metric, truth.take(kept), prediction.take(kept))

    return jackknife_values(score_of, blocks, _error_sizes(truth, prediction))


def _error_sizes(truth: Target, prediction: Prediction) -> FloatArray:
    if not truth.classes:
        sizes = np.abs(truth.values - prediction.values)
    elif prediction.probabilities is not None:
        sizes = 1 - prediction.probabilities[np.arange(len(truth)), truth.values]
    else:
        sizes = truth.values != prediction.values
    return np.asarray(sizes * (1.0 if truth.weights is None else truth.weights))
