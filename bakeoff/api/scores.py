"""Analyse scores from other tools."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from bakeoff.api.options import Folder, Names, given_options
from bakeoff.result import Report
from bakeoff.tasks import import_results
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.config.config import IN_MEMORY
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_score_files, read_scores
from bakeoff.tasks.external.tools.cv_results import tested_share
from bakeoff.tasks.model.messages import InputError, python_options
from bakeoff.tasks.tables.frames import as_pandas
from bakeoff.tasks.tables.table import table_from_frame


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, Mapping) and table and all(map(_is_cross_validation, table.values())):
        frames = {
            name: pd.DataFrame({key: each[key] for key in each if key.startswith("test_") or "_time" in key})
            for name, each in table.items()
        }
        table = pd.concat(frames, names=["learner", "split"])
    return pd.DataFrame(as_pandas(table))


def _is_cross_validation(result: Any) -> bool:
    return isinstance(result, Mapping | pd.DataFrame) and "score_time" in result


@python_options()
def compare_scores(
    table: Any, *,
    metric: Any = None, higher_is_better: bool | None = None, test_size: float | None = None,
    independent: bool | None = None, same_rows: bool | None = None,
    learners: Names | None = None, dataset_column: str | None = None, learner_column: Names | None = None,
    split_column: str | None = None, repeat_column: Any = None, fold_column: Any = None,
    score_column: Names | None = None,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    name: str | None = None, store: Folder | None = None,
    sheet: str | None = None, header: bool | None = None, date_format: str | None = None,
    decimal: str | None = None, category: Names | None = None, number: Names | None = None,
    text: Names | None = None, date: Names | None = None,
    **others: Any,
) -> Report:  # fmt: skip
    """Analyse scores made elsewhere: a path or one for each learner, a DataFrame, a fitted search or a dict.

    The dict holds columns, as ``cv_results_`` does, or each learner's result of ``cross_validate``.
    """
    options = given_options(locals(), "table")
    if hasattr(table, "cv_results_"):
        table, options = table.cv_results_, given_options({"test_size": tested_share(table)}) | options
    paths = table if isinstance(table, list | tuple) else [table]
    if paths and all(isinstance(path, str | os.PathLike) for path in paths):
        return Report(
            import_results.import_files(
                "scores", list(map(os.fspath, paths)), ScoresOptions, read_score_files, options, as_argument
            )
        )
    try:
        frame = _as_frame(table)
    except ValueError as error:
        raise InputError(
            f"Could not read the scores as a table: {error}. Give each column one value a row."
        ) from None
    # A pivot table keeps its data sets or folds in the index, and so do joined results of cross_validate.
    if any(frame.index.names) or not frame.index.is_unique or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index()
    options = {"name": "scores"} | options
    scores = table_from_frame(frame, str(options["name"]))
    return Report(
        import_results.import_results(
            "scores", IN_MEMORY, ScoresOptions, lambda how: read_scores(scores, how), options, as_argument
        )
    )
