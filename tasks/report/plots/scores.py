"""Plots of scores: by split, against training scores, along a sweep, and against fit time."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.report import Estimate, MetricResult
from bakeoff.tasks.report.changes import PastDataset, PastEstimate, PastRun
from bakeoff.tasks.report.plots.canvas import ROW, SCORE_AXIS, Sheet, room_for
from bakeoff.tasks.report.plots.svg import BLUE, GREEN, GREY, INK, ORANGE, Plot
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.labels import labels_for, short

MAX_SPLITS_DRAWN = 100
MAX_TICKS = 8
MAX_LINES = 10
MAX_INTERVALS = 90

_TEST: dict[str, Any] = {"marker": "o", "color": BLUE}
_TRAINING: dict[str, Any] = {"marker": "s", "color": ORANGE, "mfc": "white"}
_SPLIT: dict[str, Any] = {"marker": "o", "color": GREY, "ms": 3, "alpha": 0.6, "mew": 0}
_MEAN: dict[str, Any] = {"marker": "D", "color": BLUE, "mec": "white", "ms": 8}


def score_label(metric: str, higher_is_better: bool) -> str:
    return f"{short(metric, 18)} ({wording.direction(higher_is_better)})"


def plotted(values: Sequence[float | None]) -> list[float]:
    """matplotlib leaves a gap at a NaN."""
    return [math.nan if value is None else value for value in values]


def _rows(estimates: Sequence[Estimate], result: MetricResult, pitch: float) -> Sheet:
    sheet = Sheet.of_rows([estimate.learner for estimate in estimates], pitch)
    sheet.x_axis(score_label(result.metric, result.higher_is_better))
    return sheet


def by_split(name: str, estimates: Sequence[Estimate], result: MetricResult) -> Plot:
    sheet = _rows(estimates, result, max(ROW + 4, 96 / len(estimates)))
    splits = max(len(estimate.scores) for estimate in estimates)
    drawn = min(splits, MAX_SPLITS_DRAWN)
    scores = [plotted([*e.scores, *[None] * drawn][:drawn]) for e in estimates]
    paths = [[(of_learner[split], row) for row, of_learner in enumerate(scores)] for split in range(drawn)]
    sheet.segments(paths, color="#b4bbc4", lw=0.5)
    sheet.axes.plot(*zip(*(point for path in paths for point in path), strict=True), ls="", **_SPLIT)
    sheet.axes.plot(plotted([e.mean for e in estimates]), range(len(estimates)), ls="", **_MEAN)
    sheet.key([("one split", _SPLIT), ("mean", _MEAN)])
    caption = "A line joins the scores on one split. The more lines lean one way, the steadier the lead."
    if drawn < splits:
        caption += f" The first {drawn} of {splits:,} splits are drawn."
    return sheet.plot(name, "Paired scores by split", caption)


def against_training(name: str, estimates: Sequence[Estimate], result: MetricResult, alpha: float) -> Plot:
    """Each learner's test score with its interval, and its training score where there is one."""
    sheet = _rows(estimates, result, max(ROW + 4, 72 / len(estimates)))
    tested, trained = plotted([e.mean for e in estimates]), plotted([e.train_mean for e in estimates])
    rows = range(len(estimates))
    sheet.segments([[(tested[row], row), (trained[row], row)] for row in rows], color=GREY, lw=0.7, ls=":")
    lines = [[(end, row) for end in e.interval] for row, e in enumerate(estimates) if e.interval]
    sheet.segments(lines, color=BLUE, lw=1.6)
    sheet.axes.plot(trained, rows, ls="", **_TRAINING)
    sheet.axes.plot(tested, rows, ls="", **_TEST)
    caption = f"A solid line is the test score's {wording.level(alpha)}."
    if all(estimate.train_mean is None for estimate in estimates):
        return sheet.plot(
            name, f"Test {result.metric}", f"{caption} Two can overlap though their pair has a winner."
        )
    sheet.key([("training", _TRAINING), ("test", _TEST)])
    caption += " The training score flatters a learner, and more so the more it overfits."
    return sheet.plot(name, f"Training against test {result.metric}", caption)


def sweep_curve(name: str, estimates: Sequence[Estimate], result: MetricResult, alpha: float) -> Plot:
    """The learners of one sweep, in the order of its values."""
    sweeps = [estimate.sweep for estimate in estimates if estimate.sweep]
    sheet, steps = Sheet(150, left=SCORE_AXIS), range(len(estimates))
    lines = [
        [(x, end) for end in e.interval] for x, e in enumerate(estimates) if e.interval and e.mean is not None
    ]
    sheet.segments(lines, color=BLUE, lw=1)
    sheet.axes.plot(
        steps, plotted([None if e.mean is None else e.train_mean for e in estimates]), ls="--", **_TRAINING
    )
    sheet.axes.plot(steps, plotted([e.mean for e in estimates]), **_TEST)
    ticks = steps[:: math.ceil(len(steps) / MAX_TICKS)]
    sheet.x_axis(short(sweeps[0].parameter, 40), {x: short(sweeps[x].value, 44 // len(ticks)) for x in ticks})
    sheet.y_axis(score_label(result.metric, result.higher_is_better))
    sheet.key([("training", _TRAINING), ("test", _TEST)])
    caption = (
        f"Upright lines are {wording.level(alpha)}s. Where the training score improves and the test score "
        "does not, the learner overfits. Picking the best value makes its score a little flattering."
    )
    return sheet.plot(name, f"{sweeps[0].learner} as {sweeps[0].parameter} changes", caption)


def against_time(name: str, estimates: Sequence[Estimate], result: MetricResult) -> Plot:
    labels = labels_for([estimate.learner for estimate in estimates])
    sheet = Sheet(max(120, 13 * len(labels)), left=SCORE_AXIS, right=room_for(labels), top=14)
    seconds = [estimate.fit_seconds or 1 for estimate in estimates]
    means = plotted([estimate.mean for estimate in estimates])
    lines = [[(x, end) for end in e.interval] for x, e in zip(seconds, estimates, strict=True) if e.interval]
    sheet.segments(lines, color=BLUE, lw=1)
    sheet.axes.plot(seconds, means, ls="", **_TEST)
    ticks = [
        10.0**n for n in range(math.floor(math.log10(min(seconds))), math.floor(math.log10(max(seconds))) + 2)
    ]
    sheet.axes.set(xscale="log", xlim=(0.8 * ticks[0], 1.25 * ticks[-1]))
    sheet.axes.minorticks_off()
    sheet.x_axis(
        "seconds a fit (log scale)", {x: digits.rough(x) for x in ticks[:: math.ceil(len(ticks) / 4)]}
    )
    sheet.y_axis(score_label(result.metric, result.higher_is_better))
    sheet.label_ends(labels, list(zip(seconds, means, strict=True)))
    caption = (
        f"The {'top' if result.higher_is_better else 'bottom'} left is best: a good score at a low cost."
    )
    return sheet.plot(name, f"Test {result.metric} against fit time", caption)


def over_time(name: str, series: Sequence[tuple[int, PastRun, PastDataset]]) -> Plot:
    """Each learner's score on one data set, by the number of the run."""
    numbers, latest = [number for number, _, _ in series], series[-1][2]
    learners: dict[str, dict[int, PastEstimate]] = {}
    for number, _, dataset in reversed(series):
        for estimate in dataset.estimates:
            if estimate.mean is not None:
                learners.setdefault(estimate.learner, {})[number] = estimate
    drawn = list(learners.values())[:MAX_LINES]
    labels = labels_for(list(learners)[:MAX_LINES])
    sheet = Sheet(max(130, 13 * len(labels)), left=SCORE_AXIS, right=room_for([*labels, ""]), top=14)
    looks = zip(cycle([BLUE, ORANGE, GREEN, INK]), "osD^vP<>X*", strict=False)
    marks: list[dict[str, Any]] = [{"color": colour, "marker": marker, "ms": 4} for colour, marker in looks]
    for scores, mark in zip(drawn, marks, strict=False):
        means = plotted([scores[number].mean if number in scores else None for number in numbers])
        sheet.axes.plot(numbers, means, lw=1.2, markevery=math.ceil(len(numbers) / 30), **mark)
        if len(numbers) * len(drawn) <= MAX_INTERVALS:
            lines = [[(number, end) for end in e.interval] for number, e in scores.items() if e.interval]
            sheet.segments(lines, color=mark["color"], lw=2.5, alpha=0.25)
    changed = [[(number - 0.5, 0), (number - 0.5, 1)] for number, run, _ in series[1:] if run.changes]
    sheet.segments(changed, color=GREY, lw=0.7, ls="--", transform=sheet.axes.get_xaxis_transform())
    sheet.axes.set_xlim(numbers[0] - 0.4, numbers[-1] + 0.4)
    ticks = series[:: -math.ceil(len(series) / 4)]
    sheet.x_axis(ticks={n: f"run {n}\n{run.started[5:10]}" for n, run, _ in ticks})
    sheet.y_axis(score_label(latest.metric, latest.higher_is_better))
    ends = [(max(scores), scores[max(scores)].mean or 0) for scores in drawn]
    sheet.label_ends(labels, ends, marks)
    caption = "A dashed line marks a change between runs; a gap, a run with no complete score."
    if len(numbers) * len(drawn) <= MAX_INTERVALS:
        caption += " Pale bars are intervals."
    if len(drawn) < len(learners):
        caption += f" {len(drawn)} of the {len(learners)} learners are drawn."
    return sheet.plot(name, f"{latest.name}: {latest.metric} over time", caption)
