"""The splits that out-of-fold predictions were made on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.parts import TablePart
from bakeoff.tasks.external.predictions.labels import numbers_first
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.split.schemes import scheme_of_results

MAX_USUAL_FOLDS = 10
MAX_CLASSES_BY_CHANCE = 20


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    number: int
    cases: IntArray


@dataclass(frozen=True, eq=False)
class PredictionFolds:
    scheme: str
    folds: list[Fold]
    row_of: IntArray
    """For each case, its row in the sample."""

    @property
    def first_cases(self) -> IntArray:
        """For each row of the sample, its first case."""
        return np.unique(self.row_of, return_index=True)[1]


def folds_of(keys: pd.DataFrame) -> PredictionFolds:
    """Without two folds, the cases are one held-out set."""
    if "fold" not in keys or keys["fold"].nunique() < 2:
        every = np.arange(len(keys))
        return PredictionFolds(scheme_of_results("predictions").name, [Fold(0, 0, every)], every)
    row_of = np.asarray(pd.factorize(keys["id"])[0], dtype=np.int64)
    by_label: dict[Any, Any] = pd.Series(row_of).groupby([_repeats(keys), keys["fold"]]).indices
    rows = int(row_of.max()) + 1
    folds: list[Fold] = []
    tested, repeat, number = np.zeros(rows, dtype=bool), 0, 0
    for label in sorted(by_label, key=lambda label: tuple(map(numbers_first, label))):
        cases = np.asarray(by_label[label])
        if tested[row_of[cases]].any():
            tested, repeat, number = np.zeros(rows, dtype=bool), repeat + 1, 0
        tested[row_of[cases]] = True
        folds.append(Fold(repeat, number, cases[np.argsort(row_of[cases])]))
        number += 1
    if any(len(fold.cases) == rows for fold in folds):
        raise InputError(
            "A fold has predictions for every row, so these are not out-of-fold predictions. If several "
            f"models predicted the same held-out rows, name that column with {option('repeat_column')}."
        )
    is_kfold = len(keys) == rows * (repeat + 1) and len(folds) == number * (repeat + 1)
    return PredictionFolds(
        scheme_of_results("predictions", len(folds), number if is_kfold else 1).name, folds, row_of
    )


def _repeats(keys: pd.DataFrame) -> pd.Series:
    """caret writes the repeat into the fold's label, as in Fold1.Rep2."""
    if "repeat" in keys or "fold" not in keys:
        return keys.get("repeat", pd.Series("", index=keys.index))
    return keys["fold"].str.extract(r"Rep(\d+)", expand=False).fillna("")


def refuse_copies_without_id(keys: pd.DataFrame, truth: TablePart, column: str) -> None:
    """Copies of a row would count as independent rows, and make every interval too narrow."""
    codes = pd.factorize(truth.texts(column))[0]
    counts, sign = np.bincount(codes), None
    copies = int(np.gcd.reduce(counts))
    if _repeats(keys).nunique() > 1:
        sign = "has several repeats"
    elif "fold" in keys and copies > 1 and not keys["fold"].is_unique:
        lengths = (len(codes) // times for times in range(2, copies + 1) if copies % times == 0)
        shortest = min((n for n in lengths if (codes[n:] == codes[:-n]).all()), default=0)
        is_cyclic = shortest > 2 * len(counts)
        if is_cyclic or len(counts) > MAX_CLASSES_BY_CHANCE or keys["fold"].nunique() > MAX_USUAL_FOLDS:
            sign = "may list each row several times, as repeated cross-validation does"
    if sign:
        raise InputError(
            f"{truth.table.name} {sign}, but no column says which rows are the same. Add a column with each "
            f"row's number in the original data, and name it with {option('id')}."
        )
