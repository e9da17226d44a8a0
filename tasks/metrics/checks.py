"""Whether metrics suit a target, and what a reader must know of them."""

from collections.abc import Sequence

import numpy as np

from bakeoff.stats_core.outcomes import Target
from bakeoff.tasks.metrics.builtin import are_labels
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.model.metric import Metric

MAX_RATIO_OF_SPREADS = 2


def check_metrics(metrics: Sequence[Metric], target: Target, test_rows: int) -> None:
    """Refuse a metric that cannot score this target. ``test_rows`` is the size of a test set."""
    for metric in metrics:
        if target.is_opaque and not metric.is_own:
            raise InputError(
                f"{metric.name} cannot score this y, which is not numbers or labels. Give a function of your "
                "own, as in metric=bakeoff.metric(f, higher_is_better=True)."
            )
        if target.weights is not None and not metric.takes_weights:
            remedy = "Give its function a sample_weight parameter" if metric.is_own else "Use another metric"
            raise InputError(
                f"The metric {metric.name} cannot use weights. {remedy}, or leave out {option('weight')}."
            )
        if metric.check and metric.task == target.task and (problem := metric.check(target, test_rows)):
            raise InputError(f"The metric {metric.name} {problem}")


def metric_notes(metrics: Sequence[Metric], target: Target, has_threshold: bool = False) -> tuple[str, ...]:
    """What a reader must know to compare these scores with scores from elsewhere."""
    notes = []
    if target.positive is not None and (has_threshold or any(metric.uses_positive for metric in metrics)):
        notes.append(
            f'The positive class is "{target.classes[target.positive]}". {option("positive")} changes that.'
        )
    if are_labels(target) and any((metric.of_one or metric).uses_positive for metric in metrics):
        positives = dict.fromkeys(named.classes[named.positive or 0] for named in target.several)
        notes.append(
            f"A label is on where its class is {quoted(positives)}. {option('positive')} changes that."
        )
    if len(target.classes) > 2 and any(metric.name.removeprefix("neg_") == "brier" for metric in metrics):
        notes.append(
            "With three or more classes, brier is half of scikit-learn's, so it stays within 0 to 1."
        )
    if target.several and target.task == "regression" and metrics[0].has_units and not metrics[0].is_own:
        spreads = np.nanstd(target.values, axis=0)
        if spreads.max() > MAX_RATIO_OF_SPREADS * spreads.min():
            notes.append(
                f'The targets differ in scale, so "{target.several[spreads.argmax()].name}" counts most in '
                f"{metrics[0].name}. With {option('metric', 'r2')} all count alike."
            )
    return tuple(notes)
