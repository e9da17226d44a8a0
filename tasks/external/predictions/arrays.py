"""Predictions that a Python caller holds, laid out as the table that a file would give."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.load.memory import as_array, as_column
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.table import table_from_frame

PER_ROW_OPTIONS = ("group", "weight", "id", "fold_column", "repeat_column", "seed_column", "time")
"""The options that name a column of a file. In Python, they take that column's values."""


def predictions_from_memory(
    y_true: Any,
    predictions: Any,
    options: PredictionsOptions,
    *,
    per_row: Mapping[str, Any] | None = None,
    own_metrics: Mapping[str, Metric] | None = None,
    others: Mapping[str, Any] | None = None,
) -> Evidence:
    """``predictions`` holds labels, numbers or probabilities by name. Rows are matched by position."""
    if not isinstance(predictions, Mapping | pd.DataFrame) or not len(predictions.keys()):
        raise InputError('Give the predictions as a dict by name, such as {"forest": forest.predict(X)}.')
    truth = as_column("y_true", y_true, None, "y_true")
    columns: dict[str, pd.Series] = {}
    for name, output in predictions.items():
        columns |= _output(str(name).strip(), output, truth)
    names = tuple(str(name).strip() for name in predictions)
    if len(set(names)) < len(names):
        raise InputError("Two predictors have the same name. Give each its own.")
    roles = {"truth": _unused("y_true", columns)}
    columns[roles["truth"]] = truth
    for option, values in (per_row or {}).items():
        roles[option] = _unused(option, columns)
        columns[roles[option]] = as_column(option, values, len(truth), "y_true")
    for name, values in (others or {}).items():
        if name in columns:
            raise InputError(f'"{name}" is the name of a predictor and of a column in by. Rename one.')
        columns[name] = as_column(name, values, len(truth), "y_true")
    table = table_from_frame(pd.DataFrame(columns), "predictions")
    update = {**roles, "predictors": options.predictors or names}
    return read_predictions(table, options.model_copy(update=update), own_metrics, given_truth=truth)


def _unused(name: str, taken: Mapping[str, object]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.casefold, taken) else name


def _output(name: str, output: Any, truth: pd.Series) -> dict[str, pd.Series]:
    array = as_array(f'"{name}"', output)
    if array.ndim != 2 or array.shape[1] == 1:
        return {name: as_column(f'"{name}"', output, len(truth), "y_true")}
    if isinstance(output, pd.DataFrame) and not isinstance(output.columns, pd.RangeIndex):
        classes = output.columns.tolist()
    else:
        classes = sorted(truth.dropna().unique().tolist(), key=lambda label: (isinstance(label, str), label))
    if len(classes) != array.shape[1]:
        raise InputError(
            f'"{name}" has probabilities of {array.shape[1]} classes, and y_true has {len(classes)}. Name '
            "them: pandas.DataFrame(probabilities, columns=model.classes_)."
        )
    return {
        f"{name}:{as_text(label)}": as_column(f'"{name}"', array[:, at], len(truth), "y_true")
        for at, label in enumerate(classes)
    }
