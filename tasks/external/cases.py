"""From per-row results made elsewhere to fits and their outputs. A case is one row in one split."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.outcomes import Prediction
from bakeoff.tasks.config.options import Names, Options
from bakeoff.tasks.external.cells import fingerprint, numbers_first, texts
from bakeoff.tasks.metrics.scoring import pooling_notes, pools_of, scores_by_split
from bakeoff.tasks.metrics.stored import item_scores
from bakeoff.tasks.model.evidence import Evidence, Outputs, Score, scores_table
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.split.schemes import Scheme, scheme_of_results
from bakeoff.tasks.tables.table import Table

Results = Mapping[str, Mapping[str, Prediction | str]]
"""By learner and seed: the prediction for every case, or else why there is none. No seed is ""."""
SEED_NAMES = "seed run randomseed randomstate"


class PerRowOptions(Options):
    """What predictions and item scores have in common."""

    id: str | None = None
    learner_column: str | None = None
    fold_column: str | None = None
    repeat_column: str | None = None
    seed_column: str | None = None
    group: str | None = None
    time: str | None = None
    independent_rows: bool = False
    by: Names = ()


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    number: int
    cases: IntArray


@dataclass(frozen=True, eq=False)
class Cases:
    scheme: Scheme
    folds: list[Fold]
    row_of: IntArray
    """For each case, its row."""

    @property
    def first_cases(self) -> IntArray:
        """For each row, its first case."""
        return np.unique(self.row_of, return_index=True)[1]

    def tested(self, split: int) -> IntArray:
        return self.row_of[self.folds[split].cases]

    def __str__(self) -> str:
        if self.scheme.judges_predictors:
            return "held out"
        repeats = self.folds[-1].repeat + 1
        return f"out of fold, in {len(self.folds)} folds" + f" from {repeats} repeats" * (repeats > 1)


def cases_of(keys: pd.DataFrame, holds: Literal["predictions", "items"]) -> Cases:
    """``keys`` has each case's "id", and any "repeat" and "fold". One fold is a held-out set."""
    if "fold" not in keys or keys["fold"].nunique() < 2:
        every = np.arange(len(keys))
        return Cases(scheme_of_results(holds), [Fold(0, 0, every)], every)
    row_of = np.asarray(pd.factorize(keys["id"])[0], dtype=np.int64)
    by_label: dict[Any, Any] = pd.Series(row_of).groupby([repeats_in(keys), keys["fold"]]).indices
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
            f"models predicted the same held-out rows, name that column with {option('seed_column')}."
        )
    is_kfold = len(keys) == rows * (repeat + 1) and len(folds) == number * (repeat + 1)
    return Cases(scheme_of_results(holds, len(folds), number if is_kfold else 1), folds, row_of)


def repeats_in(keys: pd.DataFrame) -> pd.Series:
    """caret writes the repeat into the fold's label, as in Fold1.Rep2."""
    if "repeat" in keys or "fold" not in keys:
        return keys.get("repeat", pd.Series("", index=keys.index))
    return keys["fold"].str.extract(r"Rep(\d+)", expand=False).fillna("")


def evidence_of_cases(
    dataset: str, cases: Cases, rows: Rows, results: Results, metrics: Sequence[Metric], data_key: str
) -> Evidence:
    count, repeats_a_seed = len(cases.folds), cases.folds[-1].repeat + 1
    by_position = {learner: list(by_seed.values()) for learner, by_seed in results.items()}

    def predicted(learner: str, split: int) -> Prediction:
        return cast(Prediction, by_position[learner][split // count]).take(cases.folds[split % count].cases)

    outputs = Outputs(
        rows, lambda split: cases.tested(split % count), predicted, metrics[0].per_row is item_scores
    )
    blanks = [_blank(dataset, cases, rows, split, data_key) for split in range(count)]
    splits = range(count * max(map(len, results.values())))
    repeats = {split: blanks[split % count].repeat + split // count * repeats_a_seed for split in splits}
    pools = {metric.name: pools_of(metric, rows.target, repeats, outputs.tested) for metric in metrics}
    fits = []
    for metric, learner in itertools.product(metrics, results):
        for position, (seed, result) in enumerate(results[learner].items()):
            of_seed = splits[position * count : (position + 1) * count]
            if isinstance(result, str):
                scores, cause = np.full(count, np.nan), result
            else:
                scores = scores_by_split(metric, outputs, learner, of_seed, pools[metric.name])
                cause = f"{metric.name} {metric.why_undefined}"
            for blank, split, score in zip(blanks, of_seed, scores.tolist(), strict=True):
                fit = replace(blank, learner=learner, split=split, repeat=repeats[split], seed=seed or None)
                fit = replace(
                    fit,
                    metric=metric.name,
                    higher_is_better=metric.higher_is_better,
                    decides=metric is metrics[0],
                )
                fits.append(
                    replace(fit, score=score)
                    if math.isfinite(score)
                    else replace(fit, status="error", error=cause)
                )
    notes = pooling_notes([name for name in pools if pools[name]])
    return Evidence(scores_table(fits), {dataset: outputs}, notes={dataset: tuple(notes)})


def _blank(dataset: str, cases: Cases, rows: Rows, split: int, data_key: str) -> Score:
    """What all scores of a split have in common."""
    fold, is_held_out = cases.folds[split], cases.scheme.judges_predictors
    return Score(
        dataset=dataset,
        learner="",
        scheme=cases.scheme.name,
        split=split,
        repeat=fold.repeat,
        fold=fold.number,
        n_train=None if is_held_out else len(rows) - len(fold.cases),
        n_test=len(fold.cases),
        metric="",
        higher_is_better=False,
        score=None,
        n_splits=len(cases.folds),
        n_rows=len(rows),
        n_groups=None if rows.groups is None else int(rows.groups.max()) + 1,
        n_rarest=rows.rarest,
        data_key=data_key,
        split_key=(data_key if is_held_out else fingerprint(data_key, cases.tested(split).tobytes()))[:16],
    )


def may_hold_seeds(table: Table, column: str) -> bool:
    """A seed for each sample of a language model has too few rows to be a fit."""
    return texts(table, column).nunique() <= max(len(table) / 10, 1)
