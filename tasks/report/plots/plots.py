"""Which plots a report gets."""

from collections import defaultdict
from collections.abc import Iterator

from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.diagnostics import MAX_DATASETS_IN_FULL
from bakeoff.tasks.model.report import DatasetResult, Estimate, MetricResult, Overall, ReportData, Segment
from bakeoff.tasks.report.plots import gains, gaps, scores, verdicts
from bakeoff.tasks.report.plots.canvas import LINE_STYLES
from bakeoff.tasks.report.plots.diagnostics import diagnostic_plots
from bakeoff.tasks.report.plots.svg import Plot
from bakeoff.tasks.report.plots.verdicts import Gap
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.answers import leading_pairs
from bakeoff.tasks.split.schemes import scheme_of

MAX_LEARNERS_DRAWN = 20
MAX_METRICS_DRAWN = 3
MAX_COLUMNS_DRAWN = 3
MAX_SEGMENTS_DRAWN = 30
MAX_DATASETS_WITH_DIFFERENCES = 24
MAX_DATASETS_WITH_SWEEPS = 60


def dataset_plots(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    """Every plot that applies or, with many data sets, those that the time allows."""
    if len(report.datasets) > MAX_DATASETS_IN_FULL:
        if len(report.datasets) <= MAX_DATASETS_WITH_DIFFERENCES:
            yield from _differences(prefix, result, report)
        if len(report.datasets) <= MAX_DATASETS_WITH_SWEEPS:
            yield from _sweeps(prefix, result, report)
        return
    best = result.ranked[:MAX_LEARNERS_DRAWN]
    yield from _differences(prefix, result, report)
    if len(result.comparisons) > 1 and report.baseline is None:
        yield verdicts.matrix(f"{prefix}-verdicts", [e.learner for e in best], result.comparisons)
    if len(scored := [e for e in best if sum(score is not None for score in e.scores) > 1]) > 1:
        yield scores.by_split(f"{prefix}-splits", scored, result)
    complete = [estimate for estimate in best if estimate.mean is not None]
    if any(estimate.interval or estimate.train_mean is not None for estimate in complete):
        yield scores.against_training(f"{prefix}-scores", complete, result, report.alpha)
    yield from _sweeps(prefix, result, report)
    if len(timed := [estimate for estimate in complete if estimate.fit_seconds]) > 1:
        yield scores.against_time(f"{prefix}-time", timed, result)
    yield from _why_and_where(prefix, result, report)


def _why_and_where(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    found = result.diagnostics
    if result.curve:
        yield from gaps.by_training_size(prefix, result, report.alpha)
    if found and found.narrowing:
        yield gaps.by_round(f"{prefix}-rounds", found.narrowing, result, report.alpha)
    if scheme_of(result.design).has_blocks_in_time and result.design.splits > 1:
        yield from _over_time(prefix, result, report)
    yield from _by_segment(prefix, result, report)
    if found:
        yield from diagnostic_plots(prefix, found)


def _over_time(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    complete = {estimate.learner: estimate for estimate in result.ranked if estimate.mean is not None}
    order = result.diagnostics.leaders if result.diagnostics else list(complete)[: len(LINE_STYLES)]
    if len(order) > 1:
        focus = report.baseline if report.baseline and report.baseline in order else order[0]
        rivals = [complete[learner] for learner in order if learner != focus]
        yield gaps.over_blocks(f"{prefix}-over-time", complete[focus], rivals, result, order)


def _by_segment(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    """The leading pair, with a plot for each column."""
    _, pairs = leading_pairs([e.learner for e in result.ranked], result.comparisons, report.baseline)
    if not pairs:
        return
    sides = (pairs[0].a, pairs[0].b)
    by_column: defaultdict[str, list[Segment]] = defaultdict(list)
    for segment in result.segments:
        by_column[segment.column].append(segment)
    for number, (column, segments) in enumerate(list(by_column.items())[:MAX_COLUMNS_DRAWN], 1):
        largest = sorted(segments, key=lambda segment: -segment.rows)[:MAX_SEGMENTS_DRAWN]
        gaps = [gap for one in segments if one in largest and (gap := _gap(one.value, one, *sides))]
        remark = " The intervals allow for the number of segments."
        if len(gaps) < len(segments):
            remark += f" {len(gaps)} of the {len(segments)} segments are drawn."
        if gaps and (whole := _gap("all rows", result, *sides)):
            name, topic = f"{prefix}-segments-{number}", f" by {column}"
            yield verdicts.differences(
                name, [whole, *gaps], result, sides, report.alpha, topic=topic, remark=remark
            )


def _gap(label: str, result: MetricResult, first: str, second: str) -> Gap | None:
    for pair in result.comparisons:
        if {pair.a, pair.b} == {first, second} and pair.difference is not None:
            return Gap.of(label, pair, second, result.margin)
    return None


def _differences(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    focus, pairs = leading_pairs([e.learner for e in result.ranked], result.comparisons, report.baseline)
    if pairs := [pair for pair in pairs if pair.difference is not None][:MAX_LEARNERS_DRAWN]:
        # One pair keeps the sign that it has in the table.
        sides = (pairs[0].a, pairs[0].b) if len(pairs) == 1 else (None, focus)
        gaps = [Gap.of(wording.rival_of(pair, sides[1]), pair, sides[1], result.margin) for pair in pairs]
        yield verdicts.differences(f"{prefix}-differences", gaps, result, sides, report.alpha)


def _sweeps(prefix: str, result: DatasetResult, report: ReportData) -> Iterator[Plot]:
    sweeps: defaultdict[str, list[Estimate]] = defaultdict(list)
    for estimate in result.estimates:
        if estimate.sweep:
            sweeps[estimate.sweep.learner].append(estimate)
    for number, estimates in enumerate(sweeps.values(), 1):
        if sum(estimate.mean is not None for estimate in estimates) > 1:
            yield scores.sweep_curve(f"{prefix}-sweep-{number}", estimates, result, report.alpha)


def overall_plots(report: ReportData) -> Iterator[Plot]:
    if report.overall is None or not report.overall.comparisons:
        return
    order = report.overall.by_mean_rank
    yield verdicts.critical_difference("overall-ranks", order[:MAX_LEARNERS_DRAWN], report.overall)
    yield from _wins_and_gains(report.overall, report.alpha)
    if len(order) > 2 and report.baseline is None:
        yield verdicts.matrix("overall-verdicts", order[:MAX_LEARNERS_DRAWN], report.overall.comparisons)
    focus, pairs = leading_pairs(order, report.overall.comparisons, report.baseline)
    if pairs:
        yield from _across_datasets(report, focus, wording.rival_of(pairs[0], focus))


def _wins_and_gains(overall: Overall, alpha: float) -> Iterator[Plot]:
    if best := overall.wins_and_gains[:MAX_LEARNERS_DRAWN]:
        yield gains.win_rates("overall-win-rates", best, alpha)
    others = [one for one in best if one.gain is not None and one.learner != overall.gain_over]
    if others and overall.gain_over is not None:
        yield gains.gains("overall-gains", others, overall.gain_over, alpha)


def _across_datasets(report: ReportData, first: str, second: str) -> Iterator[Plot]:
    """The leading pair on every data set, with a plot for each metric."""
    by_metric: defaultdict[str, list[Gap]] = defaultdict(list)
    for result in report.datasets:
        gap = _gap(result.name, result, first, second)
        if gap and _may_have_units(result.metric):
            score = next(estimate.mean for estimate in result.estimates if estimate.learner == second)
            gap = gap.in_percent_of(score) if score else None
        if gap:
            by_metric[result.metric].append(gap)
    shared = [metric for metric, gaps in by_metric.items() if len(gaps) > 1]
    for number, metric in enumerate(shared[:MAX_METRICS_DRAWN], 1):
        gaps = sorted(by_metric[metric], key=lambda gap: gap.difference)
        like = next(result for result in report.datasets if result.metric == metric)
        unit, remark = "", ""
        if _may_have_units(metric):
            unit, remark = "%", f" Gaps are in percent of {second}'s score, since data sets differ in scale."
        yield verdicts.differences(
            f"overall-differences-{number}",
            gaps,
            like,
            (first, second),
            report.alpha,
            unit=unit,
            remark=remark,
        )


def _may_have_units(name: str) -> bool:
    metric = known_metric(name)
    return metric is None or metric.has_units
