"""What the functions of the API share."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

Names = str | Sequence[str]
Folder = str | os.PathLike[str]


def given_options(arguments: Mapping[str, Any], *positional: str) -> dict[str, Any]:
    """The options that were set, of a function's ``locals()``. A class's label may have any type."""
    options = {**arguments, **arguments.get("others", {})}
    given = {
        key: value
        for key, value in options.items()
        if value is not None and key not in (*positional, "others")
    }
    return given | ({"positive": str(given["positive"])} if "positive" in given else {})
