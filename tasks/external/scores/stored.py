"""bakeoff's own scores table, which records its design and directions."""

from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from bakeoff.tasks.external.cells import refuse_empty, texts
from bakeoff.tasks.model.evidence import SCORES_SCHEMA, Status, complete_scores
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import Table

_REQUIRED = ("dataset", "learner", "scheme", "split", "metric", "higher_is_better", "status")
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def is_stored(table: Table) -> bool:
    return {*_REQUIRED, "score"} <= set(table.kinds)


def stored_entries(table: Table) -> pd.DataFrame:
    """The table's columns in the types of the scores table, and each entry's ``row``."""
    frame = pd.DataFrame({"row": table.frame.index})
    for field in (field for field in SCORES_SCHEMA if field.name in table.kinds):
        name = field.name
        if name in _REQUIRED:
            refuse_empty(table, name, texts(table, name), name)
        if pa.types.is_boolean(field.type):
            frame[name] = _one_of(table, name, list(_FLAGS)).map(_FLAGS)
        elif name == "status":
            frame[name] = _one_of(table, name, list(get_args(Status)))
        elif pa.types.is_string(field.type):
            frame[name] = texts(table, name).replace({"": None})
        else:
            frame[name] = (
                table.numbers(name).round() if pa.types.is_integer(field.type) else table.numbers(name)
            )
    return frame


def _one_of(table: Table, column: str, choices: list[str]) -> pd.Series:
    cells = texts(table, column).str.casefold()
    if (wrong := np.flatnonzero(~cells.isin(choices))).size:
        raise InputError(
            f'{table.name}, {table.place(int(wrong[0]))}: "{column}" is "{cells[wrong[0]]}". '
            f"Write one of: {', '.join(choices)}."
        )
    return cells


def as_scores_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with the columns and types of ``scores_table``, without a Python object for each row."""
    arrays = {
        field.name: pa.array(frame[field.name], field.type, from_pandas=True)
        for field in SCORES_SCHEMA
        if field.name in frame
    }
    return complete_scores(pa.table(arrays))
