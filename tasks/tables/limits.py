"""How large a table may be. Anything larger is refused before it is held in memory."""

from bakeoff.tasks.model.messages import InputError

MAX_BYTES = 4_000_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000
MAX_ROW_BYTES = 8_000_000
MAX_CLASSES = 1_000

# Tables pack about tenfold. Far beyond that, a small file would fill the memory before MAX_BYTES is met.
MAX_EXPANSION = 500
ALWAYS_UNPACKED_BYTES = 100_000_000


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {MAX_BYTES:,} bytes. Use a sample of its rows."
        )


def check_unpacked(name: str, packed: int, unpacked: int) -> None:
    check_bytes(name, unpacked)
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise InputError(
            f"{name} unpacks to more than the limit of {MAX_EXPANSION} times its size. "
            "If it is a table, unpack it first."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    for count, most, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(f"{name} has {count:,} {noun}, and the limit is {most:,}. Use a part of it.")
