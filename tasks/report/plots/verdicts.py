"""Plots of verdicts: differences, the matrix of pairs, and the critical-difference diagram."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from matplotlib.collections import PolyCollection

from bakeoff.tasks.model.report import Comparison, Interval, MetricResult, Overall
from bakeoff.tasks.report.plots.canvas import AXIS, EDGE, KEY, ROW, Sheet, box, room_for
from bakeoff.tasks.report.plots.svg import BLUE, FAINT, GREEN, GREY, INK, ORANGE, WIDTH, Plot
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.labels import labels_for, short

_LEFT_TO_RIGHT = "\u200e"
"""Keeps a number to the right of a name in Arabic or Hebrew."""

_MARKERS: dict[str, dict[str, Any]] = {
    "shown to differ": {"marker": "o", "color": BLUE},
    "equivalent": {"marker": "D", "color": GREEN},
    "tied": {"marker": "s", "color": GREEN},
    "inconclusive": {"marker": "o", "color": GREY, "mfc": "white"},
    "incomplete": {"marker": "x", "color": ORANGE},
}
_CELLS = {
    "a_better": ("+", "better", "#bcd8f3"),
    "b_better": ("−", "worse", "#f8d6b8"),
    "equivalent": ("≈", "equivalent", "#c9e9d9"),
    "tied": ("=", "tied", "#c9e9d9"),
    "inconclusive": ("?", "inconclusive", "#eef0f3"),
    "incomplete": ("×", "incomplete", "#eef0f3"),
}


@dataclass(frozen=True)
class Gap:
    """One row of a plot of differences."""

    label: str
    difference: float
    interval: Interval | None
    margin: float
    kind: str

    @classmethod
    def of(cls, label: str, pair: Comparison, minus: str, margin: float | None) -> "Gap":
        """The pair's difference, turned so that ``minus`` is the learner that is subtracted."""
        sign = 1 if pair.b == minus else -1
        interval = pair.interval and (pair.interval if sign > 0 else (-pair.interval[1], -pair.interval[0]))
        kind = "shown to differ" if wording.has_winner(pair.verdict) else pair.verdict
        return cls(label, sign * (pair.difference or 0), interval, margin or 0, kind)

    def in_percent_of(self, score: float) -> "Gap":
        scale = 100 / abs(score)
        interval = self.interval and (scale * self.interval[0], scale * self.interval[1])
        return replace(
            self, difference=scale * self.difference, interval=interval, margin=scale * self.margin
        )


def differences(
    name: str,
    gaps: Sequence[Gap],
    result: MetricResult,
    sides: tuple[str | None, str],
    alpha: float,
    *,
    topic: str = "",
    remark: str = "",
    unit: str = "",
) -> Plot:
    """``sides`` is who minus whom. The first is None where it is each row's own learner."""
    pitch = 44 if len(gaps) == 1 else ROW + 4 if len(gaps) <= 12 else 12
    sheet = Sheet.of_rows([gap.label for gap in gaps], pitch, bottom=AXIS + 16)
    axes = sheet.axes
    bands = [box(-gap.margin, row - 0.5, gap.margin, row + 0.5) for row, gap in enumerate(gaps)]
    axes.add_collection(PolyCollection(bands, facecolors=FAINT, edgecolors=FAINT, linewidths=0.3))
    axes.axvline(0, color=INK, lw=0.8)
    kinds = [kind for kind in _MARKERS if any(gap.kind == kind for gap in gaps)]
    for kind in kinds:
        rows = [(row, gap) for row, gap in enumerate(gaps) if gap.kind == kind]
        lines = [[(end, row) for end in gap.interval] for row, gap in rows if gap.interval]
        sheet.segments(lines, color=_MARKERS[kind]["color"], lw=1.6)
        axes.plot([gap.difference for _, gap in rows], [row for row, _ in rows], ls="", **_MARKERS[kind])
    ends = [end for gap in gaps for end in (*(gap.interval or ()), gap.difference, -gap.margin, gap.margin)]
    room = 0.1 * (max(ends) - min(ends)) or 1
    axes.set_xlim(min(ends) - room, max(ends) + room)
    first, second = sides
    one, other = labels_for([first or "", second], 17)
    ahead = f"{one} is better" if first else f"better than {other}"
    behind = f"{other} is better" if first else f"worse than {other}"
    left, right = (behind, ahead) if result.higher_is_better else (ahead, behind)
    sheet.x_axis(f"difference in {short(result.metric, 18)}", unit=unit)
    sheet.write(4, 8, f"← {left}", color=GREY, size=9)
    sheet.write(WIDTH - 4, 8, f"{right} →", color=GREY, size=9, ha="right")
    sheet.key([(kind, _MARKERS[kind]) for kind in kinds])
    caption = f"Each line is a {wording.level(alpha)}. Where there is a winner, it stays clear of zero."
    if any(gap.margin for gap in gaps):
        caption += " The grey band is the margin: gaps inside it do not matter."
    title = f"{first} minus {second}" if first else f"each one minus {second}"
    return sheet.plot(name, f"Difference in {result.metric}{topic}: {title}", caption + remark)


def matrix(name: str, order: Sequence[str], pairs: Sequence[wording.Compared]) -> Plot:
    count, place = len(order), {learner: row for row, learner in enumerate(order)}
    labels = [f"{label}{_LEFT_TO_RIGHT}  {row + 1}" for row, label in enumerate(labels_for(order))]
    left = room_for(labels)
    pitch = min(30, (WIDTH - left - EDGE) / count)
    spare = WIDTH - left - pitch * count
    sheet = Sheet(max(pitch, 12) * count, left=left + spare / 3, right=spare * 2 / 3, bottom=4)
    sheet.axes.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
    cells = {
        (place[wording.rival_of(pair, learner)], place[learner]): _CELLS[wording.seen_from(pair, learner)]
        for pair in pairs
        if pair.a in place and pair.b in place
        for learner in (pair.a, pair.b)
    }
    boxes = [box(x - 0.5, y - 0.5, x + 0.5, y + 0.5) for x, y in cells]
    colours = [colour for _, _, colour in cells.values()]
    sheet.axes.add_collection(PolyCollection(boxes, facecolors=colours, edgecolors="white", linewidths=1.5))
    for (x, y), (sign, _, _) in cells.items():
        sheet.note(x, y, sign, size=11)
    sheet.name_rows(dict(enumerate(labels)))
    sheet.axes.set_xticks(range(count), [str(row + 1) for row in range(count)], color=INK)
    sheet.axes.tick_params(
        "x", length=0, labeltop=True, labelbottom=False, labelsize=9.5 if count < 13 else 7
    )
    key = ", ".join(f"{cell[0]}\u00a0{cell[1]}" for cell in _CELLS.values() if cell in cells.values())
    return sheet.plot(name, "Verdicts, pair by pair", f"The row's learner against the column's: {key}.")


def unseparated(order: Sequence[str], pairs: Sequence[wording.Compared]) -> list[list[str]]:
    """The largest groups in which every pair was tested and none has a winner (Bron-Kerbosch, with a pivot).

    Runs of neighbours would not do: verdicts need not follow the order of mean ranks.
    """
    joined: dict[str, set[str]] = {learner: set() for learner in order}
    for pair in pairs:
        if not wording.has_winner(pair.verdict) and pair.a in joined and pair.b in joined:
            joined[pair.a].add(pair.b)
            joined[pair.b].add(pair.a)

    def grow(group: set[str], candidates: set[str], used: set[str]) -> Iterator[set[str]]:
        if not candidates | used:
            yield group
            return
        for learner in candidates - joined[min(candidates | used)]:
            yield from grow(group | {learner}, candidates & joined[learner], used & joined[learner])
            candidates, used = candidates - {learner}, used | {learner}

    groups = [sorted(map(order.index, group)) for group in grow(set(), set(order), set()) if len(group) > 1]
    return [[order[position] for position in group] for group in sorted(groups)]


def critical_difference(name: str, order: Sequence[str], overall: Overall) -> Plot:
    ranks, groups = overall.mean_ranks, unseparated(order, overall.comparisons)
    labels = [
        f"{label}{_LEFT_TO_RIGHT}  {ranks[n]:.2f}" for label, n in zip(labels_for(order), order, strict=True)
    ]
    bars = 9 * len(groups) + 20
    height = bars + 16 * len(order) - 8
    sheet = Sheet(height, left=room_for(labels), top=KEY + 4, bottom=4)
    axes, start = sheet.axes, 1 - 0.04 * (len(ranks) - 1)
    axes.set(xlim=(start, len(ranks)), ylim=(height, 0))
    ticks = range(1, len(ranks) + 1, math.ceil(len(ranks) / 10))
    axes.spines["top"].set(visible=True, bounds=(1, len(ranks)))
    axes.xaxis.tick_top()
    axes.set_xticks(ticks)
    heights = [bars + 16 * row for row in range(len(order))]
    sheet.name_rows(dict(zip(heights, labels, strict=True)))
    elbows = [[(ranks[n], 0), (ranks[n], y), (start, y)] for n, y in zip(order, heights, strict=True)]
    sheet.segments(elbows, color=GREY, lw=0.8)
    for row, group in enumerate(groups):
        y = 11 + 9 * row
        for one, other in pairwise(group):
            neighbours = order.index(other) == order.index(one) + 1
            axes.plot(
                [ranks[one], ranks[other]], [y, y], color=BLUE, **({"lw": 3} if neighbours else {"ls": ":"})
            )
        axes.plot(
            [ranks[learner] for learner in group], [y] * len(group), "o", color=BLUE, ms=5, clip_on=False
        )
    caption = (
        "A bar joins the learners, marked by dots, that cannot be told apart. That does not make them equal."
        if groups
        else "No bar joins two learners, since every pair that was tested has a winner."
    )
    return sheet.plot(name, "Critical-difference diagram: mean ranks, 1 is best", caption)
