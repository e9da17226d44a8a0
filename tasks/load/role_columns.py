"""Read the columns that are no features: the group, the time, the weight and the fold."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.dataset import NEVER_TESTED, GivenFolds
from bakeoff.tasks.model.messages import InputError, counted, option, quoted
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table


def read_groups(table: Table, name: str, rows: IntArray) -> IntArray:
    cells = filled_cells(table, name, table.labels(name), rows, "group")
    return cells.factorize()[0].astype(np.int64)


def read_times(table: Table, name: str, rows: IntArray) -> IntArray:
    column = table.settled(name)
    cells = filled_cells(table, name, column.values, rows, "time")
    if column.kind in ("category", "text"):
        cells = table.labels(name).iloc[rows]
        if cells.dtype.kind not in "if" and not are_periods(cells):
            raise InputError(
                f'{table.name}: the time column "{name}" holds neither dates nor numbers. If they are dates, '
                f"give their pattern with {option('date_format')}, such as %d/%m/%Y."
            )
    return cells.factorize(sort=True)[0].astype(np.int64)


def are_periods(cells: pd.Series) -> bool:
    """Whether the cells are spelled like 2024Q1 or 2024-W05, and so sort as text."""
    written = cells.astype(TEXT)
    pattern = r"\d{4}(?:[- ]?[QWMH]\d+|-\d\d-\d\d[ \d:]*)"
    return bool(written.str.fullmatch(pattern, na=False).all() and written.str.len().nunique() == 1)


def filled_cells(table: Table, name: str, cells: pd.Series, rows: IntArray, role: str) -> pd.Series:
    cells = cells.iloc[rows]
    missing = rows[cells.isna()]
    if len(missing):
        raise InputError(
            f'{table.name}, {table.place(int(missing[0]))}: the {role} column "{name}" has no {role} there '
            f"({counted(len(missing), 'row')} in all). Fill in or remove such rows."
        )
    return cells


def read_for_metric(table: Table, asked: str, rows: IntArray) -> NDArray[Any]:
    name = table.column(asked, "the metric's columns")
    cells = pd.Series(table.numbers(name)) if table.kinds[name] == "number" else table.settled(name).values
    return np.asarray(filled_cells(table, name, cells, rows, "value"))


def read_weights(table: Table, name: str, rows: IntArray) -> FloatArray:
    """The weights of these rows. Each is a finite number of 0 or more, and at least one is above 0."""
    weights = table.numbers(name)[rows]
    for problem, is_bad in (
        ("missing", np.isnan(weights)),
        ("infinite", np.isinf(weights)),
        ("negative", weights < 0),
    ):
        if len(bad := rows[is_bad]):
            raise InputError(
                f'{table.name}, {table.place(int(bad[0]))}: the weight in "{name}" is {problem} '
                f"({counted(len(bad), 'row')} in all). Give each row a weight above 0, or 0 to leave it out."
            )
    if not weights.any():
        raise InputError(
            f'{table.name}: every weight in "{name}" is 0, so no row is left. Name another column with '
            f"{option('weight')}."
        )
    return weights


TRAINING_WORDS = frozenset({"train", "training"})


def read_folds(table: Table, column: str | None, test_start: int | None, rows: IntArray) -> GivenFolds | None:
    """``test_start`` is the table's first row from the test file, if there is one."""
    if column is not None and test_start is not None:
        raise InputError(
            f"{option('test')} and {option('fold_column')} both say how to split. Leave one out."
        )
    if column is not None:
        return _from_column(table, column, rows)
    if test_start is None:
        return None
    for side, is_empty in (("training", rows[0] >= test_start), ("test", rows[-1] < test_start)):
        if is_empty:
            raise InputError(
                f"{table.name}: no {side} row has a target (and a weight above 0, if there are weights). "
                f"Fill in the target, or leave out {option('test')}."
            )
    return GivenFolds(option("test"), np.where(rows < test_start, NEVER_TESTED, 0), ("the test set",))


def _from_column(table: Table, name: str, rows: IntArray) -> GivenFolds:
    codes, levels = filled_cells(table, name, table.labels(name), rows, "fold").factorize(sort=True)
    labels = [str(level) for level in levels]
    if len(labels) < 2:
        raise InputError(
            f'{table.name}: the fold column "{name}" has only one value. Name another with '
            f"{option('fold_column')}."
        )
    # scikit-learn's PredefinedSplit also takes -1 for rows that are only trained on.
    tested = [label for label in labels if label != "-1" and label.casefold() not in TRAINING_WORDS]
    if len(tested) > 1 and any(label.casefold() in TRAINING_WORDS for label in labels):
        raise InputError(
            f'{table.name}: the fold column "{name}" has {quoted(labels)}, so it is not clear which rows to '
            'test on. Give the test rows one value and all others "train", or number the folds.'
        )
    fold_of_level = pd.Index(tested).get_indexer(pd.Index(labels))
    return GivenFolds(
        option("fold_column"), fold_of_level[codes], tuple(f'fold "{label}"' for label in tested)
    )
