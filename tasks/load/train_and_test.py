"""Read a training file and a test file as one table, so that each column has one kind in both."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.cells.cells import Cells, as_text, with_plain_type
from bakeoff.tasks.tables.formats.formats import read_grid
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table, read_table, table_from_grid


def read_tables(spec: DatasetSpec) -> tuple[Table, int | None]:
    """The data set's table and, if it has a test file, the row at which that file's rows start."""
    if spec.test is None:
        return read_table(spec.path, spec), None
    hints = Hints.of(spec)
    train_name, train_grid = read_grid(spec.path, hints)
    test_name, test_grid = read_grid(spec.test, hints)
    train = table_from_grid(train_name, train_grid, hints)
    test = table_from_grid(test_name, test_grid, replace(hints, kinds={}))
    in_test = _matching_columns(train, test, spec)
    test_columns = dict(zip(test.cells, test_grid.columns, strict=True))
    empty = pd.Series(np.full(len(test), np.nan))
    columns = [
        _stacked(cells, test_columns[in_test[name]] if name in in_test else empty)
        for name, cells in zip(train.cells, train_grid.columns, strict=True)
    ]

    def place(row: int) -> str:
        table, position = (train, row) if row < len(train) else (test, row - len(train))
        return f"{table.place(position)} of {table.name}"

    notes = [*train_grid.notes, *(f"{test.name}: {note}" for note in test_grid.notes)]
    if extra := [name for name in test.cells if name not in in_test.values()]:
        notes.append(f"Left out {quoted(extra)}, which only {test.name} has.")
    grid: Grid = replace(
        train_grid,
        columns=columns,
        place=place,
        notes=tuple(notes),
        has_nulls=train_grid.has_nulls and test_grid.has_nulls,
        is_typed=train_grid.is_typed and test_grid.is_typed,
    )
    both = table_from_grid(f"{train.name} + {test.name}", grid, hints)
    given_a_kind = {name for kind, names in hints.kinds.items() for name in both.columns(names, option(kind))}
    cells = {
        name: _best_reading(both.cells[name], train.cells[name], test.cells[test_name])
        for name, test_name in in_test.items()
        if name not in given_a_kind
    }
    return replace(both, cells={**both.cells, **cells}), len(train)


def _matching_columns(train: Table, test: Table, spec: DatasetSpec) -> dict[str, str]:
    """The test file's name for each column of the training file. Only a dropped column may be absent."""
    dropped, matches, absent = train.columns(spec.drop, option("drop")), {}, []
    for name in train.cells:
        try:
            matches[name] = name if name in test.cells else test.column(name, option("test"))
        except InputError:
            absent += [] if name in dropped else [name]
    targets = [train.column(name, option("target")) for name in spec.targets] or [str(train.target)]
    for target in filter(absent.__contains__, targets):
        raise InputError(
            f'{test.name} has no column "{target}", so its rows cannot be scored. Give a test file with the '
            f"target, or leave out {option('test')}."
        )
    if absent:
        raise InputError(
            f"{test.name} does not have {quoted(absent)}, which {train.name} has. Give both files the same "
            f"columns, or name those with {option('drop')}."
        )
    return matches


def _stacked(first: pd.Series, second: pd.Series) -> pd.Series:
    """One column from two. If they are stored in different ways, it is text."""
    parts = [with_plain_type(first), with_plain_type(second)]
    if all(isinstance(part.dtype, pd.CategoricalDtype) for part in parts):
        return pd.concat([_as_text(part) for part in parts], ignore_index=True).astype("category")
    if parts[0].dtype != parts[1].dtype and not all(part.dtype.kind in "iuf" for part in parts):
        parts = [_as_text(part) for part in parts]
    return pd.concat(parts, ignore_index=True)


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype(object).map(as_text, na_action="ignore").astype(TEXT)


def _best_reading(together: Cells, train: Cells, test: Cells) -> Cells:
    """Numbers or dates that each file spells in its own way, such as 1,5 and 1.5, are read file by file."""
    if train.kind != test.kind or train.kind not in ("number", "date"):
        return together
    misfits = np.concatenate([train.misfits, test.misfits + len(train.values)])
    if together.kind == train.kind and len(together.misfits) <= len(misfits):
        return together
    return Cells(
        pd.concat([train.values, test.values], ignore_index=True),
        train.kind,
        misfits=misfits,
        format=train.format,
    )
