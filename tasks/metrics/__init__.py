"""The metrics. Each knows its direction, its range and what it needs of a prediction."""

from bakeoff.tasks.metrics.builtin import METRICS, default_metric
from bakeoff.tasks.metrics.checks import check_metrics, metric_notes
from bakeoff.tasks.metrics.find import find_metric, find_metrics
from bakeoff.tasks.metrics.names import known_metric
from bakeoff.tasks.model.metric import Metric, Needs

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
