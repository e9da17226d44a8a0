"""Plots of a gap as it changes: over time, and round by round."""

import math
from collections.abc import Iterator, Sequence

from bakeoff.tasks.model.diagnostics import Narrowing
from bakeoff.tasks.model.report import DatasetResult, Estimate, MetricResult
from bakeoff.tasks.report.plots.canvas import LINE_STYLES, SCORE_AXIS, Sheet, box
from bakeoff.tasks.report.plots.scores import plotted, score_label
from bakeoff.tasks.report.plots.svg import BLUE, FAINT, INK, Plot
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.labels import labels_for, short

MAX_TICKS = 10


def _sheet(result: MetricResult, x_label: str, steps: Sequence[int]) -> Sheet:
    """Differences against zero and the margin, at whole steps."""
    sheet, margin = Sheet(150, left=SCORE_AXIS, top=26), result.margin or 0
    sheet.x_axis(x_label, {step: str(step) for step in steps[:: math.ceil(len(steps) / MAX_TICKS)]})
    sheet.y_axis(f"difference in {short(result.metric, 16)}")
    start, end = steps[0] - 0.5, steps[-1] + 0.5
    sheet.axes.fill(*zip(*box(start, -margin, end, margin), strict=True), color=FAINT, lw=0)
    sheet.segments([[(start, 0), (end, 0)]], color=INK, lw=0.8)
    sheet.axes.set_xlim(start, end)
    return sheet


def _how_to_read(result: MetricResult, subtracted: str) -> str:
    side = "Below" if result.higher_is_better else "Above"
    return f"{side} zero, {subtracted} is better." + (
        " The grey band is the margin." if result.margin else ""
    )


def over_blocks(
    name: str, focus: Estimate, rivals: Sequence[Estimate], result: MetricResult, order: Sequence[str]
) -> Plot:
    """``order`` gives each learner the colour that it has in other plots."""
    blocks = range(1, len(focus.scores) + 1)
    sheet = _sheet(result, "block of time, earliest first", blocks)
    styles = [LINE_STYLES[order.index(rival.learner)] for rival in rivals]
    for rival, style in zip(rivals, styles, strict=True):
        gaps = [one - other for one, other in zip(plotted(rival.scores), plotted(focus.scores), strict=True)]
        sheet.axes.plot(blocks, gaps, lw=1.4, **style)
    sheet.key(list(zip(labels_for([rival.learner for rival in rivals]), styles, strict=True)))
    caption = f"{_how_to_read(result, focus.learner)} One block is noisy: look for a trend."
    first = rivals[0].learner if len(rivals) == 1 else "each one"
    return sheet.plot(name, f"The gap over time: {first} minus {focus.learner}", caption)


def by_round(name: str, narrowing: Narrowing, result: MetricResult, alpha: float) -> Plot:
    rounds = [step.rounds for step in narrowing.steps]
    sheet = _sheet(result, "rounds of cross-validation", range(1, rounds[-1] + 1))
    intervals = [[(step.rounds, end) for end in step.interval] for step in narrowing.steps]
    sheet.segments(intervals, color=BLUE, lw=1.6)
    sheet.axes.plot(rounds, [step.difference for step in narrowing.steps], "o:", color=BLUE, lw=0.8, ms=5)
    caption = (
        f"The {wording.level(alpha)}, had the run stopped there. {_how_to_read(result, narrowing.b)} "
        "More rounds remove the luck of the splits, but not that of the rows."
    )
    return sheet.plot(name, f"Round by round: {narrowing.a} minus {narrowing.b}", caption)


def by_training_size(prefix: str, result: DatasetResult, alpha: float) -> Iterator[Plot]:
    """The two leaders' scores, and their gap."""
    steps, pairs = range(len(result.curve)), [point.comparisons[0] for point in result.curve]
    sizes = {step: f"{point.n_train:,}" for step, point in enumerate(result.curve)}
    names = [pairs[0].a, pairs[0].b]
    sheet = Sheet(150, left=SCORE_AXIS, top=26)
    sheet.x_axis("training rows", sizes)
    sheet.y_axis(score_label(result.metric, result.higher_is_better))
    for at, style in enumerate(LINE_STYLES[:2]):
        estimates = [point.estimates[at] for point in result.curve]
        places = [step + 0.08 * at - 0.04 for step in steps]
        lines = [[(x, end) for end in e.interval or ()] for x, e in zip(places, estimates, strict=True)]
        sheet.segments(lines, color=style["color"], lw=1)
        sheet.axes.plot(places, plotted([estimate.mean for estimate in estimates]), lw=1.4, **style)
    sheet.key(list(zip(labels_for(names), LINE_STYLES, strict=False)))
    caption = f"Upright lines are {wording.level(alpha)}s. The curves say nothing of sizes beyond the last."
    yield sheet.plot(f"{prefix}-curve", "Scores by training size", caption)
    sheet = _sheet(result, "training rows", steps)
    sheet.x_axis("training rows", sizes)
    sheet.segments(
        [[(x, end) for end in pair.interval or ()] for x, pair in enumerate(pairs)], color=BLUE, lw=1.6
    )
    sheet.axes.plot(steps, plotted([pair.difference for pair in pairs]), "o:", color=BLUE, lw=0.8, ms=5)
    title = f"The gap by training size: {names[0]} minus {names[1]}"
    yield sheet.plot(f"{prefix}-curve-gap", title, _how_to_read(result, names[1]))
