"""What the user is told: notes, errors, and the options, counts and lists that they name."""

import contextlib
import difflib
import json
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Literal, Self

NoteKind = Literal["give_away", "caution", "task", "obvious", "other"]
MAX_FULL_TEXTS = 3

_OPPOSITES = {"header": "--no-header", "higher_is_better": "--lower-is-better"}
_is_in_python = ContextVar("is_in_python", default=False)


class Note(str):
    """Text that anyone may see, with what the code needs to know about it."""

    kind: NoteKind
    full: str
    """The text with all that may be private, such as a learner's own words. It is only shown locally."""

    def __new__(cls, text: str, kind: NoteKind = "other", full: str | None = None) -> Self:
        note = super().__new__(cls, text)
        note.kind, note.full = kind, full or text
        return note


def as_note(text: str) -> Note:
    return text if isinstance(text, Note) else Note(text)


def prefixed(prefix: str, text: str) -> Note:
    note = as_note(text)
    return Note(prefix + note, note.kind, prefix + note.full)


def merged(notes: Iterable[str]) -> dict[str, Note]:
    """Each public text once, with the first few full texts that differ in more than their numbers."""
    full_texts: dict[str, dict[str, str]] = {}
    for note in map(as_note, notes):
        full_texts.setdefault(note, {}).setdefault(without_numbers(note.full), note.full)
    return {
        text: Note(text, full="\n".join(list(by_wording.values())[:MAX_FULL_TEXTS]))
        for text, by_wording in full_texts.items()
    }


def option(name: str, value: object = None) -> str:
    """An option as the user would type it in the interface that they called.

    >>> option("test_size"), option("header", False), option("drop", ["a b", "c"])
    ('--test-size', '--no-header', "--drop 'a b,c'")
    """
    if _is_in_python.get():
        literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str | list | tuple) else value
        return f"`{name}`" if value is None else f"{name}={literal}"
    flag = "--" + name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return _OPPOSITES[name] if value is False else flag
    text = ",".join(value) if isinstance(value, list | tuple) else str(value)
    return f"{flag}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}"


@contextlib.contextmanager
def python_options() -> Iterator[None]:
    """Decorates each function of the Python API, so that its errors and notes name Python's options."""
    token = _is_in_python.set(True)
    try:
        yield
    finally:
        _is_in_python.reset(token)


def without_numbers(message: str) -> str:
    """What a learner's errors or warnings share, if they differ only in their numbers."""
    return re.sub(r"0x[0-9a-f]+|\d[\d.e+-]*", "#", message)


def kinds_of(notes: Iterable[str]) -> dict[str, NoteKind]:
    """What a stored file keeps of notes beside their text."""
    return {str(note): note.kind for note in map(as_note, notes) if note.kind != "other"}


MAX_CHOICES_LISTED = 20
MIN_SIMILARITY = 0.66
"""Of two spellings, as difflib measures it. One wrong letter in three is still near."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy."""

    def __init__(self, message: str) -> None:
        self.note = as_note(message)
        super().__init__(self.note.full)


class FitError(ValueError):
    """What bakeoff finds wrong with a fit. The message holds no cell, so a report shows it whole."""


class FitWarning(UserWarning):
    """Like ``FitError``, for a fit that goes on."""


def check_platform() -> None:
    if sys.platform == "win32":
        raise InputError("bakeoff runs on Linux and macOS. On Windows, use WSL: `wsl --install` sets it up.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers a choice with nearly the same spelling, or else lists the choices.

    >>> suggest("churned", ["Churn", "tenure"])
    'Did you mean "Churn"?'
    """
    listed = list(dict.fromkeys(choices))
    # The dashes that all flags share would make any two of them look alike.
    by_folded = {choice.casefold().lstrip("-"): choice for choice in listed}
    typed = word.casefold().lstrip("-")
    nearest = difflib.get_close_matches(typed, by_folded, n=1, cutoff=MIN_SIMILARITY)
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    more = ", ..." if len(listed) > MAX_CHOICES_LISTED else "."
    return f"Choose from: {', '.join(listed[:MAX_CHOICES_LISTED])}{more}"


MAX_NAMES_LISTED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], limit: int = MAX_NAMES_LISTED, joint: str = "and") -> str:
    """
    >>> listed("abc"), listed("abcdefg", limit=3)
    ('a, b and c', 'a, b, c and 4 more')
    """
    every = list(names)
    shown = every if len(every) <= limit + 1 else [*every[:limit], f"{len(every) - limit:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Iterable[object], limit: int = MAX_NAMES_LISTED) -> str:
    """
    >>> print(quoted(["a", "b"]))
    "a" and "b"
    """
    return listed((f'"{name}"' for name in names), limit)
