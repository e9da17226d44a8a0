"""Give a column its kind, whatever type its cells came in."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.tables.cells import dates, numbers, text
from bakeoff.tasks.tables.frames import TEXT

SAMPLED_RUNS, SAMPLED_RUN = 5, 60
MAX_CATEGORIES = 100
DATE_WORDS = ("date", "datetime", "timestamp", "when")
DURATION, DAY_NUMBERS = "duration", "day numbers"
MIN_MEASURES = 10
"""With no more distinct numbers than this, a few words among them are levels, as in 0, 1, 2, 3+."""


@dataclass(frozen=True, eq=False)
class Cells:
    values: pd.Series
    kind: Kind
    written: pd.Series | None = None
    """The cells as text, where ``values`` cannot tell them all apart."""
    misfits: IntArray = field(default_factory=lambda: np.arange(0))
    """The rows whose cell is not of the column's kind, and is missing in ``values``."""
    doubt: str | None = None
    """Why the column can be read in two ways, and the remedy. Until then it is text."""
    remark: str | None = None
    """What was decided about the column, to follow its name."""
    with_na: pd.Series | None = None
    """The cells as text, where ``values`` took a word such as ``NA`` for a missing value."""
    format: str | None = None
    """How text was read: by a decimal mark, by a date's pattern, as a ``DURATION`` or as ``DAY_NUMBERS``."""


@dataclass(frozen=True)
class Spelling:
    """How a table writes numbers and dates."""

    decimal: str | None = None
    """The decimal mark that the user gave."""
    usual_decimal: str | None = None
    """What the other columns show, for a column that fits both marks."""
    separator: str | None = None
    date_format: str | None = None


def sample_of(cells: pd.Series) -> list[str]:
    """Filled cells from all over a text column."""
    filled = pa.array(cells)
    filled = filled.drop_null() if filled.null_count else filled
    starts = range(0, len(filled), max(SAMPLED_RUN, len(filled) // SAMPLED_RUNS))
    return [cell.strip() for start in starts for cell in filled.slice(start, SAMPLED_RUN).to_pylist()]


def is_text(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.StringDtype)


def with_plain_type(cells: pd.Series) -> pd.Series:
    """The column as numbers, dates, ``str`` or a categorical."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = pd.Series(np.asarray(cells))
    if isinstance(cells.dtype, pd.PeriodDtype):
        return pd.Series(cells.dt.to_timestamp())
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind in "iuf":
        return cells
    if cells.dtype.kind == "m":
        return pd.Series(cells.dt.total_seconds())
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True)
    if is_text(cells):
        return cells if cells.dtype == TEXT else cells.astype(TEXT)
    cells = cells.astype(object)
    held = pd.api.types.infer_dtype(cells.dropna())
    if held in ("floating", "mixed-integer-float", "decimal"):
        return cells.where(cells.notna(), np.nan).astype(np.float64)
    if held in ("datetime", "datetime64", "date"):
        return pd.to_datetime(cells, utc=True)
    if held == "timedelta":
        return pd.to_timedelta(cells).dt.total_seconds()
    return cells.map(as_text, na_action="ignore").astype(TEXT)


def as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    # JSON can hold a lone surrogate, which UTF-8 cannot encode.
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell).encode(errors="replace").decode()


def spelling_free(label: str) -> str:
    """What is left of a label without its case, its padding, and the way that a number is written.

    >>> spelling_free(" New  York"), spelling_free("1.0"), spelling_free("+01")
    ('new york', '1', '1')
    """
    try:
        number = float(label)
    except ValueError:
        number = math.nan
    if abs(number) < 2**53 and "_" not in label:
        return as_text(number + 0.0)
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def read_cells(name: str, cells: pd.Series, spelling: Spelling) -> Cells:
    """``cells`` are as ``with_plain_type`` gives them. ``name`` may show that numbers are dates."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = text.tidied(pd.Series([as_text(level) for level in cells.cat.categories], dtype=TEXT))
        return _words(text.spread(levels, cells.cat.codes.to_numpy()), declared=True)
    if cells.dtype.kind == "M":
        return Cells(dates.naive(cells), "date")
    if is_text(cells):
        return _serial_dates(name, from_text(cells, spelling))
    return _serial_dates(name, _numbers(cells.to_numpy(np.float64, na_value=np.nan), cells))


def read_typed_cells(stored: pd.Series, cells: pd.Series, spelling: Spelling) -> Cells:
    """A column of a source with types. ``cells`` are ``stored`` as ``with_plain_type`` gives them.

    Numbers stay numbers. Text such as "02134" stays text, because the source could have stored a number.
    Text such as "$1,200" or "31/01/2024" is what other readers leave unparsed, so it is read, with a note.
    """
    found = read_cells("", cells, spelling)
    is_stored_text = is_text(cells) and pd.api.types.infer_dtype(stored) == "string"
    if not is_stored_text or found.kind not in ("number", "date") or not found.values.count():
        return found
    if found.kind == "number" and _are_codes(cells):
        remark = f"is stored as text, and stays text. To read it as numbers, pass {option('number')}"
        return replace(_words(text.tidied(cells)), remark=remark)
    remark = (
        f"is stored as text, and was read as {found.kind}s. To keep the text, pass {option('category')} or "
        f"{option('text')}"
    )
    return replace(found, remark=remark)


def _are_codes(cells: pd.Series) -> bool:
    """Whether text that reads as numbers is text on purpose: all plain numbers, or some like 007 or V45."""
    return numbers.plain_numbers(cells, ".") is not None or bool(cells.str.match(r"0\d|[A-Z]+\d").any())


def from_text(cells: pd.Series, spelling: Spelling) -> Cells:
    sample = sample_of(cells)
    if spelling.date_format and _mostly(
        dates.dates_in_format(pd.Series(sample), spelling.date_format).notna()
    ):
        cells = text.tidied(cells)
        given = dates.dates_in_format(cells, spelling.date_format)
        return _dates(cells, {spelling.date_format: given}) or _words(cells)
    shown = numbers.decimal_mark(sample)
    mark = column_mark(shown, sample, spelling)
    if mark and (plain := numbers.plain_numbers(cells, mark)) is not None:
        return replace(_numbers(plain, cells), format=mark)
    cells = text.tidied(cells)
    filled = [text.tidy(cell) for cell in sample if cell.casefold() not in text.NO_NUMBER]
    if _mostly_are(dates.is_date, filled):
        return _dates(cells, dates.readings(without_gaps(cells), spelling.date_format)) or _words(cells)
    if filled and all(map(numbers.DURATION.fullmatch, filled)):
        return _durations(cells) or _words(cells)
    if not _mostly_are(numbers.marks_of, filled):
        return _words(cells)
    if mark is None:
        return replace(_words(cells), doubt=numbers.doubt_about_mark(filled))
    return _written_numbers(cells, mark) or _words(cells)


def column_mark(shown: str | None, sample: list[str], spelling: Spelling) -> str | None:
    """The column's decimal mark, or None where it is in doubt."""
    if shown not in (None, numbers.EITHER):
        return shown
    if known := spelling.decimal or spelling.usual_decimal:
        return known
    # A comma-separated file has decimal points. A semicolon-separated one may have either mark.
    unlikely = {",": "", ";": ".,"}.get(spelling.separator or "", ",")
    return None if shown and any(mark in cell for cell in sample for mark in unlikely) else "."


def _mostly(fits: "pd.Series[bool]") -> bool:
    return bool(fits.mean() > 0.5)


def _mostly_are(fits: Callable[[str], object], cells: list[str]) -> bool:
    few = cells[:: max(1, len(cells) // 30)]
    return sum(bool(fits(cell)) for cell in few) > len(few) / 2


def without_gaps(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.str.lower().isin(text.NO_NUMBER))


def _numbers(values: FloatArray, cells: pd.Series) -> Cells:
    # Floats cannot tell long ids apart.
    is_rounded = cells.dtype.kind != "f" and np.fmax.reduce(np.abs(values), initial=0) >= 2**53
    is_id = is_rounded and cells.dropna().astype(TEXT).str.fullmatch(r"-?\d+").all()
    return Cells(numbers.narrowed(values), "number", cells.astype(TEXT) if is_id else None)


def _written_numbers(cells: pd.Series, mark: str) -> Cells | None:
    filled = without_gaps(cells)
    values = numbers.plain_numbers(filled, mark)
    if values is None:
        if doubt := numbers.doubt_about_units(filled, mark):
            return replace(_words(cells), doubt=doubt)
        values = numbers.written_numbers(filled, mark)
    misfits = np.flatnonzero(np.isnan(values) & filled.notna())
    found = replace(
        _numbers(values, filled), format=mark, with_na=cells if filled.count() < cells.count() else None
    )
    if not len(misfits):
        return found
    odd = filled.iloc[misfits].unique()
    if all(numbers.decimal_mark([cell]) for cell in odd) and numbers.decimal_mark(odd) != mark:
        other = "," if mark == "." else "."
        if not (np.isnan(numbers.written_numbers(filled, other)) & filled.notna()).any():
            # The sampled cells did not show the mark.
            return _written_numbers(cells, other)
        doubt = f"has both points and commas as decimal marks, as in {odd[0]}. Write them all one way."
        return replace(_words(cells), doubt=doubt)
    most = 0.01
    if found.values.nunique() > MIN_MEASURES:
        # One or two words, however common, usually mean "unknown".
        most = 0.5 if len(odd) <= 2 else 0.1
    return replace(found, written=filled, misfits=misfits) if len(misfits) <= most * filled.count() else None


def _durations(cells: pd.Series) -> Cells | None:
    filled = without_gaps(cells)
    values = numbers.durations(filled)
    if np.isnan(values).sum() > filled.isna().sum():
        return None
    remark = "holds times or durations: read as numbers, so that 1:30 is 90 and 1:00:00 is 3600"
    return Cells(numbers.narrowed(values), "number", filled, remark=remark, format=DURATION)


def _dates(cells: pd.Series, readings: dict[str, pd.Series]) -> Cells | None:
    filled = without_gaps(cells)
    values, *others = readings.values()
    if others:
        example = filled[values.ne(others[0]) & filled.notna()].iloc[0]
        doubt = (
            f"has dates such as {example}, and does not show which part is the day. Say which with "
            f"{' or '.join(option('date_format', pattern) for pattern in readings)}"
        )
        return replace(_words(cells), doubt=doubt)
    misfits = np.flatnonzero(values.isna() & filled.notna())
    if len(misfits) > filled.count() * 0.1:
        return None
    return Cells(values, "date", filled if len(misfits) else None, misfits, format=next(iter(readings)))


def _serial_dates(name: str, cells: Cells) -> Cells:
    """A spreadsheet exports a date as a count of days if its cell has no date format."""
    words = text.words_of(name)
    is_named = any(word in DATE_WORDS or word.startswith("dte") for word in words)
    is_running_total = ("to", "date") in pairwise(words[1:])  # As in "sales_to_date".
    if cells.kind != "number" or not is_named or is_running_total or not dates.are_day_numbers(cells.values):
        return cells
    remark = f"holds a spreadsheet's day numbers: read as dates. To keep the numbers, pass {option('number')}"
    return replace(
        cells, values=dates.from_day_numbers(cells.values), kind="date", remark=remark, format=DAY_NUMBERS
    )


def _words(cells: pd.Series, declared: bool = False) -> Cells:
    counts = cells.value_counts()
    if not len(counts):
        return Cells(pd.Series(np.full(len(cells), np.nan)), "number")
    respelled = {} if declared else text.respellings(counts)
    remark = None
    if respelled:
        # Series.replace with a dict changes the wrong rows in pandas 2.2 if a cell is missing.
        codes, levels = cells.factorize()
        cells = text.spread(pd.Series([respelled.get(level, level) for level in levels], dtype=TEXT), codes)
        if cells.nunique() < len(counts):
            remark = "has levels that differ only in letter case or a final point: read as one"
    are_phrases = len(counts) > max(20, len(cells) / 2) and _mostly(pd.Series(counts.index).str.contains(" "))
    kind: Kind = "text" if not declared and (len(counts) > MAX_CATEGORIES or are_phrases) else "category"
    values = cells if declared else text.without(cells, text.NA_WORDS)
    return Cells(values, kind, remark=remark, with_na=None if values is cells else cells)
