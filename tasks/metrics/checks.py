"""Whether metrics suit a target, and what a reader must know of them."""

from collections.abc import Sequence

from bakeoff.stats_core.outcomes import Target
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.metric import Metric


def check_metrics(metrics: Sequence[Metric], target: Target, test_rows: int) -> None:
    """Refuse a metric that cannot score this target. ``test_rows`` is the size of a test set."""
    for metric in metrics:
        if target.weights is not None and not metric.takes_weights:
            remedy = "Give its function a sample_weight parameter" if metric.is_own else "Use another metric"
            raise InputError(
                f"The metric {metric.name} cannot use weights. {remedy}, or leave out {option('weight')}."
            )
        if metric.check and metric.task == target.task and (problem := metric.check(target, test_rows)):
            raise InputError(f"The metric {metric.name} {problem}")


def metric_notes(metrics: Sequence[Metric], target: Target) -> tuple[str, ...]:
    """What a reader must know to compare these scores with scores from elsewhere."""
    notes = []
    if target.positive is not None and any(metric.uses_positive for metric in metrics):
        notes.append(
            f'The positive class is "{target.classes[target.positive]}". {option("positive")} changes that.'
        )
    if len(target.classes) > 2 and any(metric.name.removeprefix("neg_") == "brier" for metric in metrics):
        notes.append(
            "With three or more classes, brier is half of scikit-learn's, so it stays within 0 to 1."
        )
    return tuple(notes)
