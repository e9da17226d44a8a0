"""From a run's record to its report and its folder, and from a folder to a report again."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bakeoff.tasks.analyze.analysis import analyze
from bakeoff.tasks.config.checks import Place, checked
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.errors import InputError
from bakeoff.tasks.evidence import Evidence
from bakeoff.tasks.report.formats import render, render_files
from bakeoff.tasks.report.model import Report
from bakeoff.tasks.store.record import (
    REPORT,
    Record,
    files_in,
    folder_of_run,
    read_evidence,
    read_manifest,
    read_report,
    write_record,
)
from bakeoff.tasks.store.runs import PREVIOUS, benchmark_folder, drafting, find_run, runs_in

NO_EARLIER_RUN = "There is no earlier run to compare with. The next run will be compared with this one."


def now() -> datetime:
    return datetime.now(UTC)


def earlier_evidence(store: Path, name: str, options: Analysis, folder: Path = Path()) -> Evidence | None:
    if options.baseline_run is None:
        return None
    found = find_run(benchmark_folder(store, name), options.baseline_run, folder)
    return None if found is None else read_evidence(found)


def statistics(record: Record) -> Report:
    report = analyze(record.evidence, record.analysis, name=record.name, earlier=record.earlier)
    is_first = record.analysis.baseline_run is not None and record.earlier is None and report.gate is None
    return report.model_copy(
        update={
            "fits": report.fits.model_copy(update=record.effort.model_dump()),
            "provenance": record.provenance,
            "warnings": (*report.warnings, NO_EARLIER_RUN) if is_first else report.warnings,
        }
    )


def publish(record: Record, report: Report, store: Path) -> Report:
    """Write the run's folder. Returns the report with its files."""
    folder = benchmark_folder(store, record.name) / record.evidence.run
    report = report.model_copy(update={"files": files_in(folder)})
    with drafting(store, folder) as draft:
        write_record(draft, record)
        for name, content in (render_files(report) | {REPORT: render(report, "json").encode()}).items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(content)
    return report


def analyze_again(folder: Path, overrides: Mapping[str, Any], place: Place) -> Report:
    """A stored run's report under its own options, or others."""
    folder = folder_of_run(folder)
    manifest, evidence = read_manifest(folder), read_evidence(folder)
    rules = {"fail_if_worse": False, "fail_unless_as_good": False}
    own = manifest.analysis.model_dump() | (rules if rules.keys() & overrides.keys() else {})
    options = checked(Analysis, own | dict(overrides), place)
    siblings = {path.name: path for path in runs_in(folder.parent)}
    is_earlier_gone = manifest.earlier_run is not None and manifest.earlier_run not in siblings
    if options == manifest.analysis and (manifest.own_metrics or is_earlier_gone):
        # Something that the first analysis used is not at hand, so a second could only be poorer.
        return read_report(folder)
    if "baseline_run" not in overrides:
        if is_earlier_gone:
            raise InputError(
                f"{folder} was compared with the run {manifest.earlier_run}, which is not beside it. "
                "Give that run's folder with --baseline-run."
            )
        earlier = siblings.get(manifest.earlier_run or "")
    elif str(options.baseline_run).lower() == PREVIOUS:
        earlier = max((path for run, path in siblings.items() if run < manifest.run), default=None)
    else:
        earlier = find_run(folder.parent, str(options.baseline_run))
    compared_with = None if earlier is None else read_evidence(earlier)
    record = Record(manifest.name, evidence, options, manifest.provenance, compared_with, manifest.effort)
    return statistics(record).model_copy(update={"files": files_in(folder)})


def exit_code(report: Report) -> int:
    """4 where the gate failed, or else 3 where fits failed or a comparison is incomplete."""
    if report.gate is not None and report.gate.failures:
        return 4
    is_incomplete = any(c.verdict == "incomplete" for result in report.datasets for c in result.comparisons)
    is_undecided = report.gate is not None and not report.gate.passed
    return 3 if report.fits.failed or is_incomplete or is_undecided else 0
