"""The one error that users are meant to see."""

import difflib
import sys
from collections.abc import Iterable

MAX_CHOICES_LISTED = 20


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy."""


def check_platform() -> None:
    if sys.platform == "win32":
        raise InputError("bakeoff runs on Linux and macOS. On Windows, use WSL: `wsl --install` sets it up.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them.

    >>> suggest("churned", ["Churn", "tenure"])
    'Did you mean "Churn"?'
    """
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    listed = list(by_folded.values())
    more = ", ..." if len(listed) > MAX_CHOICES_LISTED else "."
    return f"Choose from: {', '.join(listed[:MAX_CHOICES_LISTED])}{more}"
