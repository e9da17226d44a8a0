"""What all plots share: a sheet laid out in points, its style, and its SVG.

Layout is by arithmetic and ticks are plain lines and text, since matplotlib's layout engines and tick
objects cost more than the drawing. A sheet is about as wide as a phone, so its text can be read there.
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
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Bbox, offset_copy
from rich.cells import cell_len

from bakeoff.tasks.report.plots.svg import BLUE, GREEN, GREY, INK, LINE, ORANGE, WIDTH, Plot
from bakeoff.tasks.report.plots.ticks import Axis
from bakeoff.tasks.report.text.escape import printable
from bakeoff.tasks.report.text.labels import labels_for

Lines = Sequence[Sequence[tuple[float, float]]]

EDGE, ROW, AXIS, KEY = 14, 20, 36, 20
LETTER = 5.9
SCORE_AXIS = 58
TICK = 3.5
PNG_DPI = 300
LINE_STYLES: tuple[dict[str, Any], ...] = (
    {"color": BLUE, "marker": "o", "ms": 4},
    {"color": ORANGE, "marker": "s", "ms": 3.5},
    {"color": GREEN, "marker": "^", "ms": 4},
)
"""For the leading learners, best first."""

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bakeoff",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "pdf.fonttype": 42,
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


def box(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


class Sheet:
    """One figure with one pair of axes, inside margins that are given in points."""

    def __init__(
        self, height: float, *, left: float, right: float = EDGE, top: float = KEY, bottom: float = AXIS
    ):
        self.height = top + height + bottom
        self.figure = Figure(figsize=(WIDTH / 72, self.height / 72))
        place = (left / WIDTH, bottom / self.height, 1 - (left + right) / WIDTH, height / self.height)
        self.axes: Axes = self.figure.add_axes(place)
        self.axes.set_axis_off()
        self.x: Axis | None = Axis()
        self.y: Axis | None = Axis()
        self._inner_height = height
        self._points = Affine2D().scale(1 / WIDTH, 1 / self.height) + self.figure.transFigure

    @classmethod
    def of_rows(cls, names: Sequence[str], pitch: float = ROW, **margins: float) -> "Sheet":
        """A row for each name, from the top down: row i is at y = i."""
        labels = labels_for(names)
        sheet = cls(pitch * len(names), left=room_for(labels), **margins)
        sheet.axes.set_ylim(len(names) - 0.5, -0.5)
        sheet.y = None
        for row, label in enumerate(labels):
            sheet.beside(row, label)
        return sheet

    def beside(self, y: float, text: str) -> None:
        place = offset_copy(self.axes.get_yaxis_transform(), self.figure, -6, units="points")
        self.axes.text(0, y, text, ha="right", va="center", transform=place)

    def segments(self, lines: Lines, **style: Any) -> None:
        """Many lines as one artist, which is quick to draw and small as SVG."""
        self.axes.plot(*_joined(lines), **style)

    def note(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text centred on a point of the axes."""
        self.axes.text(x, y, text, ha="center", va="center", **style)

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text at so many points from the bottom left corner."""
        self.figure.text(x, y, text, transform=self._points, va="center", **style)

    def key(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """What each marker means, in a line along the top."""
        x, y = WIDTH - sum(LETTER * 0.9 * cell_len(label) + 20 for label, _ in entries), self.height - 8
        for label, marker in entries:
            self.figure.add_artist(Line2D([x + 4], [y], transform=self._points, ls="", **marker))
            self.write(x + 11, y, label, size=8.5, color=GREY)
            x += LETTER * 0.9 * cell_len(label) + 20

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
        place = offset_copy(self.axes.transData, self.figure, 6, units="points")
        floor = low
        for done, i in enumerate(order):
            y = min(max(points[i][1], floor), high - step * (len(order) - 1 - done))
            self.axes.plot([points[i][0], right], [points[i][1], y], color=GREY, lw=0.5, ls=":", zorder=0)
            self.axes.text(right, y, labels[i], va="center", transform=place)
            if marks:
                self.axes.plot([right], [y], clip_on=False, **marks[i])
            floor = y + step

    def plot(self, name: str, title: str, caption: str) -> Plot:
        if self.y:
            self._draw_y(self.y)
        if self.x:
            self._draw_x(self.x)
        svg = io.StringIO()
        self.figure.savefig(
            svg, format="svg", metadata={"Title": printable(title), "Date": None, "Creator": None}
        )
        return Plot(name, title, caption, svg.getvalue(), self.height, self.figure)

    def _edges(self) -> list[float]:
        """The left, bottom, right and top of the axes, in points."""
        return list(np.array(self.axes.get_position().extents) * ([WIDTH, self.height] * 2))

    def _draw_y(self, axis: Axis) -> None:
        (low, high), (left, bottom, right, top) = self.axes.get_ylim(), self._edges()
        ticks = axis.ticks_within(low, high, 6)
        left = max(left, room_for([*ticks.values(), ""]) + 10)
        self.axes.set_position(
            Bbox([[left / WIDTH, bottom / self.height], [right / WIDTH, top / self.height]])
        )
        lines = [[(left, bottom), (left, top)]]
        for value, text in ticks.items():
            y = bottom + (top - bottom) * (value - low) / (high - low)
            lines.append([(left - TICK, y), (left, y)])
            self.write(left - 2 * TICK, y, text, ha="right", color=GREY)
        self._rule(lines)
        self.write(8, (bottom + top) / 2, axis.label, ha="center", rotation=90)

    def _draw_x(self, axis: Axis) -> None:
        (low, high), (left, bottom, right, _) = self.axes.get_xlim(), self._edges()
        lines, depth = [[(left, bottom), (right, bottom)]], 0
        for value, text in axis.ticks_within(low, high, 5).items():
            x, depth = left + (right - left) * (value - low) / (high - low), text.count("\n")
            lines.append([(x, bottom - TICK), (x, bottom)])
            within_sheet = min(x, WIDTH - LETTER * max(map(cell_len, text.split("\n"))) / 2)
            self.write(within_sheet, bottom - 12 - 5 * depth, text, ha="center", color=GREY)
        self._rule(lines)
        self.write((left + right) / 2, bottom - 27, axis.label, ha="center")

    def _rule(self, lines: Lines) -> None:
        self.figure.add_artist(Line2D(*_joined(lines), transform=self._points, color=GREY, lw=0.8))


def _joined(lines: Lines) -> tuple[list[float], list[float]]:
    """Many lines as one, with gaps between them."""
    points = [point for line in lines for point in (*line, (math.nan, math.nan))]
    return [x for x, _ in points], [y for _, y in points]


def exported(plot: Plot, format: str) -> bytes:
    """The plot as a PDF or a PNG, under its title and over its caption."""
    figure, content = plot.figure, io.BytesIO()
    above, below = plot.title_lines(), plot.caption_lines()
    points = Affine2D().scale(1 / WIDTH, 1 / plot.height) + figure.transFigure
    extent = Bbox.from_extents(0, -LINE * (len(below) + 1), WIDTH, plot.height + LINE * (len(above) + 1))
    with own_style():
        figure.text(
            4, plot.height + 6, "\n".join(above), transform=points, va="bottom", weight="bold", size=10.5
        )
        figure.text(4, -6, "\n".join(below), transform=points, va="top", size=8.5, color=GREY)
        inches = extent.transformed(Affine2D().scale(1 / 72))
        figure.savefig(content, format=format, dpi=PNG_DPI, bbox_inches=inches)
    return content.getvalue()
