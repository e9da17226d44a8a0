"""Compare models by their predictions, or by their scores on each test item."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from bakeoff.alignment import aligned
from bakeoff.api.options import Folder, Names, given_options
from bakeoff.custom import take_metrics
from bakeoff.result import Report
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.config.config import IN_MEMORY
from bakeoff.tasks.external.items.items import ItemsOptions, read_items
from bakeoff.tasks.external.predictions.arrays import PER_ROW_OPTIONS, predictions_from_memory
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions
from bakeoff.tasks.external.tools.harness import with_logs_of_folders
from bakeoff.tasks.import_results import import_files, import_results
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, python_options
from bakeoff.tasks.tables.frames import as_pandas
from bakeoff.tasks.tables.table import table_from_frame


@python_options()
def compare_predictions(
    y_true: Any, predictions: Mapping[str, Any], *,
    metric: Any = None, higher_is_better: bool | None = None, columns: Any = None, task: str | None = None,
    positive: Any = None, predictors: Names | None = None,
    group: Any = None, weight: Any = None, time: Any = None, id: Any = None, fold_column: Any = None,
    repeat_column: Any = None, seed_column: Any = None, independent_rows: bool | None = None,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    name: str | None = None, store: Folder | None = None,
    **others: Any,
) -> Report:  # fmt: skip
    """Compare models by their labels, numbers or probabilities for the same held-out or out-of-fold rows.

    ``group`` (or ``groups``), ``weight``, ``time``, ``id``, ``by`` and the ``_column`` options take a value
    for each row. ``metric`` also takes a function, as in ``compare``, and ``columns`` those that it asks for.
    """
    options = given_options(locals(), "y_true", "predictions")
    options, own_metrics = take_metrics({"name": "predictions"} | options)
    if "groups" in options:
        options["group"] = options.pop("groups")
    per_row = {name: options.pop(name) for name in PER_ROW_OPTIONS if name in options}
    by, for_metrics = (_named_columns(key, options.pop(key, {}), y_true) for key in ("by", "columns"))
    outputs = [("predictions", predictions)]
    if isinstance(predictions, Mapping):
        outputs = [(f'"{name}"', output) for name, output in predictions.items()]
    y_true, *in_order = aligned([("y_true", y_true), *per_row.items(), *outputs])
    per_row, in_order = dict(zip(per_row, in_order, strict=False)), in_order[len(per_row) :]
    given = dict(zip(predictions, in_order, strict=True)) if isinstance(predictions, Mapping) else in_order[0]

    def read(how: PredictionsOptions) -> Evidence:
        return predictions_from_memory(
            y_true, given, how, per_row=per_row, own_metrics=own_metrics, others=by | for_metrics
        )

    options |= {"by": list(by)} if by else {}

    return Report(import_results("predictions", IN_MEMORY, PredictionsOptions, read, options, as_argument))


def _named_columns(key: str, by: Any, y_true: Any) -> dict[str, Any]:
    """From an array, a Series, or several of them by name."""
    if isinstance(by, str):
        raise InputError(f"{key} takes a value for each row here, such as {key}=frame['region'].")
    named = (
        dict(by.items()) if isinstance(by, Mapping | pd.DataFrame) else {getattr(by, "name", None) or key: by}
    )
    _, *columns = aligned(
        [("y_true", y_true), *((f"{key} ({name})", values) for name, values in named.items())]
    )
    return dict(zip(map(str, named), columns, strict=True))


@python_options()
def compare_items(
    table: Any, *,
    score_column: Names | None = None, higher_is_better: bool | None = None, learners: Names | None = None,
    learner_column: str | None = None, dataset_column: str | None = None, filter: str | None = None,
    group: Any = None, time: Any = None, id: Any = None, fold_column: Any = None, repeat_column: Any = None,
    seed_column: Any = None, independent_rows: bool | None = None,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    name: str | None = None, store: Folder | None = None,
    sheet: str | None = None, header: bool | None = None, date_format: str | None = None,
    decimal: str | None = None, category: Names | None = None, number: Names | None = None,
    text: Names | None = None, date: Names | None = None,
    **others: Any,
) -> Report:  # fmt: skip
    """Compare models by a score for each test item: a DataFrame, a dict of columns, or one or more paths."""
    options = given_options(locals(), "table")
    paths = table if isinstance(table, list | tuple) else [table]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        sources = with_logs_of_folders([os.fspath(path) for path in paths])
        return Report(import_files("items", sources, ItemsOptions, read_items, options, as_argument))
    try:
        frame = pd.DataFrame(as_pandas(table))
    except ValueError as error:
        raise InputError(f"Could not read the items as a table: {error}. Give each item one row.") from None
    if any(frame.index.names):
        frame = frame.reset_index()
    options = {"name": "items"} | options
    items = table_from_frame(frame, str(options["name"]))

    def read(how: ItemsOptions) -> Evidence:
        return read_items({items.name: items}, how)

    return Report(import_results("items", IN_MEMORY, ItemsOptions, read, options, as_argument))
