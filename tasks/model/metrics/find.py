"""From the ``metric`` option to the metrics that it asks for."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics.files import metric_from_file
from bakeoff.tasks.model.metrics.metric import Metric
from bakeoff.tasks.model.metrics.names import builtin_metric
from bakeoff.tasks.model.metrics.own import with_positive
from bakeoff.tasks.model.metrics.text import split_file


def find_metric(text: str, folder: Path = Path()) -> Metric:
    """A built-in metric, or ``file.py:name`` with the path starting from ``folder``."""
    file, _ = split_file(text)
    return metric_from_file(text, folder) if file else builtin_metric(text)


def find_metrics(
    texts: Sequence[str], own: Mapping[str, Metric], folder: Path = Path(), positive_is_named: bool = False
) -> list[Metric]:
    """Each metric once, in the order given. ``own`` holds those that were passed as Python objects."""
    found: dict[str, Metric] = {}
    for text in dict.fromkeys(texts):
        metric = own.get(text) or find_metric(text, folder)
        if metric.is_own and metric.name in found:
            raise InputError(f'Two metrics have the name "{metric.name}". Rename one of the functions.')
        found.setdefault(metric.name, metric)
    return list(with_positive(found, positive_is_named).values())
