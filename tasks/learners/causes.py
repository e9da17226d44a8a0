"""Put a learner's exception or warning into one line: in full for its user, or masked for everyone else."""

import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from bakeoff.tasks.learners.learner import Source
from bakeoff.tasks.learners.own_code.user_code import is_installed
from bakeoff.tasks.learners.safe_phrases import (
    COMMON_PHRASES,
    function_phrases,
    library_phrases,
    only_phrases,
    own_phrases,
)
from bakeoff.tasks.privacy.full_text import log_entry

MAX_LINE_LENGTH = 300
MAX_WARNINGS = 5

Mask = Callable[[str], str]


def one_line(problem: BaseException, mask: Mask | None = None) -> str:
    """Its type and first line. By default only the fixed wording stays; ``mask=str`` keeps all of it."""
    lines = str(problem).strip().splitlines()
    shown = (mask or _mask_for(problem))(lines[0].strip()[: 4 * MAX_LINE_LENGTH]) if lines else ""
    text = type(problem).__name__ + (f": {shown}" if shown else "")
    return text if len(text) <= MAX_LINE_LENGTH else text[:MAX_LINE_LENGTH].rpartition(" ")[0] + " ..."


def cause_of(error: BaseException, sources: Mapping[str, Source], mask: Mask = str) -> str:
    """The error, unmasked by default, and the last line of the user's own code that it passed through."""
    own_files = {source.path for source in sources.values()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in own_files]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return one_line(error, mask) + where


def public_cause(error: BaseException, sources: Mapping[str, Source], data: Any) -> str:
    """What a report may say of a learner's error. The full text is printed, for ``output.log``."""
    public = cause_of(error, sources, _mask_for(error, _quoted_columns(data)))
    where = cause_of(error, sources).removeprefix(one_line(error, str))
    print(log_entry(public, _full_text(error) + where), flush=True)
    return public


def public_warnings(caught: Iterable[warnings.WarningMessage], data: Any) -> tuple[str, ...]:
    """What a report may say of a fit's first few warnings. The full texts are printed, for ``output.log``."""
    distinct = {str(each.message): each for each in caught}
    full_texts: dict[str, str] = {}
    for each in list(distinct.values())[:MAX_WARNINGS]:
        if isinstance(each.message, Warning):
            phrases = [*_quoted_columns(data), *_file_phrases(each.filename)]
            public = one_line(each.message, _mask_for(each.message, phrases))
            full_texts.setdefault(public, one_line(each.message, str))
    for public, full in full_texts.items():
        if full != public:
            print(log_entry(public, full), flush=True)
    return tuple(full_texts)


def _full_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip()}".removesuffix(": ")


def _quoted_columns(data: Any) -> list[str]:
    return [repr(str(name)) for name in getattr(data.features, "columns", ())]


def _mask_for(problem: BaseException, more_phrases: Iterable[str] = ()) -> Mask:
    if isinstance(problem, SystemExit) and problem.code in range(256):
        return str
    return lambda text: only_phrases(text, [*COMMON_PHRASES, *more_phrases, *_phrases_of(problem)])


def _phrases_of(problem: BaseException) -> Iterator[str]:
    """The wording of the code that may have given the message."""
    frames = [frame for frame, _ in traceback.walk_tb(problem.__traceback__)]
    if not frames:
        # A warning has no traceback, and names the caller's file instead of its own.
        yield from library_phrases("sklearn")
        return
    code, package = frames[-1].f_code, frames[-1].f_globals.get("__name__", "").partition(".")[0]
    if package == "bakeoff" or is_installed(code.co_filename):
        yield from function_phrases(code)
        yield from library_phrases(package)
    else:
        yield from own_phrases(code.co_filename)


def _file_phrases(file: str) -> Iterable[str]:
    parts = Path(file).parts
    if "site-packages" in parts[:-1]:
        return library_phrases(parts[parts.index("site-packages") + 1].removesuffix(".py"))
    return own_phrases(file)
