"""The metric behind a name in the scores table."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.metrics import Metric, known_metric
from bakeoff.tasks.model.rows import Prediction, Target


def metric_named(name: str, higher_is_better: bool, own_metrics: Mapping[str, Metric]) -> Metric:
    metric = own_metrics.get(name) or known_metric(name)
    # A known name with the other direction is another quantity, such as a negated loss.
    if metric is not None and metric.higher_is_better == higher_is_better:
        return metric
    return Metric(name, higher_is_better, unknown_score)


def unknown_score(target: Target, prediction: Prediction) -> float:
    """The score function of a metric that is known by its name alone."""
    return math.nan


def item_scores(target: Target, prediction: Prediction) -> FloatArray:
    return prediction.values


def _mean_score(target: Target, prediction: Prediction) -> float:
    return float(prediction.values.mean())


def of_items(metric: Metric) -> Metric:
    """The metric for predictions that are each row's part in the score already."""
    return replace(metric, score=_mean_score, per_row=item_scores, by_row=item_scores, is_own=False)


def item_metric(name: str, higher_is_better: bool, predictions: Iterable[Prediction]) -> Metric:
    """The mean of the items' scores, which are stored as predictions. It is a share if all are on [0, 1]."""
    metric = of_items(Metric(name, higher_is_better, unknown_score))
    if all(each.values.min() >= 0 and each.values.max() <= 1 for each in predictions):
        return replace(metric, low=0, high=1)
    return replace(metric, has_units=True)
