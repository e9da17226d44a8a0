"""The tables of scores: learners by metrics on one data set, and data sets by learners."""

from collections.abc import Iterator, Sequence

from bakeoff.tasks.metrics.names import known_metric
from bakeoff.tasks.model import digits
from bakeoff.tasks.model.digits import ABSENT
from bakeoff.tasks.model.report import Comparison, DatasetResult, Estimate, MetricResult, ReportData
from bakeoff.tasks.report.tables.tables import TextColumn, TextTable, filled_table
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.answers import choice_on
from bakeoff.tasks.report.text.labels import short

BEST, COULD_BE_BEST = "●", "○"
MIN_FIGURES_IN_A_PAPER = 3
MAX_NAME_IN_A_HEADING = 18


def by_metric(
    result: DatasetResult, report: ReportData, narrow: bool = False, with_others: bool = True
) -> TextTable:
    """A row for each learner and a column for each metric.

    The ``narrow`` one is for the terminal.
    """
    order, places = result.ranked, digits.score_places(result.estimates)
    names, metrics = [estimate.learner for estimate in order], (result, *result.other_metrics * with_others)
    deciding, *others = scores = [_marked_scores(metric, names) for metric in metrics]
    whole = [(e if e.mean is not None else None, digits.own_places(e, places)) for e in order]
    intervals = [digits.span(e.interval if e else None, decimals) for e, decimals in whole]
    training = [digits.number(e.train_mean if e else None, decimals) for e, decimals in whole]
    uneven = len({e.splits for e, _ in whole if e}) > 1
    columns = [
        TextColumn(wording.subject_noun(result).capitalize(), names, numeric=False),
        deciding,
        TextColumn(wording.level(report.alpha), [] if narrow and others else intervals),
        *_gaps(result, names, report),
        *others,
        TextColumn(f"Training {result.metric}", [] if narrow else training),
        TextColumn("Fit seconds", [digits.seconds(estimate.fit_seconds) for estimate in order]),
        TextColumn(
            "Fits" if result.design.seeds else "Splits",
            [str(e.splits) if e and uneven else ABSENT for e, _ in whole],
        ),
    ]
    cells = [cell for column in scores for cell in column.cells]
    legend = {BEST: "best", COULD_BE_BEST: "could be the best"}
    notes = [f"{mark} {text}." for mark, text in legend.items() if any(mark in cell for cell in cells)]
    notes.append(wording.directions(metrics))
    notes += [
        f"{e.learner} finished {e.splits} of {e.splits + e.failed} fits, with a mean of "
        f"{digits.number(e.mean_finished, places)} on those alone."
        for e in order
        if e.mean is None and e.mean_finished is not None
    ]
    return filled_table("Scores", columns, " ".join(notes))


def other_metrics(result: DatasetResult) -> TextTable | None:
    if not result.other_metrics:
        return None
    names = [estimate.learner for estimate in result.ranked]
    columns = [_marked_scores(metric, names) for metric in result.other_metrics]
    noun = TextColumn(wording.subject_noun(result).capitalize(), names, numeric=False)
    return filled_table("Other metrics", [noun, *columns], wording.directions(result.other_metrics))


def curve(result: DatasetResult, alpha: float) -> TextTable | None:
    if not result.curve:
        return None
    places = digits.score_places([estimate for point in result.curve for estimate in point.estimates])
    pairs = [point.comparisons[0] for point in result.curve]
    columns = [
        TextColumn("Training rows", [f"{point.n_train:,}" for point in result.curve], numeric=False),
        *(
            TextColumn(name, [digits.number(point.means[name], places) for point in result.curve])
            for name in (pairs[0].a, pairs[0].b)
        ),
        TextColumn("Difference", [digits.number(pair.difference, places) for pair in pairs]),
        TextColumn(wording.level(alpha), [digits.span(pair.interval, places) for pair in pairs]),
    ]
    note = "All sizes are tested on the same rows, and their intervals hold together."
    return filled_table(f"By training size: {result.metric}", columns, note)


def score_cell(estimate: Estimate, places: int) -> str:
    if estimate.mean is None:
        return "incomplete"
    return digits.number(estimate.mean, digits.own_places(estimate, places))


def _marked_scores(result: MetricResult, names: Sequence[str]) -> TextColumn:
    places, choice = digits.score_places(result.estimates), choice_on(result)
    cells = {estimate.learner: score_cell(estimate, places) for estimate in result.estimates}
    best = choice.could_be_best if choice else ()
    for name in best:
        cells[name] = f"{BEST if name == best[0] else COULD_BE_BEST} {cells[name]}"
    bold = frozenset(row for row, name in enumerate(names) if name in best)
    return TextColumn(result.metric, [cells.get(name, ABSENT) for name in names], bold=bold)


def _gaps(result: DatasetResult, names: Sequence[str], report: ReportData) -> Iterator[TextColumn]:
    """Each learner's score minus that of the baseline, or else of the choice."""
    means, choice = {e.learner: e.mean for e in result.estimates}, choice_on(result)
    reference = report.baseline if report.baseline in means else choice.learner if choice else None
    if reference is None:
        return
    pairs = {
        wording.rival_of(pair, reference): pair
        for pair in result.comparisons
        if reference in (pair.a, pair.b) and pair.verdict != "incomplete"
    }
    cells = [
        _gap_cells(pairs[name], name, means[reference]) if name in pairs else (ABSENT,) * 3 for name in names
    ]
    gaps, intervals, verdicts = zip(*cells, strict=True)
    yield TextColumn(f"Gap to {short(reference, MAX_NAME_IN_A_HEADING)}", gaps)
    yield TextColumn("Gap's interval", intervals)
    if reference == report.baseline:
        yield TextColumn("Verdict", verdicts, numeric=False)


def _gap_cells(pair: Comparison, learner: str, base: float | None) -> tuple[str, str, str]:
    """The gap, its interval and the verdict, from the side of ``learner``."""
    sign, places = 1 if pair.a == learner else -1, digits.gap_places(pair)
    ends = sorted(sign * end for end in pair.interval or ())
    verdict = {"a_better": "better", "b_better": "worse"}.get(wording.seen_from(pair, learner), pair.verdict)
    return (
        digits.with_percent(sign * (pair.difference or 0), places, base, signed=True),
        digits.span((ends[0], ends[1]) if ends else None, places),
        f"slightly {verdict}" if pair.negligible and wording.has_winner(pair.verdict) else verdict,
    )


def by_dataset(report: ReportData, for_paper: bool = False) -> TextTable:
    """A row for each data set and a column for each learner. A paper also gets spreads and mean ranks."""
    results = report.datasets
    names = [result.name for result in results]
    rows = [_cells_for_paper(result, results) if for_paper else _cells(result) for result in results]
    best = [_could_be_best(result) for result in results]
    mixed = len({result.metric for result in results}) > 1
    metrics = [result.metric if mixed else ABSENT for result in results]
    notes = [wording.directions(results)]
    if any("±" in cell for row in rows for cell in row.values()):
        notes.append(f"Each score is a mean ± half the width of its {wording.level(report.alpha)}.")
    if any(map(choice_on, results)):
        notes.append(f"Those in bold could be the best, at {digits.percent(1 - report.alpha)} confidence.")
    if any(leaders and not choice_on(result) for leaders, result in zip(best, results, strict=True)):
        notes.append("Where no test was possible, the best score is in bold.")
    if for_paper and any(best):
        notes.append(f"{BEST} marks the best.")
    if for_paper and report.overall:
        names.append("Mean rank")
        metrics.append(ABSENT)
        rows.append({name: digits.number(rank, 2) for name, rank in report.overall.mean_ranks.items()})
    columns = [TextColumn("Data set", names, numeric=False), TextColumn("Metric", metrics, numeric=False)]
    for learner in dict.fromkeys(estimate.learner for result in results for estimate in result.estimates):
        bold = frozenset(row for row, leaders in enumerate(best) if learner in leaders)
        columns.append(TextColumn(learner, [row.get(learner, ABSENT) for row in rows], bold=bold))
    return filled_table(
        f"{'Scores' if mixed else f'Mean {results[0].metric}'} by data set", columns, " ".join(notes)
    )


def _could_be_best(result: DatasetResult) -> Sequence[str]:
    if choice := choice_on(result):
        return choice.could_be_best
    if len(means := result.means) < 2:
        return ()
    best = next(iter(means.values()))
    return [learner for learner, mean in means.items() if mean == best]


def _cells(result: DatasetResult) -> dict[str, str]:
    places = digits.score_places(result.estimates)
    return {estimate.learner: score_cell(estimate, places) for estimate in result.estimates}


def _cells_for_paper(result: DatasetResult, results: Sequence[DatasetResult]) -> dict[str, str]:
    """All scores on one metric have one number of decimals. If it has units, those of one data set do."""
    has_units = (metric := known_metric(result.metric)) is None or metric.has_units
    alike = [result] if has_units else [other for other in results if other.metric == result.metric]
    places = max(digits.score_places(other.estimates, MIN_FIGURES_IN_A_PAPER) for other in alike)
    cells, best = _cells(result), _could_be_best(result)[:1]
    for estimate in result.estimates:
        if estimate.mean is not None:
            mark = f"{BEST} " if estimate.learner in best else ""
            cells[estimate.learner] = mark + digits.plus_minus(estimate.mean, estimate.interval, places)
    return cells
