"""Plots of the leaders' predictions: ranking, calibration, confusion, and error by the target's size."""

from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.collections import PolyCollection

from bakeoff.tasks.model.diagnostics import Curve, Diagnostics
from bakeoff.tasks.report.plots.canvas import (
    EDGE,
    LETTER,
    LINE_STYLES,
    SCORE_AXIS,
    Lines,
    Sheet,
    box,
    room_for,
)
from bakeoff.tasks.report.plots.svg import BLUE, GREY, ORANGE, WIDTH, Plot
from bakeoff.tasks.report.text.labels import labels_for, short

MAX_CLASSES_SIDE_BY_SIDE = 3
_GUIDE: dict[str, Any] = {"color": GREY, "lw": 0.7, "ls": ":"}
_DIAGONAL = [[(0, 0), (1, 1)]]


def diagnostic_plots(prefix: str, found: Diagnostics) -> Iterator[Plot]:
    if found.roc:
        yield roc(f"{prefix}-roc", found)
        yield precision_recall(f"{prefix}-precision-recall", found)
    if found.calibration:
        yield calibration(f"{prefix}-calibration", found)
    if found.confusion:
        yield confusion(f"{prefix}-confusion", found)
    if found.error_by_target:
        yield error_by_target(f"{prefix}-error-by-target", found)


def _lines(curves: Sequence[Curve], order: Sequence[str], x: str, y: str, *, marked: bool) -> Sheet:
    sheet = Sheet(150, left=SCORE_AXIS, top=26)
    sheet.x_axis(x)
    sheet.y_axis(y)
    styles = [LINE_STYLES[order.index(curve.learner)] for curve in curves]
    for curve, style in zip(curves, styles, strict=True):
        # A few marks are enough to tell the lines apart without colour.
        every = 1 if marked else len(curve.x) // 6 + 1
        sheet.axes.plot(curve.x, curve.y, lw=1.4, markevery=every, clip_on=False, **style)
    labels = labels_for([curve.learner for curve in curves], 54 // len(curves))
    sheet.key(list(zip(labels, styles, strict=True)))
    return sheet


def _unit_square(sheet: Sheet, guide: Lines) -> None:
    sheet.segments(guide, **_GUIDE)
    sheet.axes.set(xlim=(0, 1), ylim=(0, 1))


def _rows(found: Diagnostics) -> str:
    return f"From one prediction for each of {found.rows:,} test rows."


def roc(name: str, found: Diagnostics) -> Plot:
    sheet = _lines(found.roc, found.leaders, "false positive rate", "true positive rate", marked=False)
    _unit_square(sheet, _DIAGONAL)
    caption = f"Nearer the top left is better. The dotted line is guessing. {_rows(found)}"
    return sheet.plot(name, f'ROC curve for "{short(found.positive or "")}"', caption)


def precision_recall(name: str, found: Diagnostics) -> Plot:
    sheet = _lines(found.precision_recall, found.leaders, "recall", "precision", marked=False)
    share = found.positive_share or 0
    _unit_square(sheet, [[(0, share), (1, share)]])
    caption = "Nearer the top right is better. The dotted line is guessing: the share of the class."
    return sheet.plot(name, f'Precision and recall for "{short(found.positive or "")}"', caption)


def calibration(name: str, found: Diagnostics) -> Plot:
    event = "the likeliest class" if found.positive is None else f'"{short(found.positive)}"'
    x, y = f"predicted probability of {event}", "how often it was true"
    sheet = _lines(found.calibration, found.leaders, x, y, marked=True)
    _unit_square(sheet, _DIAGONAL)
    caption = (
        "On the dotted line, probabilities can be trusted. Below it they are too high, and above it too low. "
        "Each point is a bin of rows."
    )
    return sheet.plot(name, "Calibration", caption)


def error_by_target(name: str, found: Diagnostics) -> Plot:
    sheet = _lines(
        found.error_by_target, found.leaders, "percentile of the target", "mean absolute error", marked=True
    )
    sheet.axes.set_xticks([0, 25, 50, 75, 100], ["smallest", "25", "50", "75", "largest"])
    highest = max(max(curve.y) for curve in found.error_by_target)
    sheet.axes.set(xlim=(0, 104), ylim=(0, 1.05 * highest or 1))
    caption = f"Lower is better. Each point is a bin of rows with similar targets. {_rows(found)}"
    return sheet.plot(name, "Error by the size of the target", caption)


def confusion(name: str, found: Diagnostics) -> Plot:
    """The matrices share one sheet, whose units are cells. Small ones stand side by side."""
    rows, columns = len(found.classes), len(found.confusion[0].shares[0])
    beside, count = columns <= MAX_CLASSES_SIDE_BY_SIDE, len(found.confusion)
    across, down = (columns + 0.3, 0.0) if beside else (0.0, rows + 2.4)
    labels = labels_for(found.classes, 14)
    width, height = columns + across * (count - 1), rows + down * (count - 1)
    pitch, left = 34 if beside else 17, room_for(labels) + 22
    letters = int((WIDTH - left - EDGE) / width / (0.85 * LETTER))
    heads = labels_for(found.classes, letters)
    if not beside and heads != labels:
        heads = [str(row + 1) for row in range(rows)]
        labels = [f"{label}  {head}" for label, head in zip(labels, heads, strict=True)]
        left += 3 * LETTER
    sheet = Sheet(pitch * height, left=left, top=34, bottom=20)
    sheet.axes.set(xlim=(0, width), ylim=(height, 0))
    learners = labels_for([matrix.learner for matrix in found.confusion], 18)
    sheet.name_rows({at * down + row + 0.5: labels[row] for at in range(count) for row in range(rows)})
    boxes, colours = [], []
    for at, matrix in enumerate(found.confusion):
        x, y = at * across, at * down
        sheet.note(x + columns / 2, y - 24 / pitch, learners[at], weight="bold")
        for column, head in enumerate([*heads, "other"][:columns]):
            sheet.note(x + column + 0.5, y - 8 / pitch, head, size=8.5)
        for row, shares in enumerate(matrix.shares):
            for column, share in enumerate(shares):
                boxes.append(box(x + column, y + row, x + column + 1, y + row + 1))
                colours.append((BLUE if row == column else ORANGE, 0.04 + 0.5 * share))
                if share or beside:
                    sheet.note(x + column + 0.5, y + row + 0.5, _percent(share), size=9.5 if beside else 8)
    sheet.axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors="white", linewidths=1.5))
    sheet.axes.set(xlabel="predicted class", ylabel="true class")
    caption = "How the rows of each true class were predicted. Blue is right, and orange is wrong."
    if columns > rows:
        caption += f" Only the {rows} commonest classes are drawn."
    return sheet.plot(name, "Confusion matrices" if count > 1 else "Confusion matrix", caption)


def _percent(share: float) -> str:
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"
