"""Groups and time: read the columns that the user named, and point out those that they may have missed."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.errors import InputError
from bakeoff.tasks.load.identifiers import ID_WORDS, is_named_id
from bakeoff.tasks.load.numbers import are_whole
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.load.text import counted, flag, listed, words_of

SUBJECTS = {
    "subject", "subj", "patient", "participant", "person", "individual", "user", "customer", "client",
    "speaker", "student", "household", "session", "device", "donor", "writer", "group",
}  # fmt: skip
FEWEST_SUBJECTS = 5


def read_groups(table: Table, name: str, rows: IntArray) -> IntArray:
    cells = _filled(table, name, table.labels(name), rows, "group")
    return cells.factorize()[0].astype(np.int64)


def read_times(table: Table, name: str, rows: IntArray) -> IntArray:
    column = table.settled(name)
    cells = _filled(table, name, column.values, rows, "time")
    if column.kind in ("category", "text"):
        cells = table.labels(name).iloc[rows]
        # Spellings such as 2024Q1 and 2024-W05 sort as text.
        is_ordered = cells.dtype.kind in "if" or (
            cells.astype("str").str.fullmatch(r"\d{4}-?[QWMH]\d+|\d{4}-\d\d-\d\d[ \d:]*").all()
            and cells.str.len().nunique() == 1
        )
        if not is_ordered:
            raise InputError(
                f'{table.name}: the time column "{name}" holds neither dates nor numbers. If they are dates, '
                "give their pattern with --date-format, such as %d/%m/%Y."
            )
    return cells.factorize(sort=True)[0].astype(np.int64)


def _filled(table: Table, name: str, cells: pd.Series, rows: IntArray, role: str) -> pd.Series:
    cells = cells.iloc[rows]
    gaps = rows[cells.isna()]
    if len(gaps):
        raise InputError(
            f'{table.name}, {table.place(int(gaps[0]))}: the {role} column "{name}" has no {role} there '
            f"({counted(len(gaps), 'row')} in all). Fill in or remove such rows."
        )
    return cells


def time_warnings(features: pd.DataFrame) -> list[str]:
    dated = [
        str(name)
        for name, cells in features.items()
        if (cells.dtype.kind == "M" or _is_timestamp(str(name), cells))
        and not {"birth", "dob", "born", "birthdate", "birthday"} & set(words_of(str(name)))
        and cells.min() < cells.max()
    ]
    if not dated:
        return []
    return [
        f"{listed(dated)} {'holds' if len(dated) == 1 else 'hold'} dates, and random splits let a learner "
        f"see the future. If it is to predict later rows from earlier ones, pass {flag('--time', dated[0])}."
    ]


def _is_timestamp(name: str, cells: pd.Series) -> bool:
    words = words_of(name)
    is_named = bool({"date", "datetime", "timestamp"} & set(words)) or words in (["time"], ["ts"])
    # From 19000101 on: a date as digits, or seconds since 1970.
    return is_named and cells.dtype.kind in "if" and bool(cells.min() > 19_000_000)


def group_warnings(features: pd.DataFrame) -> list[str]:
    warnings = []
    for name, cells in features.items():
        words = set(words_of(str(name)))
        names_subject = bool(words & SUBJECTS) and words <= SUBJECTS | ID_WORDS | {"name", "code"}
        names_id = is_named_id(str(name)) and not words & {"no", "nr", "number", "#", "key"}
        if (names_subject or names_id) and (cells.dtype.kind != "f" or are_whole(cells.to_numpy())):
            distinct = cells.nunique()
            if FEWEST_SUBJECTS <= distinct < cells.count():
                warnings.append(
                    f'Column "{name}" has {distinct:,} values in {len(cells):,} rows, like subjects that '
                    "come up more than once, and random splits reward a learner for recognising them. "
                    f"If it is to predict for new ones, pass {flag('--group', str(name))}."
                )
    return warnings[:3]
