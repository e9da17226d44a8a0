"""Python's garbage collector, while a run imports its libraries."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

NEW_OBJECTS = 200_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Imports make no garbage, and looking for it takes a fifth of their time."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], NEW_OBJECTS))
    try:
        yield
    finally:
        gc.set_threshold(*before)
