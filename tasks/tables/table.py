"""One reader for every command: a file or a DataFrame becomes named columns, each of one kind."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.config.dataset import Reading
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.messages import InputError, quoted
from bakeoff.tasks.tables.cells import numbers, text
from bakeoff.tasks.tables.cells.cells import (
    Cells,
    Spelling,
    is_text,
    read_cells,
    read_typed_cells,
    sample_of,
    with_plain_type,
)
from bakeoff.tasks.tables.column_names import find_column, find_columns
from bakeoff.tasks.tables.formats.formats import read_grid
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.formats.layout import MAX_COLUMNS_JUDGED
from bakeoff.tasks.tables.frames import TEXT, as_pandas
from bakeoff.tasks.tables.given_kinds import given_kinds, read_as
from bakeoff.tasks.tables.limits import check_shape

MIN_NA_CLASS_SHARE = 0.1
EXAMPLE_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: Mapping[str, Cells]
    place: Callable[[int], str]
    """Where a row stands in the source, such as "line 12". It may read the source again."""
    notes: tuple[str, ...] = ()
    has_nulls: bool = True
    target: str | None = None
    """The column to predict, where the source says so."""
    examples: Mapping[str, pd.Series] = field(default_factory=dict)
    """Evenly spaced cells of each column, as the source has them. Their index is their position."""
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    """The text of the columns that were read as numbers, if the caller asked to keep it."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers are ``int64`` or ``float64``, categories and text ``str``, dates naive ``datetime64``."""
        return pd.DataFrame({name: cells.values for name, cells in self.cells.items()}, copy=False)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: cells.kind for name, cells in self.cells.items()}

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())).values)

    def column(self, name: str, flag: str) -> str:
        """The column that the user means by ``name``, whatever its letter case, spaces and punctuation."""
        return find_column(self.name, self.cells, name, flag)

    def columns(self, names: Sequence[str], flag: str) -> list[str]:
        """The columns that the user means by a list of names."""
        return find_columns(self.name, self.cells, names, flag)

    def settled(self, column: str) -> Cells:
        """The column, unless it can be read in two ways."""
        cells = self.cells[column]
        if cells.doubt:
            raise InputError(f'{self.name}: column "{column}" {cells.doubt}')
        return cells

    def numbers(self, column: str) -> FloatArray:
        """The cells as numbers, NaN where there is none. Any other cell is refused by its place."""
        cells = self.settled(column)
        if cells.kind == "number" and not len(cells.misfits):
            return cells.values.to_numpy(np.float64)
        misfits = cells.misfits
        if cells.kind != "number":
            written = cells.values.astype(TEXT)
            mark = "," if numbers.decimal_mark(sample_of(written)) == "," else "."
            values = numbers.written_numbers(written, mark)
            misfits = np.flatnonzero(
                np.isnan(values) & written.notna() & ~written.str.lower().isin(text.NO_NUMBER)
            )
            if not len(misfits):
                return values
        raise InputError(
            f'{self.name}, {self.place(int(misfits[0]))}: the cell of "{column}" is not a number. '
            "Correct or empty it."
        )

    def labels(self, column: str, keep_na: bool = False) -> pd.Series:
        """The cells as class labels: text, booleans or numbers, and missing where there is none.

        Among words, ``None`` is a label, and so is ``NA`` if it looks like one. ``keep_na`` makes both labels
        wherever they stand.
        """
        cells = self.cells[column]
        if cells.with_na is not None and (keep_na or self._na_is_a_class(cells, cells.with_na)):
            return cells.with_na
        if cells.written is not None:
            return cells.written
        if cells.kind in ("number", "date"):
            return _whole(cells.values)
        levels = pd.Series(cells.values.dropna().unique())
        if levels.isin(["True", "False"]).all():
            return (
                (cells.values == "True").astype("boolean").mask(cells.values.isna())
                if cells.values.hasnans
                else cells.values == "True"
            )
        values = numbers.plain_numbers(levels, ".")
        if values is None or not np.isfinite(values).all() or len(set(values)) < len(levels):
            return cells.values
        return _whole(cells.values.map(dict(zip(levels, values, strict=True))).astype(np.float64))

    def _na_is_a_class(self, cells: Cells, with_na: pd.Series) -> bool:
        if cells.kind == "number":
            return False
        words = with_na[cells.values.isna()].dropna()
        are_codes = (
            with_na.dropna().str.fullmatch("[A-Z]{2,5}").all() and not with_na.isin(["YES", "NO"]).any()
        )
        if self.has_nulls or (are_codes and (words == "NA").all()):
            return True
        in_numbers = (other.with_na for other in self.cells.values() if other.kind == "number")
        marks_gaps = any(other is not None and other.isin(words.unique()).any() for other in in_numbers)
        return len(words) >= MIN_NA_CLASS_SHARE * len(with_na) and not marks_gaps


def _whole(values: pd.Series) -> pd.Series:
    """Whole numbers as integers, even with gaps among them."""
    if values.dtype.kind == "f" and numbers.narrowed(values.dropna().to_numpy()).dtype.kind == "i":
        return values.astype("Int64" if values.hasnans else "int64")
    return values


def read_table(
    source: str | os.PathLike[str], reading: Reading | None = None, keep_text: bool = False
) -> Table:
    """Read a path, an fsspec URL or ``sklearn:NAME``."""
    hints = Hints.of(reading) if reading else Hints()
    return table_from_grid(*read_grid(os.fspath(source), hints), hints, keep_text)


def table_from_frame(frame: pd.DataFrame, name: str, reading: Reading | None = None) -> Table:
    """The frame is left as it is, and its index is not read."""
    return table_from_grid(name, grid_of(as_pandas(frame)), Hints.of(reading) if reading else Hints())


def grid_of(frame: pd.DataFrame) -> Grid:
    names = [
        ".".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        for label in frame.columns
    ]
    columns = [cells for _, cells in frame.reset_index(drop=True).items()]
    return Grid([text.tidy(label) for label in names], columns, is_typed=True)


def table_from_grid(name: str, grid: Grid, hints: Hints, keep_text: bool = False) -> Table:
    if not grid.columns or not len(grid.columns[0]):
        raise InputError(
            f"{name} has no {'rows' if grid.columns else 'cells'}. Give a table with data in it."
        )
    check_shape(name, len(grid.columns[0]), len(grid.columns))
    columns = [with_plain_type(cells) for cells in grid.columns]
    texts = [cells for cells in columns if is_text(cells)][:MAX_COLUMNS_JUDGED]
    shown = {numbers.decimal_mark(sample_of(cells)) for cells in texts} & {".", ","}
    spelling = Spelling(
        hints.decimal, shown.pop() if len(shown) == 1 else None, grid.separator, hints.date_format
    )
    names = distinct_names(grid.names)
    kinds = given_kinds(name, names, hints)
    cells = {}
    for header, stored, column in zip(names, grid.columns, columns, strict=True):
        if header in kinds:
            cells[header] = read_as(kinds[header], f'{name}: column "{header}"', column, spelling)
        elif grid.is_typed:
            cells[header] = read_typed_cells(stored, column, spelling)
        else:
            cells[header] = read_cells(header, column, spelling)
    notes = [f'Column "{header}" {column.remark}.' for header, column in cells.items() if column.remark]
    if renamed := [new for old, new in zip(grid.names, names, strict=True) if old and old != new]:
        notes.append(f"Columns that repeat a name were renamed {quoted(renamed)}.")
    rows = np.arange(0, len(columns[0]), 1 + len(columns[0]) // EXAMPLE_ROWS)
    examples = {
        header: stored.iloc[rows].set_axis(rows) for header, stored in zip(names, grid.columns, strict=True)
    }
    written = {
        column: stored
        for column, stored in zip(names, columns, strict=True)
        if keep_text and is_text(stored) and cells[column].kind == "number"
    }
    return Table(
        name, cells, grid.place, (*grid.notes, *notes), grid.has_nulls, grid.target, examples, written
    )


def distinct_names(names: Iterable[str]) -> list[str]:
    """Name empty and repeated column names as pandas does.

    >>> distinct_names(["", "a", "a", "a.1"])
    ['Unnamed: 0', 'a', 'a.2', 'a.1']
    """
    filled = [given or f"Unnamed: {position}" for position, given in enumerate(names)]
    taken, copies, distinct = set(filled), dict[str, int](), []
    for given in filled:
        new = given
        while given in copies and new in taken:
            copies[given] += 1
            new = f"{given}.{copies[given]}"
        copies.setdefault(given, 0)
        taken.add(new)
        distinct.append(new)
    return distinct
