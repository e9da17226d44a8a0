"""Ids and row counters: columns that identify a row and say nothing about it."""

import re

import numpy as np
import pandas as pd

from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.tables.cells.cells import sample_of
from bakeoff.tasks.tables.cells.numbers import are_whole
from bakeoff.tasks.tables.cells.text import words_of

ID_WORDS = frozenset(["id", "uuid", "guid", "uid", "identifier"])
ROW_NAMES = frozenset(
    ["index", "idx", "row", "rows", "rownames", "rowname", "rownum", "rownumber", "unnamed"]
)
TIME_WORDS = frozenset(["time", "timestamp", "date", "datetime", "year", "month", "week", "day", "hour"])
MIN_UNNAMED_IDS = 20

# In "customerid" the last two letters are a word, and in these they are not.
_ENDS_LIKE_ID = re.compile(r"(aid|acid|bid|lid|pid|uid|rid|oid|mid|vid|kid)$")
_STARTS_LIKE_ID = re.compile(
    r"(user|customer|order|member|passenger|player|item|group|trip|call|mail|rec)\w*id$"
)


def is_named_id(name: str) -> bool:
    """
    >>> [is_named_id(name) for name in ("customerID", "CUSTOMERID", "id_card", "paid", "number of rooms")]
    [True, True, True, False, False]
    """
    words = words_of(name) or [""]
    if re.fullmatch(r"id(no|nr|num|number|code)", words[-1]):
        return True
    if words[-1] in ID_WORDS or words[0] in ("id", "unnamed") or "".join(words) in ROW_NAMES:
        return True
    return words[-1].endswith("id") and bool(
        _STARTS_LIKE_ID.search(words[-1]) or not _ENDS_LIKE_ID.search(words[-1])
    )


def id_reason(name: str, cells: pd.Series, kind: Kind) -> str | None:
    """Why the column is an id or a row counter, or None if it is neither.

    Distinct values alone do not make an id: prices and free text have them too.
    """
    if kind == "date" or (kind == "number" and not are_whole(cells.to_numpy())):
        return None
    filled = cells.dropna()
    if len(filled) < max(3, 0.9 * len(cells)) or _distinct_share(filled.iloc[:1000]) < 0.5:
        return None
    if kind == "number" and _counts_rows(name, filled[np.isfinite(filled)]):
        return "a row counter"
    is_id = is_named_id(name) or (kind != "number" and _are_codes(filled))
    return "an id" if is_id and _distinct_share(filled) >= 0.9 else None


def _distinct_share(cells: pd.Series) -> float:
    return cells.nunique() / len(cells)


def _counts_rows(name: str, cells: pd.Series) -> bool:
    if not is_named_id(name) and {*TIME_WORDS, "rank", "age"} & set(words_of(name)):
        return False
    rows, span = len(cells), float(cells.max()) - float(cells.min()) + 1
    if span > 2 * rows or not cells.is_unique:
        return False
    in_order = cells.is_monotonic_increasing
    if span == rows and cells.min() in (0, 1):
        return rows >= (5 if in_order else MIN_UNNAMED_IDS)
    # A counter that starts elsewhere, or that has lost rows to a filter.
    return rows >= 50 and (in_order or span == rows)


def _are_codes(cells: pd.Series) -> bool:
    """Whether cells are single short words, or look like 7590-VHVEG. Links and sequences are neither."""
    sample = sample_of(cells)
    codes = sum(bool(re.fullmatch(r"[^\W\d]{1,15}|(?=.*\d)[\w#:.{}-]{1,64}", cell)) for cell in sample)
    return len(cells) >= MIN_UNNAMED_IDS and codes >= 0.95 * len(sample)
