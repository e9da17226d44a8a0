"""Predictions that a Python caller holds, laid out as the table that a file would give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.load.memory import as_array, as_column
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.frames import as_pandas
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
    truths = _truths(y_true)
    truth, columns = next(iter(truths.values())), dict[str, pd.Series]()
    for name, output in predictions.items():
        name = str(name).strip()
        columns |= _output(name, output, truth) if len(truths) == 1 else _of_each_target(name, output, truths)
    names = tuple(str(name).strip() for name in predictions)
    if len(set(names)) < len(names):
        raise InputError("Two predictors have the same name. Give each its own.")
    truths = {_unused(name, columns): cells for name, cells in truths.items()}
    roles: dict[str, Any] = {"truth": tuple(truths) if len(truths) > 1 else next(iter(truths))}
    columns |= truths
    for option, values in (per_row or {}).items():
        roles[option] = _unused(option, columns)
        columns[roles[option]] = as_column(option, values, len(truth), "y_true")
    for name, values in (others or {}).items():
        if name in columns:
            raise InputError(
                f'"{name}" is the name of a predictor and of a column in by or columns. Rename one.'
            )
        columns[name] = as_column(name, values, len(truth), "y_true")
    table = table_from_frame(pd.DataFrame(columns), "predictions")
    update = {**roles, "predictors": options.predictors or names}
    return read_predictions(table, options.model_copy(update=update), own_metrics, given_truth=truth)


def _truths(y_true: Any) -> dict[str, pd.Series]:
    y_true = as_pandas(y_true)
    array = as_array("y_true", y_true)
    if array.ndim != 2 or array.shape[1] == 1:
        return {"y_true": as_column("y_true", y_true, None, "y_true")}
    frame = (
        y_true if isinstance(y_true, pd.DataFrame) else pd.DataFrame(array).infer_objects().add_prefix("y")
    )
    return {str(name): cells.reset_index(drop=True) for name, cells in frame.items()}


def _of_each_target(name: str, output: Any, truths: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
    """From a DataFrame with the targets' names, an array in their order, or ``predict_proba``'s list."""
    rows, output = len(next(iter(truths.values()))), as_pandas(output)
    if isinstance(output, pd.DataFrame) and set(map(str, output.columns)) == set(truths):
        output = output.rename(columns=str)[list(truths)]
    if isinstance(output, list) and all(np.shape(part) == (rows, 2) for part in output):
        output = np.column_stack([part[:, 1] for part in output])
    array = as_array(f'"{name}"', output)
    if array.shape != (rows, len(truths)):
        raise InputError(
            f'"{name}" has shape {array.shape}, but y_true has {(rows, len(truths))}. Give both the same.'
        )
    return {
        f"{name}:{target}": as_column(name, cells, rows, "y_true")
        for target, cells in zip(truths, array.T, strict=True)
    }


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
