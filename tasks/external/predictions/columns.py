"""Which columns of a table are predictors, and whether they predict classes or numbers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bakeoff.stats_core.outcomes import Prediction, Target
from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.parts import TablePart, find_column, is_named_as_id, may_be_no_learner
from bakeoff.tasks.external.predictions.labels import Classes
from bakeoff.tasks.external.predictions.outputs import OutputColumns, gather, is_named_as_output
from bakeoff.tasks.load.target import MAX_NUMBERED_CLASSES, inferred_task
from bakeoff.tasks.model.messages import InputError, option, quoted, suggest
from bakeoff.tasks.model.rows import Task
from bakeoff.tasks.tables.cells.numbers import are_whole
from bakeoff.tasks.tables.cells.text import NO_NUMBER
from bakeoff.tasks.tables.identifiers import id_reason
from bakeoff.tasks.tables.table import Table

AN_ID = "an id"
_TESTED = {"test", "val", "valid", "validation", "holdout"}


def predictors_in(
    table: Table,
    free: Sequence[str],
    truth: str | None,
    classes: Classes,
    wanted: Sequence[str],
    only_named: bool,
) -> tuple[dict[str, OutputColumns], dict[str, str]]:
    """The predictors among the ``free`` columns, and why each other column is set aside.

    Unless ``only_named``, ``wanted`` may also have names that are not in this table.
    """
    named = [column for name in wanted if (column := find_column(table, name)) and column in free]
    found = gather(table, free, classes, named)
    if wanted and (only_named or named):
        chosen = chosen_predictors(table, found, wanted if only_named else named)
        aside = {
            name: AN_ID if is_named_as_id(name) and name in free else f"not in {option('predictors')}"
            for name in found
            if name not in chosen
        }
    else:
        lone = (name for name, columns in found.items() if columns == OutputColumns(name))
        aside = {name: why for name in lone if (why := _why_no_predictor(table, truth, classes, name))}
        chosen = {name: columns for name, columns in found.items() if name not in aside}
    if not chosen:
        beside = (
            f" {quoted(aside)} did not look like one; {option('predictors')} overrides that." if aside else ""
        )
        raise InputError(f"{table.name} has no predictor. Give a column of predictions for each.{beside}")
    for name in (name for name in aside if table.kinds.get(name) == "category"):
        values = {label.casefold() for label in texts(table, name).unique()}
        if "train" in values and values & _TESTED and not classes.is_true("train"):
            raise InputError(
                f'{table.name}: "{name}" marks some rows as training rows. A model that memorises them would '
                "win. Remove those rows, or the column if no model was trained on them."
            )
    return chosen, aside


def doubtful_predictors(found: Mapping[str, OutputColumns]) -> list[str]:
    """Those that may be features, residuals or the like, going by their names and those of the others."""
    plain = [name for name, columns in found.items() if not columns.by_class and not is_named_as_output(name)]
    if plain and any(map(is_named_as_output, found)):
        return plain
    doubtful = [name for name in found if found[name] == OutputColumns(name) and may_be_no_learner(name)]
    return doubtful if len(doubtful) < len(found) else []


def chosen_predictors(
    table: Table, found: Mapping[str, OutputColumns], wanted: Sequence[str]
) -> dict[str, OutputColumns]:
    by_folded = {name.casefold(): name for name in found}
    by_folded = {output.casefold(): name for name, each in found.items() for output in each.all()} | by_folded
    chosen = {}
    for name in wanted:
        output = name if name in found else by_folded.get(name.strip().casefold())
        if output is None:
            raise InputError(
                f'{table.name} has no predictor "{name}" for {option("predictors")}. {suggest(name, found)}'
            )
        chosen[output] = found[output]
    return chosen


def _why_no_predictor(table: Table, truth: str | None, classes: Classes, name: str) -> str | None:
    """Why a column is set aside, if it is. One that may be a predictor with misspelled labels is not."""
    kind, cells = table.kinds[name], table.frame[name]
    if is_named_as_id(name):
        return AN_ID
    if holds_numbers(table, name):
        # If the truth is 1, 2, 3 and so on, a perfect predictor looks like a row counter.
        return None if truth and cells.equals(table.frame[truth]) else id_reason(name, cells, kind)
    labels = set(texts(table, name)) - {""}
    if any(map(classes.is_true, labels)):
        return None
    may_be_classes = 1 < len(labels) <= classes.true_count <= MAX_NUMBERED_CLASSES
    marks_splits = bool(_TESTED & {label.casefold() for label in labels})
    if kind == "date" or marks_splits or not may_be_classes or cells.isna().mean() > 0.5:
        return id_reason(name, cells, kind) or ("dates" if kind == "date" else "text")
    return None


def gap_in(part: TablePart, columns: OutputColumns, true_labels: Sequence[str]) -> str | None:
    """Where predictions are missing. To score the rest would reward a predictor for skipping hard rows."""
    table, rows = part.table, part.rows
    missing = np.zeros(len(table.frame), dtype=bool)
    for name in columns.all():
        cells = table.labels(name, keep_na=True)
        no_answers: list[object] = [np.inf, -np.inf]
        if cells.dtype.kind not in "iufb":
            # These words are a prediction only where the truth has them as a class.
            nothing = NO_NUMBER - {label.casefold() for label in true_labels}
            no_answers += [word for word in cells.dropna().unique() if str(word).casefold() in nothing]
        missing |= (cells.isna() | cells.isin(no_answers)).to_numpy(bool)
    lacking = rows[missing[rows]]
    if not len(lacking):
        return None
    return (
        f"no prediction for {len(lacking):,} of {len(rows):,} rows, first on {table.place(int(lacking[0]))}"
    )


def task_of(part: TablePart, truth: str, outputs: Sequence[tuple[TablePart, OutputColumns]]) -> Task:
    """The rule of ``compare``, unless the predictions are probabilities of classes, or cannot be labels."""
    table = part.table
    if any(columns.by_class for _, columns in outputs) or not holds_numbers(table, truth):
        return "classification"
    if table.kinds[truth] != "number":
        return "classification" if texts(table, truth).nunique() <= MAX_NUMBERED_CLASSES else "regression"
    said = [output.table.frame[columns.own] for output, columns in outputs if columns.own]
    has_fractions = any(cells.dtype.kind == "f" and not are_whole(cells.to_numpy()) for cells in said)
    if has_fractions and table.frame[truth].nunique() > 2:
        return "regression"
    task = inferred_task(table, truth, pd.DataFrame(index=table.frame.index))[0]
    values = table.frame[truth].dropna()
    may_be_classes = MAX_NUMBERED_CLASSES < values.nunique() <= len(values) / 2 and not has_fractions
    if may_be_classes and all(cells.dropna().isin(values).all() for cells in said):
        raise InputError(
            f'{table.name}: "{truth}" has {values.nunique():,} whole numbers, and every prediction is one of '
            f"them. Say what they are with {option('task', 'classification')} or "
            f"{option('task', 'regression')}."
        )
    return task


def read_numbers(
    truth: TablePart, column: str, outputs: Mapping[str, tuple[TablePart, OutputColumns]]
) -> tuple[Target, dict[str, Prediction]]:
    predictions = {}
    for name, (part, columns) in outputs.items():
        if columns.by_class or columns.own is None:
            raise InputError(
                f'{part.table.name}: "{name}" gives probabilities of classes. Pick a {option("metric")} '
                "for classes."
            )
        predictions[name] = Prediction(part.table.numbers(columns.own)[part.rows])
    values = truth.table.numbers(column)[truth.rows]
    if not np.isfinite(values).all():
        place = truth.place(int(np.isfinite(values).argmin()))
        raise InputError(f'{place}: "{column}" is not a finite number. Fix or remove the row.')
    return Target(values), predictions
