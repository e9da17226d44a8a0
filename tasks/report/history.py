"""A benchmark's history, for the terminal and as a page."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from rich.console import RenderableType

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted
from bakeoff.tasks.report.changes import Change, History, PastDataset, PastRun
from bakeoff.tasks.report.render.terminal import Prose, RichTable, line, spaced
from bakeoff.tasks.report.tables.tables import TextColumn, TextTable, filled_table
from bakeoff.tasks.report.text import notices, wording

MAX_RUNS_PRINTED = 20
MAX_DATASETS_PRINTED = 3
MAX_CHANGES_PRINTED = 8
MAX_LEARNERS_ACROSS = 5
MAX_DATASETS_PLOTTED = 60
MAX_CELL_LENGTH = 40

Series = list[tuple[int, PastRun, PastDataset]]
"""One data set's results on one metric, each with its run and that run's number."""

_SUBJECTS = {"data": "data set {}", "learner": "learner {}"}


def render_history(history: History) -> RenderableType:
    """The latest runs: their estimates and verdicts, and what changed. Print it with ``soft_wrap=True``."""
    return spaced(_paragraphs(history))


def history_html(history: History) -> str:
    """One page with all runs, and scores over time."""
    from bakeoff.tasks.report.plots.canvas import own_style
    from bakeoff.tasks.report.plots.scores import over_time
    from bakeoff.tasks.report.render.page import TEMPLATES

    every_series = _series(history, first=0)
    with own_style():
        plots = [over_time(f"history-{n}", s) for n, s in enumerate(every_series[:MAX_DATASETS_PLOTTED], 1)]
    changed = [
        (_title(number, run), _changes(run)) for number, run in enumerate(history.runs, 1) if run.changes
    ]
    return TEMPLATES.get_template("history.html").render(
        history=history,
        headline=_headline(history),
        changed=changed[::-1],
        failed=_failed(history),
        plots=plots,
        runs=_runs_table(history, first=0),
        tables=[_scores_table(series) for series in every_series],
    )


def _paragraphs(history: History) -> Iterator[list[RenderableType]]:
    yield [Prose(line(str(_headline(history)), style="bold"))]
    if failed := notices.at_most(_failed(history), MAX_CHANGES_PRINTED):
        yield [
            line("Runs that ended without a result, latest first:"),
            *(Prose(line(text, "- ")) for text in failed),
        ]
    first = max(len(history.runs) - MAX_RUNS_PRINTED, 0)
    every_series = _series(history, first)
    if history.runs:
        yield _printed(_runs_table(history, first))
    for table in map(_scores_table, every_series[:MAX_DATASETS_PRINTED]):
        yield [line(table.title, style="bold"), *_printed(table)]
    for number, run in enumerate(history.runs[first:], first + 1):
        if changes := notices.at_most(_changes(run), MAX_CHANGES_PRINTED):
            yield [
                line(f"Changed in {_title(number, run)}:"),
                *(Prose(line(change, "- ")) for change in changes),
            ]
    if first or len(every_series) > MAX_DATASETS_PRINTED:
        yield [
            line("Some results are not shown. The page and --json have every run and data set.", style="dim")
        ]


def _printed(table: TextTable) -> list[RenderableType]:
    """The table, with long text moved below it. Consecutive runs with the same text share a line."""
    runs, *others = table.columns
    numbers = [cell.partition(":")[0] for cell in runs.cells]
    wordy = [column for column in others if max(map(len, column.cells)) > MAX_CELL_LENGTH]
    printed: list[RenderableType] = [
        RichTable(TextTable(table.title, [c for c in table.columns if c not in wordy]))
    ]
    for column in wordy:
        for text, stretch in groupby(zip(column.cells, numbers, strict=True), key=itemgetter(0)):
            start, *rest = (number for _, number in stretch)
            span = f"runs {start} to {rest[-1]}" if rest else f"run {start}"
            printed.append(Prose(line(text, f"{column.heading}, {span}: ", "dim")))
    return printed


def _headline(history: History) -> wording.Finding:
    claim, runs = f"{history.name} has {counted(len(history.runs), 'run')}", list(enumerate(history.runs, 1))
    turns = [(n, run) for n, run in runs if any(change.kind == "verdict" for change in run.changes)]
    verdicts = f"a verdict last changed in {_title(*turns[-1])}." if turns else "no verdict has changed."
    gated = [(n, run) for n, run in runs if run.gate_passed is not None]
    if not_passed := [(n, run) for n, run in gated if not run.gate_passed]:
        since = ", but has since" if gated[-1][1].gate_passed else ""
        gate = f"the gate did not pass in {_title(*not_passed[-1])}{since}."
        verdicts = f"Between learners, {verdicts}"
        return wording.Finding(f"{claim}:", f"{gate} {verdicts}" if len(runs) > 1 else gate)
    return wording.Finding(f"{claim}:", verdicts) if len(runs) > 1 else wording.Finding(f"{claim}.")


def _failed(history: History) -> list[str]:
    return [f"{run.ended[:16].replace('T', ' ')} UTC: {run.cause}" for run in reversed(history.failed)]


def _started(run: PastRun) -> str:
    return run.started[:16].replace("T", " ") or digits.ABSENT


def _title(number: int, run: PastRun) -> str:
    return f"run {number} ({_started(run)} UTC)" if run.started else f"run {number}"


def _changes(run: PastRun) -> list[str]:
    """Causes first, since there are few, and then the verdicts."""
    return [_change(change) for change in sorted(run.changes, key=lambda change: change.kind == "verdict")]


def _change(change: Change) -> str:
    subject = _SUBJECTS.get(change.kind, "{}").format(change.subject)
    if change.before is None or change.after is None:
        return f"{subject} {'is new' if change.before is None else 'is gone'}"
    if change.kind in _SUBJECTS:
        return f"{subject} changed"
    return f'{subject}: from "{change.before}" to "{change.after}"'


def _series(history: History, first: int) -> list[Series]:
    found: defaultdict[tuple[str, str], Series] = defaultdict(list)
    for number, run in enumerate(history.runs[first:], first + 1):
        for dataset in run.datasets:
            found[dataset.name, dataset.metric].append((number, run, dataset))
    return list(found.values())


def _runs_table(history: History, first: int) -> TextTable:
    runs, outcomes = history.runs[first:], {True: "passed", False: "not passed", None: digits.ABSENT}
    changed = [", ".join(dict.fromkeys(change.kind for change in run.changes)) for run in runs]
    columns = [
        TextColumn(
            "Run", [f"{number}: {run.run}" for number, run in enumerate(runs, first + 1)], numeric=False
        ),
        TextColumn("Started, UTC", [_started(run) for run in runs], numeric=False),
        TextColumn("Across data sets", [run.overall_summary or digits.ABSENT for run in runs], numeric=False),
        TextColumn("Failed fits", [f"{run.failed_fits or digits.ABSENT}" for run in runs]),
        TextColumn("Gate", [outcomes[run.gate_passed] for run in runs], numeric=False),
        TextColumn("Changed", [kinds or digits.ABSENT for kinds in changed], numeric=False),
    ]
    return filled_table("Runs", columns)


def _scores_table(series: Series) -> TextTable:
    estimates = [estimate for _, _, dataset in series for estimate in dataset.estimates]
    places = digits.places_for((e.interval for e in estimates), (e.mean for e in estimates))
    cells = [
        {
            e.learner: "incomplete" if e.mean is None else digits.number(e.mean, places)
            for e in dataset.estimates
        }
        for _, _, dataset in series
    ]
    learners = dict.fromkeys(estimate.learner for estimate in estimates)
    scores = [TextColumn(name, [row.get(name, digits.ABSENT) for row in cells]) for name in learners]
    if len(scores) > MAX_LEARNERS_ACROSS:
        listed = [", ".join(f"{name} {score}" for name, score in row.items()) for row in cells]
        scores = [TextColumn("Scores", listed, numeric=False)]
    columns = [
        TextColumn("Run", [str(number) for number, _, _ in series], numeric=False),
        *scores,
        TextColumn("Verdicts", [past.summary or digits.ABSENT for _, _, past in series], numeric=False),
    ]
    latest = series[-1][2]
    return filled_table(
        f"{latest.name}: {latest.metric}, {wording.direction(latest.higher_is_better)}", columns
    )
