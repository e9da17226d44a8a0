"""A simulated run: the product's own splits, fitted by the quick learners, as the grid that it analyses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.report import Design
from bakeoff.tasks.model.sample import Prediction, Sample, Target
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.splits import Split, Splits
from benchmarks.calibration_learners import Learner, Mask

WEIGHS_CLASSES = ("balanced_accuracy", "f1")


def resampled_grid(
    sample: Sample, learners: Mapping[str, tuple[Learner, FloatArray]], metric: Metric, resampling: Resampling
) -> ScoreGrid:
    """The grid of a run. ``learners`` holds, by name, a learner and the features that it sees."""
    if resampling.scheme == "time":
        sample = replace(sample, times=np.arange(len(sample.target)))
    drawn = draw_splits(sample, resampling, metric)
    splits = list(drawn)
    trained = np.zeros((len(splits), len(sample.target)), dtype=bool)
    for mask, split in zip(trained, splits, strict=True):
        mask[split.train] = True
    predictions = {}
    for name, (learner, features) in learners.items():
        predict = _fit(learner, features, sample.target, trained, metric)
        predictions[name] = [predict(index, split.test) for index, split in enumerate(splits)]
    return _as_grid(sample, drawn, splits, predictions, metric)


def holdout_grid(
    sample: Sample,
    learners: Mapping[str, tuple[Learner, FloatArray]],
    metric: Metric,
    resampling: Resampling,
    taught: Target,
    lesson: Mapping[str, FloatArray],
) -> ScoreGrid:
    """A holdout judges predictors, so every trial has the same: trained on ``lesson`` for ``taught``."""
    drawn = draw_splits(sample, resampling, metric)
    split = drawn[0]
    target = replace(taught, values=np.concatenate([taught.values, sample.target.values[split.test]]))
    trained = np.arange(len(target))[None] < len(taught)
    predictions = {}
    for name, (learner, features) in learners.items():
        predict = _fit(learner, np.vstack([lesson[name], features[split.test]]), target, trained, metric)
        predictions[name] = [predict(0, np.arange(len(taught), len(target)))]
    return _as_grid(sample, drawn, [split], predictions, metric)


def _fit(
    learner: Learner, features: FloatArray, target: Target, trained: Mask, metric: Metric
) -> Callable[[int, IntArray], Prediction]:
    """A function from a split and some rows to the prediction."""
    if not target.classes:
        outputs = learner(features, target.values, trained)
        return lambda split, rows: Prediction(outputs[split][rows])
    members = [(target.values == label).astype(float) for label in target.classes]
    others = [learner(features, member, trained) for member in members[1:]]
    scores = np.stack([1 - sum(others), *others], axis=2)
    if metric.needs == "ranking":
        return lambda split, rows: Prediction(np.zeros_like(rows), margins=scores[split].take(rows, axis=0))
    if metric.name in WEIGHS_CLASSES:
        scores /= np.maximum(trained @ np.column_stack(members), 1e-9)[:, None, :]
    labels = scores.argmax(axis=2)
    return lambda split, rows: Prediction(labels[split][rows])


def _as_grid(
    sample: Sample,
    drawn: Splits,
    splits: Sequence[Split],
    predictions: Mapping[str, Sequence[Prediction]],
    metric: Metric,
) -> ScoreGrid:
    target = sample.target
    truths = [target.take(split.test) for split in splits]
    n_train = sum(len(split.train) for split in splits) / len(splits)
    n_test = sum(len(split.test) for split in splits) / len(splits)
    return ScoreGrid(
        dataset="trial",
        metric=metric,
        learners=tuple(predictions),
        splits=np.arange(len(splits)),
        scores=np.array([list(map(metric.score, truths, made)) for made in predictions.values()]),
        design=Design(
            scheme=drawn.scheme,
            splits=len(splits),
            n_train=round(n_train),
            n_test=round(n_test),
            test_share=n_test / (n_train + n_test),
            folds=drawn.resampling.folds,
            repeats=drawn.resampling.repeats,
            groups=None if sample.groups is None else int(sample.groups.max()) + 1,
        ),
        rows=Rows(sample, lambda split: splits[split].test, lambda name, split: predictions[name][split]),
        planned=len(splits),
        n_rows=len(target),
        n_rarest=int(target.class_counts().min()) if target.classes else None,
    )
