"""Put a learner's exception or warning into one line that can be sent to others."""

import re
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd

from bakeoff.tasks.fit.values import Data, Source

LONGEST = 300
MOST_WARNINGS = 5

_QUOTED = re.compile(r"""(?<!\w)b?(['"])((?:\\.|(?!\1).|(?<=\w)'(?=\w))*)(?:\1(?!\w)|$)""")
_NAME_IN_CODE = re.compile(r"[A-Za-z_/][\w./-]*")
_NUMBER = r"(?:np\.\w+\()?(?:[-+]?\d[\d.e+-]*|nan|inf)\)?"
_LISTED_VALUES = re.compile(
    rf"\[[\[\s]*(?:'\.\.\.'|{_NUMBER}[\s,]+{_NUMBER}[\s,]|[-+]?\d+\.\d{{2}})[^\]]*(?:\]+|$)"
)

Mask = Callable[[str], str]


def one_line(problem: BaseException, mask: Mask = str) -> str:
    """Later lines are left out: libraries put rows of the data there."""
    lines = str(problem).strip().splitlines()
    name = type(problem).__name__
    text = f"{name}: {mask(lines[0].strip()[: 4 * LONGEST])}" if lines else name
    return text if len(text) <= LONGEST else text[:LONGEST].rpartition(" ")[0] + " ..."


def cause_of(error: BaseException, sources: Mapping[str, Source], mask: Mask = str) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    own_files = {source.path for source in sources.values()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in own_files]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return one_line(error, mask) + where


def public_cause(error: BaseException, sources: Mapping[str, Source], data: Data) -> str:
    """What a report may say of a learner's error."""
    return cause_of(error, sources, lambda text: without_cells(text, data))


def public_warnings(caught: Iterable[warnings.WarningMessage], data: Data) -> tuple[str, ...]:
    """What a report may say of a fit's first few distinct warnings."""
    distinct = {str(w.message): w.message for w in caught if isinstance(w.message, Warning)}
    first = list(distinct.values())[:MOST_WARNINGS]
    return tuple(dict.fromkeys(one_line(each, lambda text: without_cells(text, data)) for each in first))


def without_cells(text: str, data: Data) -> str:
    """Libraries quote the cell that they stumble on. Only names of columns and of things in code may stay."""
    table = data.features if isinstance(data.features, pd.DataFrame) else pd.DataFrame()
    texts = [table.iloc[:, at] for at, kind in enumerate(data.kinds) if kind in {"category", "text"}]

    def shown(match: re.Match[str]) -> str:
        quoted = match[2]
        is_name = _NAME_IN_CODE.fullmatch(quoted) and not any((cells == quoted).any() for cells in texts)
        return match[0] if is_name or quoted in table.columns else "'...'"

    return _LISTED_VALUES.sub("[...]", _QUOTED.sub(shown, text))
