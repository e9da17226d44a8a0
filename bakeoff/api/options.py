"""What the functions of the API share."""

from collections.abc import Mapping
from typing import Any

from bakeoff.tasks.refit.stored_inputs import IN_MEMORY

__all__ = ["IN_MEMORY", "given_options"]


def given_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were set. A class may be named by its label, of whatever type."""
    return {key: str(v) if key == "positive" else v for key, v in options.items() if v is not None}
