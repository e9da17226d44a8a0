"""From a run's record to its report and its folder, and from a folder to a report again."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bakeoff.tasks.analyze.analysis import analyze
from bakeoff.tasks.config.checks import Place, checked
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.baseline import PREVIOUS
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import Report
from bakeoff.tasks.report.formats import render, render_files
from bakeoff.tasks.store.baseline import choose_baseline, read_baseline
from bakeoff.tasks.store.record import (
    REPORT,
    Manifest,
    Record,
    files_in,
    folder_of_run,
    read_evidence,
    read_manifest,
    read_report,
    write_record,
)
from bakeoff.tasks.store.runs import benchmark_folder, drafting, find_run, runs_in

NO_EARLIER_RUN = "There is no earlier run to compare with. The next run will be compared with this one."


def now() -> datetime:
    return datetime.now(UTC)


def earlier_evidence(store: Path, name: str, options: Analysis, folder: Path = Path()) -> Evidence | None:
    return _named_by(options, benchmark_folder(store, name), folder)


def _named_by(options: Analysis, benchmark: Path, folder: Path, before: str | None = None) -> Evidence | None:
    """What ``baseline_run`` means for the next run, or for the stored run ``before``."""
    if options.baseline_run is None:
        return None
    if options.baseline_run.lower() != PREVIOUS:
        return read_evidence(find_run(benchmark, options.baseline_run, folder))
    if _has_gate(options):
        return choose_baseline(benchmark, before)
    runs = [run for run in runs_in(benchmark) if before is None or run.name < before]
    return read_evidence(runs[-1]) if runs else None


def _has_gate(options: Analysis) -> bool:
    return options.fail_if_worse or options.fail_unless_as_good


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
    if options == manifest.analysis and (manifest.own_metrics or manifest.earlier_run or _has_gate(options)):
        # The gate's result is final, and the earlier runs or a metric's code may no longer be there.
        return read_report(folder)
    is_previous = str(options.baseline_run).lower() == PREVIOUS
    if "baseline_run" in overrides or (
        is_previous and _has_gate(options) and not _has_gate(manifest.analysis)
    ):
        compared_with = _named_by(options, folder.parent, Path(), before=manifest.run)
    else:
        compared_with = _compared_with(folder, manifest)
    record = Record(manifest.name, evidence, options, manifest.provenance, compared_with, manifest.effort)
    return statistics(record).model_copy(update={"files": files_in(folder)})


def _compared_with(folder: Path, manifest: Manifest) -> Evidence | None:
    if manifest.earlier_run is None:
        return None
    references = manifest.standard.references if manifest.standard else ()
    needed = {manifest.earlier_run, *(reference.run for reference in references)}
    if missing := needed - {run.name for run in runs_in(folder.parent)}:
        raise InputError(
            f"{folder} was compared with the run {min(missing)}, which is not beside it. "
            "Give that run's folder with --baseline-run."
        )
    earlier = folder.parent / manifest.earlier_run
    return read_baseline(earlier, manifest.standard) if manifest.standard else read_evidence(earlier)


def exit_code(report: Report) -> int:
    """4 where the gate failed, or else 3 where fits failed or something could not be compared."""
    if report.gate is not None and report.gate.failures:
        return 4
    is_incomplete = any(c.verdict == "incomplete" for result in report.datasets for c in result.comparisons)
    is_undecided = report.gate is not None and not report.gate.passed
    return 3 if report.fits.failed or is_incomplete or is_undecided else 0
