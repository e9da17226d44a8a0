"""What all plots share: a sheet laid out in points, its style, and its SVG.

Layout is by arithmetic, since matplotlib's layout engines cost more than the drawing. A sheet is
about as wide as a phone, so its text can be read there at full size.
"""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.backends.backend_svg
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D
from rich.cells import cell_len

from bakeoff.tasks.report.escape import printable
from bakeoff.tasks.report.labels import labels_for
from bakeoff.tasks.report.svg import GREY, INK, WIDTH, Plot

EDGE, ROW, AXIS, KEY = 14, 20, 36, 20
LETTER = 5.9

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bakeoff",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.unicode_minus": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "xtick.color": GREY,
    "ytick.color": GREY,
    "lines.markersize": 6,
}
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def own_style() -> Iterator[None]:
    """Draw in our style whatever the caller's is, and put the caller's back."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    style: Any = defaults | _STYLE
    with _ONE_AT_A_TIME, matplotlib.rc_context(style), warnings.catch_warnings():
        # Text stays text, so it is the reader's fonts that must have the glyphs, and not matplotlib's.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def room_for(labels: Sequence[str]) -> float:
    return LETTER * max(map(cell_len, labels)) + EDGE


class Sheet:
    """One figure with one pair of axes, inside margins that are given in points."""

    def __init__(
        self, height: float, *, left: float, right: float = EDGE, top: float = KEY, bottom: float = AXIS
    ):
        self.height = top + height + bottom
        self.figure = Figure(figsize=(WIDTH / 72, self.height / 72))
        box = (left / WIDTH, bottom / self.height, 1 - (left + right) / WIDTH, height / self.height)
        self.axes: Axes = self.figure.add_axes(box)
        self.axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        self.axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        self._inner_height = height
        self._points = Affine2D().scale(1 / WIDTH, 1 / self.height) + self.figure.transFigure

    @classmethod
    def of_rows(cls, names: Sequence[str], pitch: float = ROW, **margins: float) -> "Sheet":
        """A row for each name, from the top down: row i is at y = i."""
        labels = labels_for(names)
        sheet = cls(pitch * len(names), left=room_for(labels), **margins)
        sheet.axes.set_ylim(len(names) - 0.5, -0.5)
        sheet.axes.set_yticks([])
        sheet.axes.spines["left"].set_visible(False)
        for row, label in enumerate(labels):
            sheet.beside(row, label)
        return sheet

    def beside(self, y: float, text: str) -> None:
        place = self.axes.get_yaxis_transform() + Affine2D().translate(-6, 0)
        self.axes.text(0, y, text, ha="right", va="center", transform=place)

    def segments(self, lines: Sequence[Sequence[tuple[float, float]]], **style: Any) -> None:
        """Many lines as one artist, which is quick to draw and small as SVG."""
        points = [point for line in lines for point in (*line, (math.nan, math.nan))]
        self.axes.plot([x for x, _ in points], [y for _, y in points], **style)

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text at so many points from the bottom left corner."""
        self.figure.text(x, y, text, transform=self._points, va="center", **style)

    def key(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """What each marker means, in a line along the top."""
        x, y = WIDTH - sum(LETTER * 0.9 * len(label) + 20 for label, _ in entries), self.height - 8
        for label, marker in entries:
            self.figure.add_artist(Line2D([x + 4], [y], transform=self._points, ls="", **marker))
            self.write(x + 11, y, label, size=8.5, color=GREY)
            x += LETTER * 0.9 * len(label) + 20

    def label_ends(
        self,
        labels: Sequence[str],
        points: Sequence[tuple[float, float]],
        marks: Sequence[dict[str, Any]] = (),
    ) -> None:
        """Name points in the right margin, moved apart where they are close, each with a leader line."""
        (_, right), (low, high) = self.axes.get_xlim(), self.axes.get_ylim()
        self.axes.set_autoscale_on(False)
        step = 12 * (high - low) / self._inner_height
        order = sorted(range(len(points)), key=lambda i: points[i][1])
        place = self.axes.transData + Affine2D().translate(6, 0)
        floor = low
        for done, i in enumerate(order):
            y = min(max(points[i][1], floor), high - step * (len(order) - 1 - done))
            self.axes.plot([points[i][0], right], [points[i][1], y], color=GREY, lw=0.5, ls=":", zorder=0)
            self.axes.text(right, y, labels[i], va="center", transform=place)
            if marks:
                self.axes.plot([right], [y], clip_on=False, **marks[i])
            floor = y + step

    def plot(self, name: str, title: str, caption: str) -> Plot:
        svg = io.StringIO()
        self.figure.savefig(
            svg, format="svg", metadata={"Title": printable(title), "Date": None, "Creator": None}
        )
        return Plot(name, title, caption, svg.getvalue(), self.height)
