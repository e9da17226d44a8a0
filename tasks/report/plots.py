"""Which plots a report gets."""

from collections import defaultdict
from collections.abc import Iterator

from bakeoff.tasks.model.report import DatasetResult, Estimate, Report
from bakeoff.tasks.report import score_plots, verdict_plots, wording
from bakeoff.tasks.report.answers import by_mean_rank, leading_pairs, ranked
from bakeoff.tasks.report.svg import Plot
from bakeoff.tasks.report.verdict_plots import Gap

MAX_LEARNERS_DRAWN = 20
MAX_METRICS_DRAWN = 3
MAX_DATASETS_IN_FULL = 6
MAX_DATASETS_WITH_DIFFERENCES = 24
MAX_DATASETS_WITH_SWEEPS = 60


def dataset_plots(prefix: str, result: DatasetResult, report: Report) -> Iterator[Plot]:
    """Every plot that applies or, with many data sets, those that the time allows."""
    if len(report.datasets) > MAX_DATASETS_IN_FULL:
        if len(report.datasets) <= MAX_DATASETS_WITH_DIFFERENCES:
            yield from _differences(prefix, result, report)
        if len(report.datasets) <= MAX_DATASETS_WITH_SWEEPS:
            yield from _sweeps(prefix, result, report)
        return
    best = ranked(result)[:MAX_LEARNERS_DRAWN]
    yield from _differences(prefix, result, report)
    if len(result.comparisons) > 1 and report.baseline is None:
        yield verdict_plots.matrix(f"{prefix}-verdicts", [e.learner for e in best], result.comparisons)
    if len(scored := [e for e in best if sum(score is not None for score in e.scores) > 1]) > 1:
        yield score_plots.by_split(f"{prefix}-splits", scored, result)
    complete = [estimate for estimate in best if estimate.mean is not None]
    if any(estimate.interval or estimate.train_mean is not None for estimate in complete):
        yield score_plots.against_training(f"{prefix}-scores", complete, result, report.alpha)
    yield from _sweeps(prefix, result, report)
    if len(timed := [estimate for estimate in complete if estimate.fit_seconds]) > 1:
        yield score_plots.against_time(f"{prefix}-time", timed, result)


def _differences(prefix: str, result: DatasetResult, report: Report) -> Iterator[Plot]:
    focus, pairs = leading_pairs([e.learner for e in ranked(result)], result.comparisons, report.baseline)
    if pairs := [pair for pair in pairs if pair.difference is not None][:MAX_LEARNERS_DRAWN]:
        # One pair keeps the sign that it has in the table.
        sides = (pairs[0].a, pairs[0].b) if len(pairs) == 1 else (None, focus)
        gaps = [Gap.of(wording.rival_of(pair, sides[1]), pair, sides[1], result.margin) for pair in pairs]
        yield verdict_plots.differences(f"{prefix}-differences", gaps, result, sides, report.alpha)


def _sweeps(prefix: str, result: DatasetResult, report: Report) -> Iterator[Plot]:
    sweeps: defaultdict[str, list[Estimate]] = defaultdict(list)
    for estimate in result.estimates:
        if estimate.sweep:
            sweeps[estimate.sweep.learner].append(estimate)
    for number, estimates in enumerate(sweeps.values(), 1):
        if sum(estimate.mean is not None for estimate in estimates) > 1:
            yield score_plots.sweep_curve(f"{prefix}-sweep-{number}", estimates, result, report.alpha)


def overall_plots(report: Report) -> Iterator[Plot]:
    if report.overall is None or not report.overall.comparisons:
        return
    order = by_mean_rank(report.overall)
    yield verdict_plots.critical_difference("overall-ranks", order[:MAX_LEARNERS_DRAWN], report.overall)
    if len(order) > 2 and report.baseline is None:
        yield verdict_plots.matrix("overall-verdicts", order[:MAX_LEARNERS_DRAWN], report.overall.comparisons)
    focus, pairs = leading_pairs(order, report.overall.comparisons, report.baseline)
    if pairs:
        yield from _across_datasets(report, focus, wording.rival_of(pairs[0], focus))


def _across_datasets(report: Report, first: str, second: str) -> Iterator[Plot]:
    """The leading pair on every data set, with a plot for each metric."""
    by_metric: defaultdict[str, list[Gap]] = defaultdict(list)
    for result in report.datasets:
        for pair in result.comparisons:
            if {pair.a, pair.b} == {first, second} and pair.difference is not None:
                by_metric[result.metric].append(Gap.of(result.name, pair, second, result.margin))
    shared = [metric for metric, gaps in by_metric.items() if len(gaps) > 1]
    for number, metric in enumerate(shared[:MAX_METRICS_DRAWN], 1):
        gaps = sorted(by_metric[metric], key=lambda gap: gap.difference)
        like = next(result for result in report.datasets if result.metric == metric)
        yield verdict_plots.differences(
            f"overall-differences-{number}", gaps, like, (first, second), report.alpha
        )
