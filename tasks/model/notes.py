"""Sentences for the user, and the options that they name."""

import contextlib
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import Literal, Self

NoteKind = Literal["give_away", "caution", "task", "other"]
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
