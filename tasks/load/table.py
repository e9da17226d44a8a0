"""One reader for every command: a file or a DataFrame becomes named columns, each of one kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.load.dataset import Kind


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    kinds: Mapping[str, Kind]
    notes: tuple[str, ...] = ()
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    target: str | None = None

    def column(self, name: str, flag: str) -> str:
        """The column that the user means by ``name``."""
        for own in (name, *self.kinds):
            if own in self.kinds and own.casefold() == name.strip().casefold():
                return own
        raise InputError(f'{self.name} has no column "{name}". {suggest(name, self.kinds)} Set it with {flag}.')

    def labels(self, column: str) -> pd.Series:
        """The cells as class labels: text, whole numbers or other numbers; NA where there is none."""
        return self.frame[column]

    def numbers(self, column: str) -> FloatArray:
        """The cells as numbers, NaN where there is none. Any other cell is refused by its place."""
        if self.kinds[column] != "number":
            raise InputError(f'{self.name}: column "{column}" must hold numbers.')
        return self.frame[column].to_numpy(np.float64)

    def place(self, row: int) -> str:
        return f"line {row + 2}"


def read_table(
    source: str,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
) -> Table:
    source = str(source)
    if source.startswith("sklearn:"):
        from sklearn import datasets

        table = table_from_frame(getattr(datasets, f"load_{source[8:]}")(as_frame=True).frame, source)
        return Table(source, table.frame, table.kinds, target="target")
    try:
        frame = pd.read_parquet(source) if source.endswith(".parquet") else pd.read_csv(source, sep=None, engine="python")
    except (OSError, ValueError) as error:
        raise InputError(f"{source} cannot be read: {error}") from None
    return table_from_frame(frame, source.rsplit("/", 1)[-1])


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    columns: dict[str, pd.Series] = {}
    kinds: dict[str, Kind] = {}
    for own, cells in frame.reset_index(drop=True).items():
        if cells.dtype.kind in "iuf":
            columns[str(own)], kinds[str(own)] = cells, "number"
        else:
            columns[str(own)], kinds[str(own)] = cells.astype("str"), "category"
    return Table(name, pd.DataFrame(columns), kinds)
