"""Evidence of a holdout, made straight from arrays."""

import numpy as np

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.evidence import Evidence, Outputs, Score, scores_table
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.statistics import analyze


def two_classes(truth):
    return Target(np.asarray(truth, dtype=np.int64), (0, 1), 1)


def labels(values):
    return Prediction(np.asarray(values, dtype=np.int64))


def chances(of_positive):
    return Prediction((of_positive > 0.5).astype(np.int64), np.column_stack([1 - of_positive, of_positive]))


def holdout(metric, target, predictions, groups=None, repeats=None):
    """A prediction of None is a fit that failed."""
    metric = METRICS.get(metric, metric)
    scores = [
        Score(
            dataset="data",
            learner=name,
            scheme="holdout",
            split=0,
            n_test=len(target),
            n_rows=len(target),
            n_groups=None if groups is None else len(set(groups)),
            metric=metric.name,
            higher_is_better=metric.higher_is_better,
            score=prediction and metric.score(target, prediction),
            status="ok" if prediction else "crash",
        )
        for name, prediction in predictions.items()
    ]
    outputs = Outputs(
        Rows(target, groups, repeats),
        lambda split: np.arange(len(target)),
        lambda name, split: predictions[name],
    )
    return Evidence(
        scores_table(scores), {"data": outputs}, {} if metric.name in METRICS else {metric.name: metric}
    )


def result_of(evidence, **options):
    return analyze(evidence, Analysis(**options), name="test").datasets[0]
