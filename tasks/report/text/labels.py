"""Long names, shortened where there is no room for them."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from bakeoff.tasks.report.text.escape import printable

LONGEST_LABEL = 22


def short(name: str, most: int = LONGEST_LABEL) -> str:
    """The name without its middle, if it is too long: names in a family differ at their ends.

    >>> short("forest[max_depth=16]", 12)
    'fores…th=16]'
    """
    name = printable(name)
    if cell_len(name) <= most:
        return name
    head, tail = set_cell_size(name, (most - 1) // 2), set_cell_size(name[::-1], most // 2)[::-1]
    return f"{head.rstrip()}…{tail.lstrip()}"


def labels_for(names: Sequence[str], most: int = LONGEST_LABEL) -> list[str]:
    """Short names that can still be told apart: where they could not, the start that they share goes."""
    labels = [short(name, most) for name in names]
    for position, name in enumerate(names):
        if twins := [other for other in names if other != name and short(other, most) == short(name, most)]:
            shared = max(_shared_start(name, other) for other in twins)
            labels[position] = "…" + set_cell_size(printable(name[max(shared - 8, 0) :]), most - 1).rstrip()
    return labels


def _shared_start(one: str, other: str) -> int:
    return next(
        (i for i, (x, y) in enumerate(zip(one, other, strict=False)) if x != y), min(len(one), len(other))
    )
