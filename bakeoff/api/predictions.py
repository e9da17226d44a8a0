"""Judge trained predictors by their output."""

from collections.abc import Mapping
from typing import Any

from bakeoff.alignment import aligned
from bakeoff.api.options import IN_MEMORY, given_options
from bakeoff.custom import take_metrics, with_positive
from bakeoff.result import Report
from bakeoff.tasks import import_results
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.external.predictions import PredictionsOptions, predictions_from_memory


def compare_predictions(y_true: Any, predictions: Mapping[str, Any], **options: Any) -> Report:
    """Judge trained predictors by their labels, numbers or probabilities for the same held-out rows.

    ``group`` (or ``groups``) takes a value for each row, and ``metric`` also a function, as in ``compare``.
    """
    options, own_metrics = take_metrics({"name": "predictions"} | given_options(options))
    groups = options.pop("groups", options.pop("group", None))
    own_metrics = with_positive(own_metrics, "positive" in options)
    if isinstance(predictions, Mapping):
        outputs = [(f'"{name}"', output) for name, output in predictions.items()]
        y_true, groups, *in_order = aligned([("y_true", y_true), ("groups", groups), *outputs])
        predictions = dict(zip(predictions, in_order, strict=True))
    else:
        y_true, groups, predictions = aligned(
            [("y_true", y_true), ("groups", groups), ("predictions", predictions)]
        )

    def read(how: PredictionsOptions) -> Any:
        return predictions_from_memory(y_true, predictions, how, groups=groups, own_metrics=own_metrics)

    return Report(
        import_results.import_results(
            "predictions", IN_MEMORY, PredictionsOptions, read, options, as_argument
        )
    )
