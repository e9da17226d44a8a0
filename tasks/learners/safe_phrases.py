"""Tell the fixed wording of an error or a warning from the values that were put into it.

The wording is written in the code that gave the message. All else may be a cell or a key, and is hidden.
"""

import ast
import functools
import linecache
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from types import CodeType

from bakeoff.tasks.privacy.parameters import HIDDEN

MAX_MESSAGE_LENGTH = 1000
"""A longer string in a library is a docstring."""
MIN_PHRASE_LENGTH = 12
"""A whole library has so many shorter strings that they would match the text in cells."""

COMMON_PHRASES = (
    # From compiled code, whose strings cannot be read.
    *("could not convert string to float:", "invalid literal for int() with base 10:"),
    *("division by zero", "index out of range", "is out of bounds for axis", "with size"),
    *("object has no attribute", "'NoneType'", "object is not callable", "object is not subscriptable"),
    *(
        "is not defined",
        "No module named",
        "got an unexpected keyword argument",
        "required positional argument",
    ),
    *("unsupported operand type(s) for", "not supported between instances of", "math domain error"),
    *("No such file or directory", "Permission denied", "Connection refused", "timed out", "out of memory"),
    *("Unable to allocate", "maximum recursion depth exceeded", "setting an array element with a sequence"),
    *("operands could not be broadcast together with shapes", "Singular matrix"),
    *("overflow encountered in", "invalid value encountered in", "divide by zero encountered in"),
    "Objective did not converge. You might want to increase the number of iterations",
    # scikit-learn puts these together from single words.
    *(
        "Input X contains NaN",
        "Input X contains NaN.",
        "Input y contains NaN",
        "Input X contains infinity",
        "lbfgs failed to converge",
    ),
)

_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[-+ #\d.]*[a-z]|\n")
_WORD = r"(?:[A-Za-z][a-z_']{0,23}|(?:[A-Z][a-z]+){2,5}|[A-Z]{2,4}|NaN|\d{1,2})"
_PLAIN_TOKEN = re.compile(rf"\W*(?:{_WORD}(?:\(s\))?\W*)?")


def only_phrases(text: str, phrases: Iterable[str]) -> str:
    """The text with all that is not one of the phrases hidden, or nothing if no phrase is in it.

    >>> only_phrases("no price for Ann Lee, aged 41", ["no price for", ", aged"])
    'no price for ***, aged ***'
    """
    is_safe = [False] * len(text)
    for phrase in phrases:
        if phrase in text:
            # A phrase must not match a part of a word.
            for match in re.finditer(rf"(?:(?<!\w)|(?!\w)){re.escape(phrase)}(?:(?!\w)|(?<!\w))", text):
                is_safe[match.start() : match.end()] = [True] * len(phrase)
    marked = "".join(char if safe or char == " " else "\0" for char, safe in zip(text, is_safe, strict=True))
    return re.sub(r"\0(?:[\0 ]*\0)?", HIDDEN, marked) if any(is_safe) else ""


def library_phrases(package: str) -> Iterator[str]:
    """The longer phrases in the imported modules of a library."""
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            yield from _module_phrases(name)


@functools.cache
def _module_phrases(name: str) -> frozenset[str]:
    try:
        code = sys.modules[name].__spec__.loader.get_code(name)  # type: ignore[union-attr]
    except (AttributeError, ImportError, OSError):
        code = None  # It was not loaded from a file of this name.
    phrases = function_phrases(code) if code else ()
    return frozenset(phrase for phrase in phrases if " " in phrase and len(phrase) >= MIN_PHRASE_LENGTH)


def function_phrases(code: CodeType) -> Iterator[str]:
    """The parts of sentences in a library's function."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from function_phrases(constant)
        elif isinstance(constant, str) and " " in constant and not _is_docstring(constant):
            yield from _plain_parts(constant)


@functools.cache
def own_phrases(file: str) -> frozenset[str]:
    """The strings in a user's ``raise``, ``assert`` and ``warn`` statements. Others may be keys or names."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return frozenset()
    messages = (message for node in ast.walk(tree) for message in _messages(node))
    return frozenset(
        part for message in messages for text in _wording(message) for part in _plain_parts(text)
    )


def _wording(message: ast.expr) -> list[str]:
    """Its text, without the strings in the values that are put into it."""
    match message:
        case ast.Constant(value=str() as text):
            return [text]
        case ast.JoinedStr(values=pieces):
            return [text for piece in pieces for text in _wording(piece)]
        case ast.BinOp(op=ast.Add()):
            return _wording(message.left) + _wording(message.right)
        case ast.BinOp(op=ast.Mod(), left=template) | ast.Call(func=ast.Attribute(template, "format")):
            return _wording(template)
    return []


def _messages(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Raise(exc=ast.Call(args=arguments)):
            return arguments
        case ast.Assert(msg=ast.expr() as message):
            return [message]
        case ast.Call(func=ast.Name(id="warn") | ast.Attribute(attr="warn"), args=arguments):
            return arguments[:1]
    return []


def _is_docstring(text: str) -> bool:
    return len(text) > MAX_MESSAGE_LENGTH or ">>>" in text or "-----" in text


def _plain_parts(template: str) -> Iterator[str]:
    """Its runs of ordinary words. A key that is written into a message is no such word."""
    for piece in _PLACEHOLDER.split(template):
        tokens = (token if _PLAIN_TOKEN.fullmatch(token) else "\0" for token in piece.split(" "))
        yield from (part.strip() for part in " ".join(tokens).split("\0") if re.search(r"[A-Za-z]", part))
