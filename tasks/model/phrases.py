"""Counts and lists as they stand in a sentence."""

from collections.abc import Iterable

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
