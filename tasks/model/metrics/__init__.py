"""The metrics. Each knows its direction, its range and what it needs of a prediction."""

from bakeoff.tasks.model.metrics.builtin import METRICS, default_metric
from bakeoff.tasks.model.metrics.find import find_metric, find_metrics
from bakeoff.tasks.model.metrics.metric import Metric, Needs, check_metrics, metric_notes
from bakeoff.tasks.model.metrics.names import known_metric

__all__ = [
    "METRICS",
    "Metric",
    "Needs",
    "check_metrics",
    "default_metric",
    "find_metric",
    "find_metrics",
    "known_metric",
    "metric_notes",
]
