"""What a reader must know besides the answer: failures, warnings, the gate and what was decided."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.model.report import DatasetResult, ReportData
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.answers import datasets_in_answer
from bakeoff.tasks.report.text.wording import Finding

_ENDINGS = {"error": "failed", "timeout": "timed out", "crash": "crashed", "skipped": "skipped"}


def failures(report: ReportData) -> list[str]:
    """Each learner's cause once, with its count over all data sets."""
    counts: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for result in report.datasets:
        for estimate in result.estimates:
            for failure in estimate.failures:
                counts[estimate.learner, failure.status, failure.cause][result.name] += failure.count
    return [
        f"{learner}: {counted(places.total(), 'fit')} {_ENDINGS.get(status, status)} "
        f"on {_where(list(places))}" + (f": {' '.join(cause.split())}" if cause else ".")
        for (learner, status, cause), places in counts.items()
    ]


def _where(datasets: Sequence[str]) -> str:
    return listed(datasets) if len(datasets) <= 3 else f"{len(datasets)} data sets"


def other_warnings(report: ReportData) -> list[str]:
    """The warnings that do not stand beside a verdict."""
    placed = {*report.warning_kinds, *(caution for result in report.datasets for caution in result.cautions)}
    return [warning for warning in dict.fromkeys(report.warnings) if warning not in placed]


def untold_cautions(report: ReportData) -> list[str]:
    """The cautions of data sets that are too many to get an answer each."""
    return [] if datasets_in_answer(report) else _gathered(report, lambda result: result.cautions)


def decisions(report: ReportData) -> list[str]:
    return _gathered(report, lambda result: result.notes)


def _gathered(report: ReportData, texts_of: Callable[[DatasetResult], Iterable[str]]) -> list[str]:
    """Each text once, with the data sets that it is about."""
    datasets: defaultdict[str, list[str]] = defaultdict(list)
    for result in report.datasets:
        for text in texts_of(result):
            datasets[text].append(result.name)
    if len(report.datasets) == 1:
        return list(datasets)
    return [
        f"{'Each data set' if len(names) == len(report.datasets) else _where(names)}: {text}"
        for text, names in datasets.items()
    ]


def gate_finding(report: ReportData) -> Finding | None:
    if report.gate is None:
        return None
    outcome = "passed" if report.gate.passed else "failed" if report.gate.failures else "did not pass"
    return Finding(f"The gate {outcome}:", f"{report.gate.reason.rstrip('.')}.")


def gate_failures(report: ReportData) -> list[str]:
    if report.gate is None:
        return []
    return [check.reason for check in report.gate.failures if check.reason not in report.gate.reason]


def against_run(report: ReportData) -> list[str]:
    """How each learner fares against its earlier self, a line for each data set."""
    words = {
        "a_better": "better now",
        "b_better": "worse now",
        "inconclusive": "not shown to have changed (inconclusive)",
        "tied": "unchanged (tied)",
    }
    lines = []
    for earlier in report.against_run:
        learners: defaultdict[str, list[str]] = defaultdict(list)
        for pair in earlier.comparisons:
            word = words.get(pair.verdict, pair.verdict)
            if wording.has_winner(pair.verdict):
                word += f", by {digits.number(abs(pair.difference or 0), digits.gap_places(pair))}"
            word += " (too little to matter)" if pair.negligible else ""
            word += ", in an unpaired comparison" if pair.method == "unpaired" else ""
            learners[word].append(pair.a if pair.a == pair.b else f"{pair.a} (in place of {pair.b})")
        parts = [f"{listed(n)} {'is' if len(n) == 1 else 'are'} {word}" for word, n in learners.items()]
        if earlier.unpaired:
            parts.append(earlier.unpaired.rstrip("."))
        lines.append(f"Against run {earlier.run} on {earlier.dataset}: {'; '.join(parts)}.")
    return lines


def fits_line(report: ReportData) -> str:
    fits = report.fits
    if not (fits.computed or fits.reused):
        return ""
    line = f"{counted(fits.total, 'fit')}: {fits.computed:,} computed, {fits.reused:,} reused."
    if fits.failed:
        ends = {
            "finished": fits.total - fits.failed,
            "failed": fits.failed - fits.skipped,
            "skipped": fits.skipped,
        }
        counts = ", ".join(f"{count:,} {end}" for end, count in ends.items() if count)
        line = f"{counted(fits.total, 'fit')}: {counts}."
        line += f" Earlier runs supplied {fits.reused:,} of them." if fits.reused else ""
    return f"{line} Stopping early saved {fits.saved:,} more." if fits.saved else line


def at_most(lines: Sequence[str], most: int) -> list[str]:
    if len(lines) <= most:
        return list(lines)
    return [*lines[: most - 1], f"... and {len(lines) - most + 1} more, in the HTML report."]
