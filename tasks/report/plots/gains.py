"""Plots of each learner's win rate and relative gain across data sets."""

from collections.abc import Mapping, Sequence

from bakeoff.tasks.model.diagnostics import WinsAndGain
from bakeoff.tasks.model.report import Interval
from bakeoff.tasks.report.plots.canvas import ROW, Sheet
from bakeoff.tasks.report.plots.svg import BLUE, INK, Plot
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.labels import short


def _in_percent(shares: Mapping[str, tuple[float, Interval | None]], label: str, neutral: float) -> Sheet:
    sheet = Sheet.of_rows(list(shares), max(ROW, 48 / len(shares)), top=8, right=20)
    sheet.x_axis(label, unit="%")
    sheet.axes.axvline(neutral, color=INK, lw=0.8)
    lines = [[(100 * end, row) for end in ends] for row, (_, ends) in enumerate(shares.values()) if ends]
    sheet.segments(lines, color=BLUE, lw=1.6)
    means = [100 * mean for mean, _ in shares.values()]
    sheet.axes.plot(means, range(len(means)), "o", color=BLUE, clip_on=False)
    return sheet


def _about_lines(has_lines: bool, alpha: float) -> str:
    return f" Each line is a {wording.level(alpha)}, from a bootstrap over data sets." if has_lines else ""


def win_rates(name: str, learners: Sequence[WinsAndGain], alpha: float) -> Plot:
    sheet = _in_percent(
        {one.learner: (one.win_rate, one.win_rate_interval) for one in learners}, "win rate", 50
    )
    sheet.axes.set_xlim(0, 100)
    caption = "How often a learner scores better than another on a data set. A tie counts as half."
    has_lines = any(one.win_rate_interval for one in learners)
    return sheet.plot(name, "Win rate across data sets", caption + _about_lines(has_lines, alpha))


def gains(name: str, learners: Sequence[WinsAndGain], reference: str, alpha: float) -> Plot:
    shares = {one.learner: (one.gain or 0, one.gain_interval) for one in learners}
    sheet = _in_percent(shares, f"gain over {short(reference)}", 0)
    caption = f"In percent of {reference}'s score on each data set, averaged. Right of zero is better."
    has_lines = any(one.gain_interval for one in learners)
    return sheet.plot(name, f"Mean relative gain over {reference}", caption + _about_lines(has_lines, alpha))
