"""Predictions that a Python caller holds, laid out as the table that a file would give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import as_text
from bakeoff.tasks.model.errors import InputError


def frame_of(
    y_true: Any, predictions: Any, groups: Any
) -> tuple[pd.DataFrame, str, str | None, tuple[str, ...]]:
    """The table, the names of its truth and group columns, and those of the predictors."""
    if not isinstance(predictions, Mapping | pd.DataFrame) or not len(predictions.keys()):
        raise InputError('Give the predictions as a dict by name, such as {"forest": forest.predict(X)}.')
    truth = _column("y_true", y_true, None)
    columns: dict[str, pd.Series] = {}
    for name, output in predictions.items():
        columns |= _output(str(name).strip(), output, truth)
    names = tuple(str(name).strip() for name in predictions)
    if len(set(names)) < len(names):
        raise InputError("Two predictors have the same name. Give each its own.")
    truth_name, group_name = (
        _unused("y_true", columns),
        None if groups is None else _unused("groups", columns),
    )
    columns[truth_name] = truth
    if group_name:
        columns[group_name] = _column("groups", groups, len(truth))
    return pd.DataFrame(columns), truth_name, group_name, names


def _unused(name: str, taken: Mapping[str, object]) -> str:
    return _unused(f"{name}_", taken) if name in map(str.casefold, taken) else name


def _array(name: str, values: Any) -> np.ndarray:
    try:
        # As objects, a NaN among words stays a missing value and does not become the word "nan".
        return np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    except ValueError as error:
        raise InputError(f"{name} is not an array ({error}). Give a value for each row.") from None


def _column(name: str, values: Any, rows: int | None) -> pd.Series:
    array = _array(name, values)
    array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    if array.ndim != 1 or not len(array) or rows not in (None, len(array)):
        wanted = "each row" if rows is None else f"each of the {rows:,} rows of y_true"
        raise InputError(f"{name} has the shape {array.shape}. Give one value for {wanted}.")
    return pd.Series(array).infer_objects()


def _output(name: str, output: Any, truth: pd.Series) -> dict[str, pd.Series]:
    array = _array(f'"{name}"', output)
    if array.ndim != 2 or array.shape[1] == 1:
        return {name: _column(f'"{name}"', output, len(truth))}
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
        f"{name}:{as_text(label)}": _column(f'"{name}"', array[:, at], len(truth))
        for at, label in enumerate(classes)
    }
