"""The kinds of block that a report is made of. ``outline.py`` lists them, and each renderer draws them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from bakeoff.tasks.report.plots.svg import Plot
from bakeoff.tasks.report.tables.tables import TextTable
from bakeoff.tasks.report.text.wording import Finding


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_minor: bool = False
    is_major: bool = False


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Notice:
    """Lines of one kind, set apart from the text around them."""

    kind: Literal["failure", "caution", "warning", "note", "change"]
    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Statement:
    """A finding in bold, with what supports it."""

    kind: Literal["lead", "answer", "passed", "failure"]
    finding: Finding
    blocks: Sequence["Block"] = ()


@dataclass(frozen=True)
class Folded:
    """A table that the page shows on a click, unless it is short."""

    table: TextTable


@dataclass(frozen=True)
class Plots:
    plots: Sequence[Plot]
    in_columns: bool = False
    """For plots of very different heights, which would leave gaps in a grid."""


@dataclass(frozen=True)
class Listing:
    """Text whose line breaks and indentation matter."""

    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Lists of names with their values, by the title of each list."""

    lists: Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    summary: str | None = None
    """Where there is one, the page shows only this until the section is opened."""


Block = Paragraph | Bullets | Notice | Statement | TextTable | Folded | Plots | Listing | Facts | Section


def filled(blocks: Iterable[Block | None]) -> list[Block]:
    """The blocks that have something to show."""
    return [block for block in blocks if block is not None and _has_content(block)]


def plots_in(blocks: Iterable[Block]) -> Iterator[Plot]:
    for block in blocks:
        if isinstance(block, Plots):
            yield from block.plots
        elif isinstance(block, Section | Statement):
            yield from plots_in(block.blocks)


def _has_content(block: Block) -> bool:
    match block:
        case Paragraph(text=content) | Plots(plots=content) | Section(blocks=content):
            return bool(content)
        case Bullets(lines=lines) | Notice(lines=lines) | Listing(lines=lines):
            return bool(lines)
        case Folded(table=table) | (TextTable() as table):
            return bool(table.columns)
        case Facts(lists=lists):
            return any(lists.values())
        case Statement():
            return True
