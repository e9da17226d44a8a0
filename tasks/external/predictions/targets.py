"""Predictions of several targets. Each model has a column for each, named like ``forest:height``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.parts import TablePart, find_column
from bakeoff.tasks.external.predictions.classifiers import ClassReader
from bakeoff.tasks.external.predictions.columns import gap_in, read_numbers, task_of
from bakeoff.tasks.external.predictions.join import Joined
from bakeoff.tasks.external.predictions.layout import PredictionsOptions
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.load.target import as_one_of_several, shared_task
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.model.rows import Prediction, Target
from bakeoff.tasks.tables.cells.cells import Cells
from bakeoff.tasks.tables.table import Table

_ALL_TRUTHS = "the targets"


class SeveralTargets:
    """``tables`` have one column for all truths and one for each model, so that rows are matched as usual."""

    def __init__(self, tables: Mapping[str, Table], options: PredictionsOptions) -> None:
        assert isinstance(options.truth, tuple)
        self._names, self._options = options.truth, options
        self._originals: dict[str, tuple[Table, dict[str, list[str]]]] = {}
        self.tables = {path: self._with_one_target(table) for path, table in tables.items()}
        self.options = options.model_copy(update={"truth": _ALL_TRUTHS})
        if not any(_ALL_TRUTHS in table.cells for table in self.tables.values()):
            first = next(iter(tables.values()))
            for name in self._names:
                first.column(name, option("truth"))
        if not any(models for _, models in self._originals.values()):
            raise InputError(
                f"No column predicts {quoted(self._names)}. Give each model a column for each target, named "
                f'like "forest:{self._names[0]}".'
            )

    def _with_one_target(self, table: Table) -> Table:
        models: dict[str, list[str]] = {}
        truths = [column for name in self._names if (column := find_column(table, name))]
        for column in (column for column in table.cells if column not in truths):
            ends = (re.fullmatch(rf"(?i)(.+?)[:_. ]{re.escape(name)}", column) for name in self._names)
            # Of the targets "rate" and "heart_rate", a column "forest_heart_rate" is for the longer.
            if found := min(filter(None, ends), key=lambda match: len(match[1]), default=None):
                models.setdefault(found[1], []).append(column)
        by_model = {
            model: [self._column(table, model, columns, name) for name in self._names]
            for model, columns in models.items()
        }
        self._originals[table.name] = table, by_model
        used = {*truths, *(column for columns in by_model.values() for column in columns)}
        cells = {name: column for name, column in table.cells.items() if name not in used}
        cells |= {model: Cells(pd.Series(np.arange(len(table)) + 0.5).pow(0.5), "number") for model in models}
        if len(truths) == len(self._names):
            values = pd.DataFrame({name: table.labels(name).astype(object) for name in truths})
            codes = pd.util.hash_pandas_object(values.astype(str), index=False).to_numpy() % 2**20 + 0.5
            cells[_ALL_TRUTHS] = Cells(pd.Series(codes).where(values.notna().any(axis=1)), "number")
        return replace(table, cells=cells)

    @staticmethod
    def _column(table: Table, model: str, columns: Sequence[str], target: str) -> str:
        for column in columns:
            if column[len(model) + 1 :].casefold() == target.casefold():
                return column
        raise InputError(
            f'{table.name} has {quoted(columns)}, but no "{model}:{target}". Give each model every target.'
        )

    def read(
        self, joined: Joined, metrics: Sequence[Metric]
    ) -> tuple[Target, dict[str, Prediction], dict[str, str]]:
        """The truth, the predictions, and why each other model has none."""
        table, options = self._originals[joined.truth.table.name][0], self._options
        truths = [table.column(name, option("truth")) for name in self._names]
        known = [np.flatnonzero(table.labels(name).notna().to_numpy()[joined.truth.rows]) for name in truths]
        parts = [TablePart("", table, joined.truth.rows[rows]) for rows in known]
        outputs = [self._outputs(joined, at, rows) for at, rows in enumerate(known)]
        gaps = {
            name: gap
            for part, truth, of_target in zip(parts, truths, outputs, strict=True)
            for name, output in of_target.items()
            if (gap := gap_in(*output, part.texts(truth).unique().tolist()))
        }
        each = list(zip(parts, truths, outputs, strict=True))
        task = options.task or next((metric.task for metric in metrics if metric.task), None)
        task = task or shared_task(
            table, {t: task_of(part, t, list(found.values())) for part, t, found in each}
        )
        targets, predictions = {}, {name: list[Prediction]() for name in joined.outputs if name not in gaps}
        for rows, (part, truth, found) in zip(known, each, strict=True):
            whole = {name: found[name] for name in predictions}
            if task == "regression":
                target, said = read_numbers(part, truth, whole)
            else:
                target, said = ClassReader(part, truth, whole, options.positive).read(metrics)
            targets[truth] = rows, as_one_of_several(target, options.positive)
            # A row without this truth takes another row's prediction, which nothing reads.
            nearest = np.searchsorted(rows, np.arange(len(joined.keys))).clip(max=len(rows) - 1)
            for name, of_model in predictions.items():
                of_model.append(said[name].take(nearest))
        joined_predictions = {name: Prediction.of_several(of_model) for name, of_model in predictions.items()}
        return Target.of_several(len(joined.keys), targets), joined_predictions, gaps

    def _outputs(self, joined: Joined, at: int, rows: IntArray) -> dict[str, tuple[TablePart, OutputColumns]]:
        found = {}
        for name, (part, columns) in joined.outputs.items():
            table, by_model = self._originals[part.table.name]
            if columns.own not in by_model:
                raise InputError(
                    f'{table.name}: "{columns.own}" is not named for a target. List the models with '
                    f"{option('predictors', list(by_model))}."
                )
            found[name] = (
                TablePart(part.name, table, part.rows[rows]),
                OutputColumns(by_model[columns.own][at]),
            )
        return found
