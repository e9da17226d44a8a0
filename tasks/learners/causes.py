"""What a report may say of an error or a warning.

Other code's words may hold cells or keys, so only their type and the line in the user's own code are public.
"""

import re
import traceback
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

from bakeoff.tasks.learners.learner import ModuleSource
from bakeoff.tasks.model.messages import FitError, FitWarning, InputError, Note, merged
from bakeoff.tasks.privacy.redact import HIDDEN, public_text

MAX_FULL_LENGTH = 2000
MAX_WARNINGS = 5


def cause_of(error: BaseException, sources: Mapping[str, ModuleSource] | None = None) -> Note:
    """With the last line of the user's own code that the error passed through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    return _note(error, places, sources or {})


def warnings_of(
    caught: Iterable[warnings.WarningMessage], sources: Mapping[str, ModuleSource]
) -> tuple[Note, ...]:
    """A fit's first few warnings."""
    notes = (
        _note(warning.message, [(warning.filename, warning.lineno)], sources)
        for warning in caught
        if isinstance(warning.message, Warning)
    )
    return tuple(merged(notes).values())[:MAX_WARNINGS]


def _note(
    problem: BaseException, places: list[tuple[str, int | None]], sources: Mapping[str, ModuleSource]
) -> Note:
    own_files = {source.path for source in sources.values()}
    lines = [f" ({Path(file).name}, line {line})" for file, line in places if file in own_files]
    where, text = lines[-1] if lines else "", str(problem).strip()
    if isinstance(problem, FitError | FitWarning):
        return Note(text + where)
    if len(text) > MAX_FULL_LENGTH:
        text = f"{text[: MAX_FULL_LENGTH // 2]} ... {text[-MAX_FULL_LENGTH // 2 :]}"
    name = type(problem).__name__
    public = f"{name}: {_public_words(problem)}".removesuffix(": ")
    return Note(public + where, full=f"{name}: {text}".removesuffix(": ") + where)


def _public_words(problem: BaseException) -> str:
    if isinstance(problem, SystemExit) and problem.code in range(256):
        return str(problem.code)
    if not isinstance(problem, InputError):
        return ""
    cause: BaseException | None = problem
    while isinstance(cause, InputError):
        cause = cause.__context__
    # A message that was made from another error may repeat its words, but the system's words hold no cell.
    if cause and not (isinstance(cause, OSError) and cause.errno):
        return "see the run's own output"
    # Our own messages put cells in quotes.
    return re.sub(r'".*"|\b\d[\d.,e+-]*', HIDDEN, public_text(problem.note), flags=re.DOTALL)
