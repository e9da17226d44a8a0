"""The errors that users are meant to see."""

import difflib
import sys
from collections.abc import Iterable

from bakeoff.tasks.model.notes import as_note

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
