"""Read numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), $12, 12 kg."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.model.messages import option, quoted

EITHER = "either"
DURATION = re.compile(r"\d{1,4}(?::[0-5]\d){1,2}(?:[.,]\d+)?", re.ASCII)

_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[+-]?\d+)?|inf(?:inity)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_WITH_SIGN_AND_UNIT = re.compile(
    r"(?P<sign>[+-]?)(?P<before>[$€£¥₹]?) ?(?P<digits>[+-]?[\d.,](?:[\d.,'’ ]*\d)?)(?P<minus>-?)"
    r"(?P<after> ?[%$€£¥₹]| [^\W\d]{1,6})?"
)


def digits_and_unit(cell: str) -> tuple[str, str]:
    """The signed digits of a cell, and its unit.

    >>> digits_and_unit("($1,200.50)")
    ('-1,200.50', '$')
    """
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    in_brackets = cell.startswith("(") and cell.endswith(")")
    parts = _WITH_SIGN_AND_UNIT.fullmatch(cell[1:-1] if in_brackets else cell)
    if parts is None:
        return cell, ""
    sign = "-" if in_brackets or parts["minus"] else ""
    return sign + parts["sign"] + parts["digits"], parts["before"] + (parts["after"] or "").strip()


def marks_of(cell: str) -> list[str]:
    """The decimal marks with which a cell is a number."""
    digits = digits_and_unit(cell)[0]
    return [mark for mark, number in _NUMBER.items() if number.fullmatch(digits)]


def decimal_mark(cells: Iterable[str], enough: int = 5) -> str | None:
    """The mark that the cells show, ``EITHER`` if all fit both, or None if no number has one.

    >>> decimal_mark(["1,234", "12,5"]), decimal_mark(["1,234", "12"]), decimal_mark(["12"])
    (',', 'either', None)
    """
    votes, found = [], None
    for cell in cells:
        marks = marks_of(cell) if "." in cell or "," in cell else []
        if len(marks) == 2:
            found = EITHER
        elif marks and marks[0] in cell:
            votes.append(marks[0])
            if len(votes) == enough:
                break
    return max(".,", key=votes.count) if votes else found


def doubt_about_mark(cells: Iterable[str]) -> str:
    """What to say, after a column's name, if its numbers fit both decimal marks."""
    example = next(cell for cell in cells if decimal_mark([cell]))
    return (
        f"has numbers such as {example}, where the mark may separate decimals or thousands. Name the decimal "
        f"mark with {option('decimal', '.')} or {option('decimal', ',')}"
    )


def durations(cells: pd.Series) -> FloatArray:
    """Cells such as 2:52:05, counted in the unit of their last part. NaN for any other cell."""
    codes, distinct = cells.factorize()
    values = np.full(len(distinct) + 1, np.nan)
    for position, cell in enumerate(map(str, distinct.tolist())):
        if DURATION.fullmatch(cell):
            parts = reversed(cell.replace(",", ".").split(":"))
            values[position] = sum(float(part) * 60**power for power, part in enumerate(parts))
    return np.asarray(values[codes])


def plain_numbers(cells: pd.Series, mark: str) -> FloatArray | None:
    """The fast way: the numbers, if every cell is just digits with this decimal mark."""
    text = pa.array(cells)
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        # A cast that fails still works through all the cells.
        pc.cast(text[:100], pa.float64())
        return np.asarray(pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def doubt_about_units(cells: pd.Series, mark: str) -> str | None:
    """A column must have one unit throughout. A zero needs none, and a currency's sign may be left off."""
    examples: dict[str, str] = {}
    for cell in map(str, cells.dropna().unique()):
        digits, unit = (cell, "") if _NUMBER[mark].fullmatch(cell) else digits_and_unit(cell)
        if _NUMBER[mark].fullmatch(digits) and digits.strip("+-0.,"):
            examples.setdefault(unit, cell)
    if len(examples) < 2 or (len(examples) == 2 and examples.keys() <= {"", *"$€£¥₹"} and "" in examples):
        return None
    return (
        f"has numbers in different units, such as {quoted(list(examples.values())[:2])}. Write them all in "
        f"one unit, or pass {option('category')} to read them as labels."
    )


def written_numbers(cells: pd.Series, mark: str) -> FloatArray:
    """NaN for a cell that is no number, or that has another unit than most."""
    codes, distinct = cells.factorize()
    values, units = np.full(len(distinct) + 1, np.nan), np.full(len(distinct) + 1, "", dtype=object)
    to_plain = str.maketrans({".": "", ",": "", " ": "", "'": "", "’": ""} | {mark: "."})
    for position, cell in enumerate(map(str, distinct.tolist())):
        if not _NUMBER[mark].fullmatch(cell):
            cell, units[position] = digits_and_unit(cell)
            if not _NUMBER[mark].fullmatch(cell):
                continue
        values[position] = float(cell.translate(to_plain))
    has_unit = (units != "") & ~np.isnan(values)
    if has_unit.any():
        usual = pd.Series(units[codes[has_unit[codes]]]).mode()[0]
        values[has_unit & (units != usual)] = np.nan
    return np.asarray(values[codes])


def are_whole(values: FloatArray) -> bool:
    """Whether no value has a fraction. Missing and infinite ones have none."""
    return not any((np.floor(part) < part).any() for part in (values[:100], values))


def narrowed(values: FloatArray) -> pd.Series:
    """Whole numbers as integers, so that 12 and 12.0 give the same column."""
    fits = are_whole(values) and (np.abs(values) <= 2**53).all()
    return pd.Series(values.astype(np.int64) if fits else values, copy=False)
