"""Steps that turn raw columns, as pandas reads them, into the columns that a learner was evaluated on.

A saved model must load without bakeoff, so it cannot hold bakeoff's reader. It gets, for each column, the
first of a few pandas conversions that gives the same values as the reader gave on the example rows.
"""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from bakeoff.tasks.fit.preprocess import calling
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.tables.cells import text
from bakeoff.tasks.tables.cells.dates import DAY_ZERO

Conversion = tuple[Callable[[Any], Any], ...]
"""Functions to apply to a column in turn."""


def _replacing(pattern: str, by: Any) -> Callable[[Any], Any]:
    """Unlike ``Series.str.replace``, this leaves a column that already has numbers or dates as it is."""
    return methodcaller("replace", pattern, by, regex=True)


_AS_OBJECTS = methodcaller("astype", object)
_WITH_GAPS = _replacing(rf"(?i)^\s*(?:{'|'.join(map(re.escape, sorted(text.NO_NUMBER)))})\s*$", np.nan)
_UNITS = r"(?<=\d) [^\W\d]{1,6}\s*$|[$€£¥₹%\s'’]"
_NUMBERS: list[Conversion] = [
    (
        *(_WITH_GAPS, _replacing(f"{_UNITS}|[{thousands}]", ""), _replacing(",", ".")),
        *(_replacing(r"^\((.*)\)$", r"-\1"), _replacing("−", "-"), partial(pd.to_numeric, errors=errors)),
    )
    for errors in ("raise", "coerce")
    for thousands in ",."
]
_DURATIONS: list[Conversion] = [
    (_AS_OBJECTS, _WITH_GAPS, *hours, pd.to_timedelta, attrgetter("dt"), methodcaller("total_seconds"))
    for hours in ((), (_replacing(r"^\s*(?=\d)", "00:"),))
]
_FINITE: Conversion = (methodcaller("astype", "float64"), methodcaller("replace", [np.inf, -np.inf], np.nan))
_AS_TEXT: Conversion = (_AS_OBJECTS, *(methodcaller("map", own, "ignore") for own in (str, str.strip)))
_SPELLING_FREE: Conversion = (
    methodcaller("map", str.casefold, "ignore"),
    _replacing(r"^0+(?=\d)|(?<=\d)\.0+$|(?<=.)\.$", ""),
)
_TRUE_AND_FALSE = (("true", "false"), ("yes", "no"), ("1", "0"))


def converter(
    examples: pd.DataFrame, features: pd.DataFrame, kinds: tuple[Kind, ...], is_file: bool = True
) -> Any:
    """A transformer from columns like ``examples`` to columns like ``features``, which are in the same order.

    The index of ``examples`` gives their positions in ``features``.
    """
    columns, unread, changed = {}, [], []
    for at, kind in enumerate(kinds):
        raw, loaded = examples.iloc[:, at], features.iloc[:, at]
        candidates = list(_candidates(kind, raw, loaded))
        expected = loaded.iloc[raw.index]
        found = next((candidate for candidate in candidates if _gives(candidate, raw, expected)), None)
        if found is None:
            unread.append(str(loaded.name))
        elif is_file and pd.api.types.infer_dtype(raw) == "string":
            if kind == "category":  # A rare level may be in no example row.
                levels = loaded.drop_duplicates()
                raw, expected = pd.concat([raw, levels]), pd.concat([expected, levels])
            if not _gives(found, _through_read_csv(raw), expected):
                changed.append(str(loaded.name))
        columns[str(at)] = calling(itemgetter(str(at)), *(found or candidates[0])).transform
    if unread:
        warnings.warn(
            f"The model cannot read every cell of {quoted(unread)} as the table spells it. Before you "
            "predict, give those columns plain numbers, ISO dates, or one spelling of each level.",
            stacklevel=2,
        )
    if changed:
        warnings.warn(
            f"pd.read_csv changes some cells of {quoted(changed)}, so the model would misread them. Before "
            "you predict, read a CSV file with pd.read_csv(path, dtype=str, keep_default_na=False).",
            stacklevel=2,
        )
    return calling(
        methodcaller("set_axis", list(columns), axis=1),
        methodcaller("assign", **columns),
        methodcaller("set_axis", list(features.columns), axis=1),
    )


def _through_read_csv(cells: pd.Series) -> pd.Series:
    """By default pandas reads ``None`` as missing, and ``1.10`` as 1.1."""
    written = io.StringIO(cells.to_frame("cells").to_csv(lineterminator="\r\n"))
    return pd.read_csv(written, low_memory=False)["cells"]


def _candidates(kind: Kind, raw: pd.Series, loaded: pd.Series) -> Iterator[Conversion]:
    """The strictest come first, so that a new cell in another spelling raises an error where it can."""
    if kind == "number":
        yield from ((*steps, *_FINITE) for steps in (*_NUMBERS, *_DURATIONS))
    elif kind == "date":
        naive = attrgetter("dt"), methodcaller("tz_convert", None)
        for options in _date_options(raw):
            numbers = (pd.to_numeric,) if "unit" in options else ()
            yield _AS_OBJECTS, _WITH_GAPS, *numbers, partial(pd.to_datetime, utc=True, **options), *naive
    else:
        yield from _levels(kind, loaded)


def _date_options(raw: pd.Series) -> Iterator[dict[str, Any]]:
    first = next((cell.strip() for cell in raw if isinstance(cell, str) and re.search(r"\d", cell)), "")
    with warnings.catch_warnings(action="ignore"):
        guessed = [guess_datetime_format(first, dayfirst=dayfirst) for dayfirst in (False, True)]
    for errors in ("raise", "coerce"):
        yield from ({"format": pattern, "errors": errors} for pattern in ("ISO8601", *filter(None, guessed)))
        for order in ({}, {"dayfirst": True}, {"yearfirst": True}):
            yield {"format": "mixed", "errors": errors, **order}
        yield {"unit": "D", "origin": DAY_ZERO, "errors": errors}


def _levels(kind: Kind, loaded: pd.Series) -> Iterator[Conversion]:
    levels = pd.Series(loaded.dropna().unique(), dtype=object)
    gaps = sorted((text.BLANKS | text.NA_WORDS) - set(levels))
    as_text: Conversion = (*_AS_TEXT, methodcaller("replace", gaps, np.nan))
    # pandas reads the word None as a missing value.
    if "None" in set(levels) and not loaded.hasnans:
        as_text += (_AS_OBJECTS, methodcaller("fillna", "None"))
    if kind == "category" and (keys := calling(*_SPELLING_FREE).transform(levels)).is_unique:
        unseen_is_empty = defaultdict(str, _with_other_spellings(dict(zip(keys, levels, strict=True))))
        yield *as_text, *_SPELLING_FREE, methodcaller("map", unseen_is_empty, "ignore"), _AS_OBJECTS
    yield *as_text, _replacing(r"^(-?\d+)\.0$", r"\1"), _AS_OBJECTS
    yield *as_text, _AS_OBJECTS


def _with_other_spellings(levels: dict[str, str]) -> dict[str, str]:
    """Each level by its key, and by what the same value is called as a number or a boolean."""
    numbers = pd.to_numeric(pd.Series(list(levels), dtype=object), errors="coerce").astype("float64")
    keys = calling(*_SPELLING_FREE).transform(numbers.map(str).astype(object))
    others = {key: level for key, level in zip(keys, levels.values(), strict=True) if key != "nan"}
    for pair in _TRUE_AND_FALSE:
        if set(pair) <= levels.keys():
            others |= {words[at]: levels[pair[at]] for words in _TRUE_AND_FALSE for at in (0, 1)}
    return others | levels


def _gives(conversion: Conversion, raw: pd.Series, expected: pd.Series) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = calling(*conversion).transform(raw).to_numpy()
    except (ValueError, TypeError, OverflowError):
        return False
    known = expected.notna().to_numpy()
    if not np.array_equal(pd.notna(found), known):
        return False
    converted, wanted = found[known], expected.to_numpy()[known]
    if expected.dtype.kind == "M":
        return bool((abs(converted - wanted) <= np.timedelta64(1, "s")).all())
    return bool(
        np.allclose(converted, wanted, 1e-12, 0)
        if expected.dtype.kind in "if"
        else (converted == wanted).all()
    )
