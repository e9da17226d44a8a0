"""Choose the rows and columns that a run uses, and run the guards on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.dependence import Dependence, find_dependence
from bakeoff.tasks.load.guards.leaks import leak_warnings
from bakeoff.tasks.load.keys import MAX_COLUMNS_HASHED, row_keys
from bakeoff.tasks.load.role_columns import filled_cells, read_folds
from bakeoff.tasks.load.roles import ASKED, Roles, assign_roles
from bakeoff.tasks.load.target import TargetColumn, read_targets
from bakeoff.tasks.model.dataset import Column, GivenFolds, Kind
from bakeoff.tasks.model.messages import InputError, counted, option, quoted
from bakeoff.tasks.tables.cells.cells import is_text
from bakeoff.tasks.tables.cells.numbers import narrowed
from bakeoff.tasks.tables.table import Table

MAX_COLUMNS_NAMED = 5


@dataclass(frozen=True, eq=False)
class Selection:
    roles: Roles
    outcome: TargetColumn | None
    features: Any
    kinds: tuple[Kind, ...]
    columns: tuple[Column, ...]
    dependence: Dependence
    folds: GivenFolds | None
    keys: Mapping[str, IntArray]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def select(table: Table, spec: DatasetSpec, matrix: Any = None, test_start: int | None = None) -> Selection:
    """``matrix`` is the features, if they are sparse. ``test_start`` is the first row of a test set."""
    roles = assign_roles(table, spec, test_start)
    outcome = None
    if roles.targets:
        columns = {name: table.cells[name].values for name in roles.features}
        as_read = pd.DataFrame(columns, pd.RangeIndex(len(table)), copy=False) if matrix is None else matrix
        outcome = read_targets(table, roles, spec, as_read)
    rows = outcome.rows if outcome else np.arange(len(table))
    if outcome and not (roles.features if matrix is None else matrix.shape[1]):
        why = "".join(f' "{name}" is dropped ({reason}).' for name, reason in list(roles.dropped.items())[:5])
        raise InputError(
            f"{table.name} has no column left to learn from.{why} Add columns, or use {option('keep')}."
        )
    features, infinite = _features(table, roles.features, rows) if matrix is None else _finite(matrix[rows])
    folds = read_folds(table, roles.fold, test_start, rows)
    dependence = find_dependence(table, roles, outcome, features, rows, spec.independent_rows)
    warnings = [*(outcome.warnings if outcome else ()), *_misfit_warnings(table, roles.features)]
    if matrix is None:
        warnings += _list_warnings(features)
        for name, target in outcome.for_guards().items() if outcome else ():
            warnings += leak_warnings(features, target, name)
    return Selection(
        roles=roles,
        outcome=outcome,
        features=features,
        kinds=tuple(table.kinds[name] for name in roles.features),
        columns=tuple(_column(table, name, roles, outcome, features) for name in table.cells),
        dependence=dependence,
        folds=folds,
        keys=_keys(table, roles, dependence.found_time, rows),
        notes=(*table.notes, *(outcome.notes if outcome else ()), *roles.notes, *infinite, *dependence.notes),
        warnings=(*warnings, *dependence.warnings),
    )


def _keys(table: Table, roles: Roles, found_time: str | None, rows: IntArray) -> dict[str, IntArray]:
    """A column that the user dropped is part of a row's content. A row counter may be numbered anew."""
    content = [
        name for name in table.cells if roles.dropped.get(name, ASKED) == ASKED and name not in roles.targets
    ]
    names = {"content": content[:MAX_COLUMNS_HASHED], "time": list(filter(None, [roles.time or found_time]))}
    columns = {
        kind: [table.cells[name].values.iloc[rows] for name in of_kind] for kind, of_kind in names.items()
    }
    ids = [filled_cells(table, roles.id, table.labels(roles.id), rows, "id")] if roles.id else []
    return row_keys({"id": ids} | columns)


def _features(table: Table, names: list[str], rows: IntArray) -> tuple[pd.DataFrame, list[str]]:
    columns, infinite = {}, []
    for name in names:
        cells = table.settled(name).values
        if len(rows) < len(cells):
            cells = cells.iloc[rows].reset_index(drop=True)
            cells = narrowed(cells.to_numpy()) if cells.dtype.kind == "f" else cells
        if cells.dtype.kind == "f" and (is_infinite := np.isinf(cells.to_numpy())).any():
            cells = cells.mask(is_infinite)
            infinite.append(name)
        columns[name] = cells
    notes = [f"Infinite values in {quoted(infinite)} count as missing."] if infinite else []
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows))), notes


def _finite(matrix: Any) -> tuple[Any, list[str]]:
    is_infinite = np.isinf(matrix.data)
    matrix.data[is_infinite] = np.nan
    return matrix, ["Infinite values count as missing."] if is_infinite.any() else []


def _misfit_warnings(table: Table, names: list[str]) -> list[str]:
    with_misfits = [(name, table.cells[name]) for name in names if len(table.cells[name].misfits)]
    warnings = [
        f'Column "{name}" holds {cells.kind}s, but for {counted(len(cells.misfits), "cell")} counted as '
        f"missing, the first in {table.place(int(cells.misfits[0]))}. "
        f"Correct what should be a {cells.kind}."
        for name, cells in with_misfits[:MAX_COLUMNS_NAMED]
    ]
    if others := [name for name, _ in with_misfits[MAX_COLUMNS_NAMED:]]:
        warnings.append(f"The same goes for {quoted(others)}.")
    return warnings


def _list_warnings(features: pd.DataFrame) -> list[str]:
    lists = [
        str(name)
        for name, cells in features.items()
        if is_text(cells) and cells[:100].str.fullmatch(r"\[.*,.*\]", na=False).mean() > 0.5
    ]
    if not lists:
        return []
    return [f"Lists in {quoted(lists)} are read as words. If they hold numbers, give each a column."]


def _column(table: Table, name: str, roles: Roles, outcome: TargetColumn | None, features: Any) -> Column:
    if outcome and name in roles.targets:
        return Column(name, table.kinds[name], outcome.missing[name])
    cells = table.cells[name].values if name in roles.dropped else features[name]
    return Column(
        name,
        table.kinds[name],
        len(cells) - int(cells.count()),
        roles.dropped.get(name),
        table.cells[name].format,
    )
