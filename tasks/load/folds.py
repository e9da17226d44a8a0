"""Read the splits that come with the data: a test file, or a fold column."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.ties import filled_cells
from bakeoff.tasks.model.dataset import NEVER_TESTED, Folds
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.phrases import quoted

TRAINING_WORDS = frozenset({"train", "training"})


def read_folds(table: Table, column: str | None, test_start: int | None, rows: IntArray) -> Folds | None:
    """``test_start`` is the table's first row from the test file, if there is one."""
    if column is not None and test_start is not None:
        raise InputError("--test and --fold-column both say how to split. Leave one out.")
    if column is not None:
        return _from_column(table, column, rows)
    if test_start is None:
        return None
    for side, is_empty in (("training", rows[0] >= test_start), ("test", rows[-1] < test_start)):
        if is_empty:
            raise InputError(
                f"{table.name}: no {side} row has a target (and a weight above 0, if there are weights). "
                "Fill in the target, or leave out --test."
            )
    return Folds("--test", np.where(rows < test_start, NEVER_TESTED, 0), ("the test set",))


def _from_column(table: Table, name: str, rows: IntArray) -> Folds:
    codes, levels = filled_cells(table, name, table.labels(name), rows, "fold").factorize(sort=True)
    labels = [str(level) for level in levels]
    if len(labels) < 2:
        raise InputError(
            f'{table.name}: the fold column "{name}" has only one value. Name another with --fold-column.'
        )
    # scikit-learn's PredefinedSplit also takes -1 for rows that are only trained on.
    tested = [label for label in labels if label != "-1" and label.casefold() not in TRAINING_WORDS]
    if len(tested) > 1 and any(label.casefold() in TRAINING_WORDS for label in labels):
        raise InputError(
            f'{table.name}: the fold column "{name}" has {quoted(labels)}, so it is not clear which rows to '
            'test on. Give the test rows one value and all others "train", or number the folds.'
        )
    fold_of_level = pd.Index(tested).get_indexer(pd.Index(labels))
    return Folds("--fold-column", fold_of_level[codes], tuple(f'fold "{label}"' for label in tested))
