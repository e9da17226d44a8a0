"""From a run's record to its report and its folder, and from a folder to a report again."""

import traceback
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.checks import Place, checked
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.files.location import Location, location
from bakeoff.tasks.gate.baseline import choose_baseline, namesake, read_baseline, refuse_if_cut_short
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.baseline import PREVIOUS
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import DatasetResult, ReportData
from bakeoff.tasks.refit.stored_inputs import with_other_segments
from bakeoff.tasks.report.formats import RUN_FILES, render
from bakeoff.tasks.report.text import notices
from bakeoff.tasks.statistics import analyze
from bakeoff.tasks.store.copies import on_disk
from bakeoff.tasks.store.files import writing_to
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
from bakeoff.tasks.store.runs import benchmark_folder, draft_of, find_run, keep_draft, runs_in, store_of
from bakeoff.tasks.store.side_files import write_own_values

NO_EARLIER_RUN = (
    "There is no earlier run to compare with. The next run of the same name will be compared with this one."
)


def now() -> datetime:
    return datetime.now(UTC)


def earlier_evidence(
    store: Location, name: str, options: Analysis, folder: Path = Path(), *, is_named: bool
) -> Evidence | None:
    """``is_named`` is false where the name is only that of a file."""
    benchmark = benchmark_folder(store, name)
    earlier = _named_by(options, benchmark, folder)
    if not is_named and _is_gated_first_run(options, earlier) and (other := namesake(benchmark, name)):
        raise InputError(
            f"{_no_run_of(name, other)} To compare with those, pass {option('name', other)}. "
            f"To start a new benchmark, pass {option('name', name)}."
        )
    return earlier


def _is_gated_first_run(options: Analysis, earlier: Evidence | None) -> bool:
    """Such a run passes unchecked. With a date in its file's name, every run would be one."""
    return earlier is None and options.baseline_run is not None and options.has_gate


def _no_run_of(name: str, other: str) -> str:
    return (
        f'The gate has no earlier run of "{name}" to compare with, but the store has runs of "{other}", '
        "which differs only in a date or a number."
    )


def _named_by(
    options: Analysis, benchmark: Location, folder: Path, before: str | None = None
) -> Evidence | None:
    """What ``baseline_run`` means for the next run, or for the stored run ``before``."""
    if options.baseline_run is None:
        return None
    if options.baseline_run.lower() != PREVIOUS:
        run = find_run(benchmark, options.baseline_run, folder)
        if options.has_gate:
            refuse_if_cut_short(run)
        return read_evidence(run)
    if options.has_gate:
        return choose_baseline(benchmark, before)
    runs = [run for run in runs_in(benchmark) if before is None or run.name < before]
    return read_evidence(runs[-1]) if runs else None


@dataclass(frozen=True, eq=False)
class StoredScores:
    """A run whose Parquet files are written, and what its analysis needs that they cannot hold."""

    folder: Location
    """Where the run will be. Until it is complete, its files are in the draft of this folder."""
    own_metrics: Mapping[str, Metric]
    earlier: Evidence | None


def write_scores(record: Record, folder: Location) -> StoredScores:
    """This and the next two steps run inside ``drafting(folder)``."""
    with writing_to(store_of(folder)):
        write_record(draft_of(folder), record)
    return StoredScores(folder, record.evidence.own_metrics, record.earlier)


def statistics(scores: StoredScores) -> ReportData:
    """The report on the Parquet files."""
    draft = draft_of(scores.folder)
    manifest, evidence = read_manifest(draft), replace(read_evidence(draft), own_metrics=scores.own_metrics)
    try:
        report = _report(scores.folder, manifest, evidence, manifest.analysis, scores.earlier)
    except InputError:
        raise
    except Exception as error:
        error.add_note(f"The run's scores are kept in {keep_draft(scores.folder)}")
        raise
    with writing_to(store_of(scores.folder)):
        write_own_values(draft, evidence.outputs)
    return report


def write_report(report: ReportData) -> ReportData:
    """Add the report's files to the run. A format that fails to render costs only its own file."""
    folder = location(report.files["folder"])
    files: dict[str, str] = {}
    for kind, render_files in RUN_FILES.items():
        try:
            files |= render_files(report)
        except Exception as error:
            warnings.warn(f"Could not render the report as {kind}:\n{traceback.format_exc()}", stacklevel=1)
            problem = (
                f"The report could not be rendered as {kind} ({type(error).__name__}). All else is stored."
            )
            others = {name: path for name, path in report.files.items() if name != kind}
            report = report.model_copy(update={"files": others, "warnings": (*report.warnings, problem)})
    with writing_to(store_of(folder)):
        for name, text in (files | {REPORT: render(report, "json")}).items():
            (draft_of(folder) / name).parent.mkdir(exist_ok=True)
            (draft_of(folder) / name).write_text(text, encoding="utf-8")
    return report


def _report(
    folder: Location, manifest: Manifest, evidence: Evidence, options: Analysis, earlier: Evidence | None
) -> ReportData:
    report = analyze(evidence, options, name=manifest.name, earlier=earlier)
    is_first = options.baseline_run is not None and earlier is None and report.gate is None
    return report.model_copy(
        update={
            "fits": report.fits.model_copy(update=manifest.effort.model_dump()),
            "provenance": manifest.provenance,
            "warnings": (*report.warnings, NO_EARLIER_RUN) if is_first else report.warnings,
            "files": files_in(folder),
        }
    )


def analyze_again(run: str | Location, overrides: Mapping[str, Any], place: Place) -> ReportData:
    """A stored run's report under its own options, or others."""
    folder = folder_of_run(run)
    manifest, evidence = read_manifest(folder), read_evidence(folder)
    rules = {"fail_if_worse": False, "fail_unless_as_good": False}
    stored = manifest.analysis.model_dump() | (rules if rules.keys() & overrides.keys() else {})
    options = checked(Analysis, stored | dict(overrides), place)
    if options == manifest.analysis and (manifest.own_metrics or manifest.earlier_run or options.has_gate):
        # The gate's result is final, and the earlier runs or a metric's code may no longer be there.
        return read_report(folder)
    if options.has_gate:
        refuse_if_cut_short(folder)
    if options.by != manifest.analysis.by:
        evidence = with_other_segments(evidence, options.by, on_disk(folder), manifest.provenance)
    is_previous = str(options.baseline_run).lower() == PREVIOUS
    if "baseline_run" in overrides or (is_previous and options.has_gate and not manifest.analysis.has_gate):
        compared_with = _named_by(options, folder.parent, Path(), before=manifest.run)
        is_first = _is_gated_first_run(options, compared_with)
        if is_first and (other := namesake(folder.parent, manifest.name, before=manifest.run)):
            raise InputError(
                f"{_no_run_of(manifest.name, other)} Give one's folder with {option('baseline_run')}."
            )
    else:
        compared_with = _compared_with(folder, manifest, options.has_gate)
    report = _report(folder, manifest, evidence, options, compared_with)
    if not manifest.own_metrics:
        return report
    has_same_levels = (options.alpha, options.margin) == (manifest.analysis.alpha, manifest.analysis.margin)
    datasets = tuple(
        _with_stored_findings(new, old, has_same_levels) if new.metric in manifest.own_metrics else new
        for new, old in zip(report.datasets, read_report(folder).datasets, strict=True)
    )
    return report.model_copy(update={"datasets": datasets})


def _with_stored_findings(new: DatasetResult, old: DatasetResult, has_same_levels: bool) -> DatasetResult:
    """A constant, another threshold and the curve are scored by the metric's code, which is not stored."""
    update: dict[str, Any] = {}
    if new.diagnostics and old.diagnostics:
        found = {name: getattr(old.diagnostics, name) for name in ("constant", "threshold")}
        update["diagnostics"] = new.diagnostics.model_copy(update=found)
    if has_same_levels:
        update |= {"curve": old.curve, "trend": old.trend}
    elif old.curve:
        left_out = (
            f"The curve is left out: it needs the code of the metric {new.metric}. Repeat the run for it."
        )
        update["notes"] = (*new.notes, left_out)
    return new.model_copy(update=update)


def _compared_with(folder: Location, manifest: Manifest, is_gated: bool) -> Evidence | None:
    if manifest.earlier_run is None:
        return None
    references = manifest.standard.references if manifest.standard else ()
    needed = {manifest.earlier_run, *(reference.run for reference in references)}
    if missing := needed - {run.name for run in runs_in(folder.parent)}:
        raise InputError(
            f"{folder} was compared with the run {min(missing)}, which is not beside it. Give that run's "
            f"folder with {option('baseline_run')}."
        )
    earlier = folder.parent / manifest.earlier_run
    if is_gated:
        refuse_if_cut_short(earlier)
    return read_baseline(earlier, manifest.standard) if manifest.standard else read_evidence(earlier)


def exit_code(report: ReportData) -> int:
    """4 where the gate failed, or else 3 where fits failed or something could not be compared."""
    if report.gate is not None and report.gate.failures:
        return 4
    is_incomplete = any(c.verdict == "incomplete" for result in report.datasets for c in result.comparisons)
    is_undecided = report.gate is not None and not report.gate.passed
    return 3 if report.fits.failed or is_incomplete or is_undecided else 0


def what_failed(report: ReportData) -> str | None:
    """For an alert, so it holds no cell and no secret. None where the exit code is 0."""
    if not exit_code(report):
        return None
    gate = [report.gate.reason] if report.gate is not None and not report.gate.passed else []
    fits = [f"{report.fits.failed} of {report.fits.total} fits failed."] * bool(report.fits.failed)
    causes = [*gate, *fits, *notices.failures(report)[:1]] or ["Some learners could not be compared."]
    return f"{report.name}: {' '.join(causes)}"
