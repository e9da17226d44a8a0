"""Names and cells of a table that someone else wrote."""

import hashlib
import math
import re

import numpy as np
import pandas as pd

from bakeoff.tasks.model.messages import InputError, listed
from bakeoff.tasks.tables.cells.cells import as_text
from bakeoff.tasks.tables.cells.numbers import are_whole
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table


def texts(table: Table, column: str, keep_na: bool = False) -> pd.Series:
    """A column's cells as text, which is empty where there is none."""
    codes, labels = pd.factorize(table.labels(column, keep_na))
    are_integers = pd.api.types.is_integer_dtype(labels)
    words = (
        map(str, labels.tolist()) if are_integers else (as_text(label).strip() for label in labels.tolist())
    )
    return pd.Series(np.array([*words, ""], dtype=object)[codes], dtype=object)


def keys_of(table: Table, column: str, keep_na: bool = False) -> pd.Series:
    """Names and ids as they are written: 3.10 is not 3.1. But where that joins none, 7.0 and 07 are 7."""
    labels = texts(table, column, keep_na)
    if column not in table.written:
        return labels
    written = table.written[column].reset_index(drop=True).str.strip().astype(object).where(labels != "", "")
    is_plain = are_whole(table.frame[column].to_numpy(np.float64)) and written.nunique() == labels.nunique()
    return labels if is_plain else written


def refuse_empty(table: Table, column: str, cells: pd.Series, what: str) -> None:
    """``cells`` are texts, indexed by the table's rows."""
    if (empty := cells.index[cells == ""]).size:
        raise InputError(
            f'{table.name}, {table.place(int(empty[0]))}: column "{column}" is empty. '
            f"Give every row its {what}."
        )


def holds_numbers(table: Table, column: str) -> bool:
    """Whether the column is meant as numbers. One with a mistyped cell is refused later, not passed over."""
    if table.kinds[column] in ("number", "date"):
        return table.kinds[column] == "number"
    # As objects, because Arrow's regular expressions cannot look ahead.
    cells = table.frame[column].dropna().astype(TEXT).astype(object)
    return cells.empty or bool(cells.str.match(r"\s*[-+−]?[.,]?\d+(?![^\W\deE]|[\d_-])").mean() >= 0.5)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def stem(table: Table) -> str:
    """What to call the data set where the table does not."""
    return re.sub(r"(\.[A-Za-z][A-Za-z0-9]{1,7}){1,2}$", "", table.name) or table.name


def numbers_first(label: str) -> tuple[float, str]:
    try:
        number = float(label)
    except ValueError:
        return math.inf, label
    return (number if math.isfinite(number) else math.inf), label


def metrics_with_directions(fits: pd.DataFrame) -> str:
    directions = fits[["metric", "higher_is_better"]].drop_duplicates().to_numpy()
    return listed(f"{name} ({'higher' if higher else 'lower'} is better)" for name, higher in directions)
