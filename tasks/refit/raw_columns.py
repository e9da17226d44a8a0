"""Steps that turn raw columns, as pandas reads them, into the columns that a learner was evaluated on.

A saved model must load without bakeoff, so it cannot hold bakeoff's reader. Each column gets the pandas calls
for the format that the reader recorded, and the example rows check that they give the same values.
"""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.fit.preprocess import calling
from bakeoff.tasks.model.dataset import Column, Kind
from bakeoff.tasks.model.messages import quoted
from bakeoff.tasks.tables.cells import text
from bakeoff.tasks.tables.cells.cells import DAY_NUMBERS, DURATION
from bakeoff.tasks.tables.cells.dates import DAY_ZERO

Conversion = tuple[Callable[[Any], Any], ...]
"""Functions to apply to a column in turn."""


def _replacing(pattern: str, by: Any) -> Callable[[Any], Any]:
    """Unlike ``Series.str.replace``, this leaves a column that already has numbers or dates as it is."""
    return methodcaller("replace", pattern, by, regex=True)


_AS_OBJECTS = methodcaller("astype", object)
_WITH_GAPS = _replacing(rf"(?i)^\s*(?:{'|'.join(map(re.escape, sorted(text.NO_NUMBER)))})\s*$", np.nan)
_UNITS = r"(?<=\d) [^\W\d]{1,6}\s*$|[$€£¥₹%\s'’]"
_FINITE: Conversion = (methodcaller("astype", "float64"), methodcaller("replace", [np.inf, -np.inf], np.nan))
_AS_TEXT: Conversion = (_AS_OBJECTS, *(methodcaller("map", own, "ignore") for own in (str, str.strip)))
_SPELLING_FREE: Conversion = (
    methodcaller("map", str.casefold, "ignore"),
    _replacing(r"^0+(?=\d)|(?<=\d)\.0+$|(?<=.)\.$", ""),
)
_TRUE_AND_FALSE = (("true", "false"), ("yes", "no"), ("1", "0"))


def converter(
    examples: pd.DataFrame, features: pd.DataFrame, described: Mapping[str, Column], is_file: bool = True
) -> Any:
    """A transformer from columns like ``examples`` to columns like ``features``, which are in the same order.

    The index of ``examples`` gives their positions in ``features``.
    """
    columns, unread, changed = {}, [], []
    for at, name in enumerate(features.columns):
        raw, loaded, kind = examples.iloc[:, at], features[name], described[name].kind
        candidates = list(_conversions(described[name], loaded))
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


def _conversions(column: Column, loaded: pd.Series) -> Iterator[Conversion]:
    """The strictest come first, so that a new cell in another spelling raises an error where it can."""
    if column.kind in ("category", "text"):
        yield from _levels(column.kind, loaded)
    elif column.format == DURATION:
        for hours in ((), (_replacing(r"^\s*(?=\d)", "00:"),)):
            yield (
                _AS_OBJECTS,
                _WITH_GAPS,
                *hours,
                pd.to_timedelta,
                attrgetter("dt"),
                methodcaller("total_seconds"),
                *_FINITE,
            )
    else:
        for errors in ("raise", "coerce"):
            yield from (_numbers if column.kind == "number" else _dates)(column.format, errors)


def _numbers(mark: str | None, errors: Any) -> Iterator[Conversion]:
    digits = _replacing(f"{_UNITS}|[{'.' if mark == ',' else ','}]", ""), _replacing(",", ".")
    signs = _replacing(r"^\((.*)\)$", r"-\1"), _replacing("−", "-")
    yield _WITH_GAPS, *digits, *signs, partial(pd.to_numeric, errors=errors), *_FINITE


def _dates(pattern: str | None, errors: Any) -> Iterator[Conversion]:
    """A recorded pattern may leave out the time of day, and a column may mix spellings of one order."""
    pattern, read = pattern or "ISO8601", partial(pd.to_datetime, utc=True, errors=errors)
    order = {"dayfirst": pattern.startswith("%d"), "yearfirst": pattern.startswith("%y")}
    ways: list[Conversion] = [(partial(read, format=pattern),), (partial(read, format="mixed", **order),)]
    for way in (
        [(pd.to_numeric, partial(read, unit="D", origin=DAY_ZERO))] if pattern == DAY_NUMBERS else ways
    ):
        yield _AS_OBJECTS, _WITH_GAPS, *way, attrgetter("dt"), methodcaller("tz_convert", None)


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
