"""Find the columns that the user names."""

from collections.abc import Callable, Collection, Sequence

from bakeoff.tasks.model.messages import InputError, option, quoted, suggest
from bakeoff.tasks.tables.cells import text

_SPELLINGS: tuple[Callable[[str], str], ...] = (text.tidy, lambda name: text.tidy(name).casefold(), text.fold)
"""From the strictest comparison to the loosest."""


def find_column(table: str, columns: Collection[str], name: str, flag: str) -> str:
    """The column that the user means by ``name``, whatever its letter case, spaces and punctuation."""
    found = _matches(columns, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f'In {table}, "{name}" may mean {quoted(found)}. Spell it exactly in {flag}.')
    remedy = suggest(name, columns)
    if list(columns)[:2] == ["1", "2"]:
        remedy = (
            f"Its columns are numbered 1 to {len(columns)}; {option('header', True)} reads the first row as "
            "names."
        )
    raise InputError(f'{table} has no column "{name}". {remedy} Set it with {flag}.')


def find_columns(table: str, columns: Collection[str], names: Sequence[str], flag: str) -> list[str]:
    """The columns in a list of names. A name that the command line split at its commas is joined again.

    >>> find_columns("t", ["age", "distance, km"], ["distance", "km", "Age"], "--drop")
    ['distance, km', 'age']
    """
    with_commas = [column for column in columns if "," in column]
    max_parts = 1 + max((column.count(",") for column in with_commas), default=0)
    found, start = [], 0
    while start < len(names):
        parts = names[start : start + max_parts]
        while len(parts) > 1 and (
            not _matches(with_commas, ", ".join(parts)) or all(_matches(columns, part) for part in parts)
        ):
            parts = parts[:-1]
        found.append(find_column(table, columns, ", ".join(parts), flag))
        start += len(parts)
    return found


def _matches(columns: Collection[str], name: str) -> list[str]:
    for spelled in _SPELLINGS:
        if found := [column for column in columns if spelled(column) == spelled(name) != ""]:
            return found
    return []
