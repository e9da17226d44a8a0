"""A finished plot, as part of a page and as a file."""

import re
import textwrap
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from rich.cells import chop_cells

from bakeoff.tasks.report.text.escape import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH, LINE = 360, 13
INK, GREY, FAINT, BLUE, ORANGE, GREEN = "#1c2430", "#66707d", "#e3e7ec", "#1660a8", "#b4500a", "#1c7a54"


@dataclass(frozen=True)
class Plot:
    name: str
    """Unique in its report, and safe as a file name and as an id."""
    title: str
    caption: str
    svg: str
    height: float
    figure: "Figure" = field(compare=False)
    """What other formats are made from."""

    def title_lines(self) -> list[str]:
        return _wrapped(self.title, 50)

    def caption_lines(self) -> list[str]:
        return _wrapped(self.caption, 70)

    def inline(self) -> str:
        """The SVG as part of a page, where ids must differ from those of the other plots."""

        def own_ids(tag: re.Match[str]) -> str:
            return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{self.name}-", tag[0])

        element = self.svg[self.svg.index("<svg") :]
        element = re.sub(r"<(metadata|style)\b.*?</\1>", "", element, flags=re.DOTALL)
        return re.sub(r"<[^>]*>", own_ids, re.sub(r'<g id="[^"]*"', "<g", element))

    def standalone(self) -> str:
        """The SVG as a file, under its title and over its caption."""
        above, below = self.title_lines(), self.caption_lines()
        top = LINE * (len(above) + 0.5)
        bottom = top + self.height
        lines: list[tuple[float, str, str]] = [
            (LINE * (n + 1), f'font-size="10.5" font-weight="bold" fill="{INK}"', text)
            for n, text in enumerate(above)
        ]
        lines += [
            (bottom + LINE * (n + 1), f'font-size="8.5" fill="{GREY}"', text) for n, text in enumerate(below)
        ]
        height = bottom + LINE * (len(below) + 0.5)
        size = f'y="{top:g}" width="{WIDTH}" height="{self.height:g}"'
        drawing = re.sub(r'width="[^"]*" height="[^"]*"', size, self.inline(), count=1)
        words = "".join(f'<text x="4" y="{y:g}" {look}>{escape(text)}</text>' for y, look, text in lines)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}pt" height="{height:g}pt" '
            f'viewBox="0 0 {WIDTH} {height:g}" font-family="DejaVu Sans, Arial, sans-serif">'
            f'<rect width="100%" height="100%" fill="white"/>{drawing}{words}</svg>\n'
        )


def _wrapped(text: str, width: int) -> list[str]:
    rows = textwrap.wrap(printable(text), width)
    return [part for row in rows for part in chop_cells(row, width)]
