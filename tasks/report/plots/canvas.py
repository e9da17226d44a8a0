"""What all plots share: a sheet laid out in points, its style, and its SVG.

Margins are set by arithmetic, since matplotlib's layout engines cost more than the drawing. A sheet is about
as wide as a phone, so its text can be read there.
"""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.backends.backend_svg
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, offset_copy
from rich.cells import cell_len

from bakeoff.tasks.report.plots.svg import BLUE, GREEN, GREY, INK, ORANGE, WIDTH, Plot
from bakeoff.tasks.report.plots.ticks import RoundNumbers
from bakeoff.tasks.report.text.escape import printable
from bakeoff.tasks.report.text.labels import labels_for

Lines = Sequence[Sequence[tuple[float, float]]]

EDGE, ROW, AXIS, KEY = 14, 20, 36, 20
LETTER = 5.9
SCORE_AXIS = 58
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
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titley": 1,  # Else matplotlib measures every axis, to place a title.
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.labelcolor": GREY,
    "legend.handlelength": 1,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1,
    "legend.borderaxespad": 0,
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
        self.axes.set(xticks=[], yticks=[])
        self.axes.spines[:].set_visible(False)
        self._inner_height = height
        self._points = Affine2D().scale(1 / WIDTH, 1 / self.height) + self.figure.transFigure

    @classmethod
    def of_rows(cls, names: Sequence[str], pitch: float = ROW, **margins: float) -> "Sheet":
        """A row for each name, from the top down: row i is at y = i."""
        labels = labels_for(names)
        sheet = cls(pitch * len(names), left=room_for(labels), **margins)
        sheet.axes.set_ylim(len(names) - 0.5, -0.5)
        sheet.name_rows(dict(enumerate(labels)))
        return sheet

    def name_rows(self, labels: Mapping[Any, str]) -> None:
        self.axes.set_yticks(list(labels), list(labels.values()), color=INK)
        self.axes.tick_params("y", length=0, pad=6)

    def x_axis(self, label: str = "", ticks: Mapping[Any, str] | None = None, unit: str = "") -> None:
        """``ticks`` has the text at each place. By default they are a few round numbers."""
        self.axes.spines["bottom"].set_visible(True)
        self.axes.set_xlabel(label)
        self.axes.xaxis.set_label_coords(0.5, -22 / self._inner_height)
        _set_ticks(self.axes.xaxis, ticks, 5, unit)

    def y_axis(self, label: str) -> None:
        self.axes.spines["left"].set_visible(True)
        self.axes.set_ylabel(label)
        _set_ticks(self.axes.yaxis, None, 6, "")

    def segments(self, lines: Lines, **style: Any) -> None:
        """Many lines as one artist, which is quick to draw and small as SVG."""
        points = [point for line in lines for point in (*line, (math.nan, math.nan))]
        self.axes.plot([x for x, _ in points], [y for _, y in points], **style)

    def note(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text centred on a point of the axes."""
        self.axes.text(x, y, text, ha="center", va="center", **style)

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        """Text at so many points from the bottom left corner."""
        self.figure.text(x, y, text, transform=self._points, va="center", **style)

    def key(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        """What each marker means, in a line along the top."""
        marks = [Line2D([], [], ls="", **marker) for _, marker in entries]
        corner: dict[str, Any] = {"bbox_to_anchor": (1, 1), "bbox_transform": self.figure.transFigure}
        legend = self.figure.legend(marks, [""] * len(marks), ncols=len(marks), **corner)
        # matplotlib 3.9 would leave out a label that starts with an underscore.
        for text, (label, _) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)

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
        if self.axes.get_ylabel():
            # Long numbers need a wider margin.
            place = self.axes.get_position()
            numbers = [text.get_text() for text in self.axes.get_yticklabels()]
            place.x0 = max(place.x0, (room_for(numbers) + 10) / WIDTH)
            self.axes.set_position(place)
        svg = io.StringIO()
        self.figure.savefig(
            svg, format="svg", metadata={"Title": printable(title), "Date": None, "Creator": None}
        )
        return Plot(name, title, caption, svg.getvalue(), self.height, self.figure)


def _set_ticks(axis: Axis, ticks: Mapping[Any, str] | None, most: int, unit: str) -> None:
    if ticks is None:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(RoundNumbers(unit))
    else:
        axis.set_ticks(list(ticks), list(ticks.values()))


def exported(plot: Plot, format: str) -> bytes:
    """The plot alone: a paper gives it its own caption."""
    content = io.BytesIO()
    with own_style():
        plot.figure.savefig(content, format=format, dpi=PNG_DPI)
    return content.getvalue()
