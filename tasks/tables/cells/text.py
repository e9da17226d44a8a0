"""Tidy text cells, and tell which of them stand for a missing value."""

import re
import unicodedata
from collections import defaultdict
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bakeoff.tasks.tables.frames import TEXT

BLANKS = frozenset(["", "?", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"])
"""Missing wherever they stand."""
NA_WORDS = frozenset(["NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null"])
"""Missing in a feature. In a column of labels they may be a class."""
NO_NUMBER = frozenset(
    [*(word.casefold() for word in BLANKS | NA_WORDS), "none", "n.a.", "-", "--", "–", "—", "."]
)
"""Missing among numbers and dates, in any letter case."""

PADDING = " \t\r\n\0\ufeff\u200b"
MAX_LEVELS_RESPELLED = 100
_BOOLEANS = {"true": "True", "false": "False"}


def tidy(cell: str) -> str:
    r"""
    >>> tidy(" cafe\u0301\xa0noir ")
    'café noir'
    """
    return re.sub("[\xa0\u202f]", " ", unicodedata.normalize("NFC", cell)).strip(PADDING)


def fold(name: str) -> str:
    """What is left of a name when letter case, spaces and punctuation are ignored."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def words_of(name: str) -> list[str]:
    """
    >>> words_of("customerID_2")
    ['customer', 'id', '2']
    """
    return re.findall(r"[^\W\d_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def tidied(cells: pd.Series) -> pd.Series:
    """The cells without padding, with one spelling of each accent, and with blanks missing."""
    if not pc.all(pc.string_is_ascii(pa.array(cells)), min_count=0).as_py():
        codes, distinct = cells.factorize()
        cells = spread(pd.Series([tidy(str(cell)) for cell in distinct.tolist()], dtype=TEXT), codes)
    return without(cells.str.strip(PADDING), BLANKS)


def spread(levels: pd.Series, codes: NDArray[Any]) -> pd.Series:
    """The level that each code stands for; missing where it is -1."""
    return pd.Series(levels.array.take(codes, allow_fill=True))


def without(cells: pd.Series, markers: frozenset[str]) -> pd.Series:
    marked = cells.isin(markers)
    return cells.mask(marked) if marked.any() else cells


def respellings(counts: "pd.Series[int]") -> dict[str, str]:
    """For levels that differ only in letter case or a final point, the commonest spelling.

    Short codes and mixed case are left alone: ``a`` and ``A``, or ``AaBb`` and ``aabb``, may well differ.

    >>> respellings(pd.Series({"male": 9, "MALE": 1, "a": 5, "A": 5}))
    {'MALE': 'male'}
    """
    if len(counts) > MAX_LEVELS_RESPELLED:
        return {}
    alike = defaultdict(list)
    for level in sorted(map(str, counts.index), key=lambda level: (-counts[level], level)):
        alike[unicodedata.normalize("NFKC", level).casefold().removesuffix(".")].append(level)
    if alike.keys() <= _BOOLEANS.keys():
        return {level: _BOOLEANS[key] for key, levels in alike.items() for level in levels}
    return {
        level: levels[0]
        for key, levels in alike.items()
        if (len(key) > 2 or key == "no") and not any(map(_has_mixed_case, levels))
        for level in levels[1:]
    }


def _has_mixed_case(level: str) -> bool:
    return level not in (level.lower(), level.upper(), level.title(), level.capitalize())
