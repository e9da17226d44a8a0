"""The metric of scores that were given for each test item, and stored as the learners' predictions."""

from collections.abc import Iterable
from dataclasses import replace

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.sample import Prediction, Target


def item_scores(target: Target, prediction: Prediction) -> FloatArray:
    return prediction.values


def _mean_score(target: Target, prediction: Prediction) -> float:
    return float(prediction.values.mean())


def item_metric(name: str, higher_is_better: bool, predictions: Iterable[Prediction]) -> Metric:
    """The mean over items. It is a share if all the scores lie from 0 to 1."""
    metric = Metric(name, higher_is_better, _mean_score, per_row=item_scores, by_row=item_scores)
    if all(each.values.min() >= 0 and each.values.max() <= 1 for each in predictions):
        return replace(metric, low=0, high=1)
    return replace(metric, has_units=True)
