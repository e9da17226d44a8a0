"""Standard streams that stay usable when their reader has gone, as after ``| head -1``."""

import io
import os
import sys
from typing import Any, TextIO


class _Output(io.FileIO):
    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except BrokenPipeError:
            return len(content)


def ignore_closed_streams() -> None:
    """Drop what nobody reads, so that the command finishes its work and gives its own exit code."""
    sys.stdout, sys.stderr = _tolerant(sys.stdout), _tolerant(sys.stderr)


def _tolerant(stream: TextIO | None) -> TextIO:
    if stream is None:  # It was closed before the start, as by `2>&-`.
        return open(os.devnull, "w", errors="backslashreplace")  # noqa: PTH123
    output = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(output, stream.encoding, stream.errors, line_buffering=True)
