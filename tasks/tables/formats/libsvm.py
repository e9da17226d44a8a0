"""Read LIBSVM (SVMlight) files, whose lines look like ``1 3:0.5 7:2``."""

import io
from bisect import bisect_left
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.formats.grid import Grid, Hints
from bakeoff.tasks.tables.limits import check_shape
from bakeoff.tasks.tables.source import Source, decoded

LIBSVM_START = (
    rb"(?:\xef\xbb\xbf)?(?:[ \t]*+(?:#[^\r\n]*+|[-+.\d]++)?[ \t]*+[\r\n]){0,200}+"
    rb"[ \t]*+[-+.,\deE]++(?:[ \t]++(?:qid|\d++):[-+.\deE]++)++[ \t]*+(?:[#\r\n]|\Z)"
)
"""Any comments and rows of zeros, then a label with ``index:value`` pairs."""


def read_libsvm(source: Source, hints: Hints) -> Grid:
    """The columns are ``label``, ``qid`` if there is one, and ``f3`` for index 3."""
    text, notes = decoded(source)
    lines = text.encode().splitlines()
    parsed = _parsed(lines)
    if parsed is None:
        line = bisect_left(range(len(lines)), True, key=lambda last: _parsed(lines[: last + 1]) is None) + 1
        raise InputError(
            f"{source.name}, line {line} is not a LIBSVM row such as `1 3:0.5 7:2`. "
            "Write one numeric label, then index:value pairs with rising indices."
        )
    matrix, labels, queries = parsed
    used = np.unique(matrix.indices)
    check_shape(source.name, len(labels), len(used))
    columns = {"label": labels} | ({"qid": queries} if len(queries) else {})
    if len(queries) not in (0, len(labels)):
        raise InputError(f"{source.name} has a qid in only some rows. Give one in every row, or in none.")
    compact = type(matrix)(
        (matrix.data, np.searchsorted(used, matrix.indices), matrix.indptr), (len(labels), len(used))
    )
    columns |= {f"f{index}": cells for index, cells in zip(used, compact.toarray(order="F").T, strict=True)}
    series = [pd.Series(cells, copy=False) for cells in columns.values()]
    return Grid(list(columns), series, notes=notes, target="label", is_typed=True)


def _parsed(lines: list[bytes]) -> Any:
    """The features, labels and query ids, or None if a line is not valid."""
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(b"\n".join(lines)), zero_based=True, query_id=True)
    except (ValueError, OverflowError):
        return None
