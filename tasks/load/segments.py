"""Cut a column into the segments that ``--by`` compares learners within."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.rows import Rows, Segments

MIN_ROWS, MIN_GROUPS = 30, 5
MAX_SEGMENTS = 20
QUANTILES = 4
MAX_VALUES_UNCUT = 12
"""A column of numbers with no more distinct values than this, such as a month, has a segment for each."""
OTHER, MISSING = "(other)", "(missing)"


def with_segments(rows: Rows, columns: Iterable[pd.Series]) -> Rows:
    """Each column has a name, and a value for each row."""
    found = {str(values.name): cut(values, rows.groups) for values in columns}
    for name, segments in found.items():
        if len(segments.labels) < 2:
            need = f"{MIN_ROWS} rows" + ("" if rows.groups is None else f" from {MIN_GROUPS} groups")
            raise InputError(
                f'"{name}" does not give two segments of {need} or more. Give {option("by")} a column '
                "whose values are shared by more rows."
            )
    return replace(rows, segments=found)


def cut(values: pd.Series, groups: IntArray | None = None) -> Segments:
    """Numbers and dates are cut into quartiles. Small segments, and all past the largest 19, are pooled.

    >>> cut(pd.Series(range(200))).labels
    ('0 to 49', '50 to 99', '100 to 149', '150 to 199')
    >>> cut(pd.Series(["north"] * 50 + ["south"] * 40 + ["east", "west"] * 20)).labels
    ('north', 'south', '(other)')
    """
    codes, distinct = pd.factorize(values, sort=True)
    is_ordered = pd.api.types.is_numeric_dtype(values) or pd.api.types.is_datetime64_any_dtype(values)
    if is_ordered and len(distinct) > MAX_VALUES_UNCUT:
        shares = np.arange(1, QUANTILES + 1) / QUANTILES
        ends = np.unique(np.quantile(codes[codes >= 0], shares, method="inverted_cdf"))
        starts = np.r_[0, ends[:-1] + 1]
        labels = [_range(distinct[start], distinct[end]) for start, end in zip(starts, ends, strict=True)]
        codes = np.where(codes < 0, codes, np.searchsorted(ends, codes))
    else:
        labels = [_text(value) for value in distinct]
    return _pooled(np.where(codes < 0, len(labels), codes), [*labels, MISSING], groups)


def _pooled(codes: IntArray, labels: Sequence[str], groups: IntArray | None) -> Segments:
    def is_large(own: IntArray, count: int) -> np.ndarray:
        has_rows = np.bincount(own, minlength=count) >= MIN_ROWS
        if groups is None:
            return has_rows
        of_pairs = np.unique(groups.astype(np.int64) * count + own) % count
        return np.asarray(has_rows & (np.bincount(of_pairs, minlength=count) >= MIN_GROUPS))

    largest_first = np.argsort(-np.bincount(codes, minlength=len(labels)), kind="stable")
    kept = largest_first[is_large(codes, len(labels))[largest_first]][:MAX_SEGMENTS]
    is_pooled = ~np.isin(codes, kept)
    if is_pooled.any() and (len(kept) == MAX_SEGMENTS or not is_large(is_pooled.astype(np.int64), 2)[1]):
        kept = kept[:-1]
    renumbered = np.full(len(labels), len(kept))
    renumbered[np.sort(kept)] = np.arange(len(kept))
    names = [labels[code] for code in np.sort(kept)]
    return Segments(renumbered[codes], (*names, OTHER) if is_pooled.any() else tuple(names))


def _range(low: object, high: object) -> str:
    return _text(low) if low == high else f"{_text(low)} to {_text(high)}"


def _text(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.10g}" if isinstance(value, float) else str(value)
