"""All that a run keeps besides its reports, and the way to and from its folder."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, field_validator

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.files.location import Location, Url, location
from bakeoff.tasks.metrics.scoring import with_pooled_scores
from bakeoff.tasks.model.baseline import Baseline, GateReferences
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, Note, NoteKind, kinds_of
from bakeoff.tasks.model.report import Provenance, ReportData
from bakeoff.tasks.privacy.full_text import FULL_TEXTS, FullTexts
from bakeoff.tasks.store import parquet
from bakeoff.tasks.store.copies import on_disk
from bakeoff.tasks.store.files import FORMAT, MANIFEST, SCORES, check_format
from bakeoff.tasks.store.permissions import FilePermissions
from bakeoff.tasks.store.row_columns import with_row_columns, write_row_columns
from bakeoff.tasks.store.runs import all_runs, runs_in
from bakeoff.tasks.store.side_files import (
    SEGMENTS,
    EvaluatedLearner,
    read_own_values,
    with_stored_segments,
    write_learners,
    write_segments,
)

REPORT, OUTPUT = "report.json", "output.log"
CURVE = "curve-1-in-"

Stored = TypeVar("Stored", bound=BaseModel)


class FitCounts(BaseModel, frozen=True):
    """How a run came by its fits."""

    computed: int = 0
    reused: int = 0
    saved: int = 0


class Manifest(BaseModel, frozen=True):
    """``run.json``: what the analysis needs beside the Parquet files."""

    format: int = FORMAT
    name: str
    run: str
    analysis: Analysis
    earlier_run: str | None = None
    """The run that ``baseline_run`` named when this one began."""
    standard: GateReferences | None = None
    """What else the gate compared this run with."""
    effort: FitCounts
    provenance: Provenance
    notes: dict[str, tuple[str, ...]]
    warnings: tuple[str, ...]
    warning_kinds: dict[str, NoteKind] = {}
    has_rows: bool
    own_metrics: tuple[str, ...]
    reading: str = ""
    cut_short: bool = False
    """Whether the budget ended the run."""
    has_pooled_scores: bool = False
    """Earlier releases scored each split alone, however small."""

    @field_validator("analysis", mode="before")
    @classmethod
    def _known_options(cls, options: Any) -> Any:
        """A later release may have stored more options."""
        if not isinstance(options, dict):
            return options
        return {name: value for name, value in options.items() if name in Analysis.model_fields}


@dataclass(frozen=True, eq=False)
class Record:
    name: str
    evidence: Evidence
    analysis: Analysis
    provenance: Provenance
    earlier: Evidence | None = None
    effort: FitCounts = field(default_factory=FitCounts)
    config: Mapping[str, Any] = field(default_factory=dict)
    """With its defaults filled in, its paths absolute and its credentials hidden."""
    origins: Mapping[str, parquet.Origin] = field(default_factory=dict)
    output: str = ""
    """What the learners printed."""
    full_texts: FullTexts = field(default_factory=FullTexts)
    permissions: FilePermissions = field(default_factory=FilePermissions)
    cut_short: bool = False
    learners: tuple[EvaluatedLearner, ...] = ()


def write_record(folder: Path, record: Record) -> None:
    evidence = record.evidence
    full_texts = record.full_texts.model_dump_json() if record.full_texts != FullTexts() else ""
    private, mode = {OUTPUT: record.output, FULL_TEXTS: full_texts}, record.permissions.mode_in(folder)
    for name in (name for name, text in private.items() if text):
        (folder / name).touch(mode)
    _write_evidence(folder, record, evidence)
    for divisor, part in evidence.smaller.items():
        (folder / f"{CURVE}{divisor}").mkdir()
        _write_evidence(folder / f"{CURVE}{divisor}", record, part, divisor)
    write_learners(folder, record.learners, mode)
    manifest = Manifest(
        name=record.name,
        run=evidence.run,
        analysis=record.analysis,
        earlier_run=record.earlier.run if record.earlier else None,
        standard=record.earlier.standard if isinstance(record.earlier, Baseline) else None,
        effort=record.effort,
        provenance=record.provenance,
        notes=dict(evidence.notes),
        warnings=evidence.warnings,
        warning_kinds=kinds_of(evidence.warnings),
        has_rows=bool(evidence.outputs),
        own_metrics=tuple(evidence.own_metrics),
        reading=evidence.reading,
        cut_short=record.cut_short,
        has_pooled_scores=True,
    )
    texts = {
        MANIFEST: manifest.model_dump_json(indent=2) + "\n",
        "config.yaml": yaml.safe_dump(
            {"format": FORMAT, **record.config}, sort_keys=False, allow_unicode=True
        ),
        **private,
    }
    for name, text in texts.items():
        if text:
            (folder / name).write_text(text, encoding="utf-8")


def _write_evidence(folder: Path, record: Record, evidence: Evidence, divisor: int = 1) -> None:
    mode = record.permissions.mode_in(folder)
    for name in (parquet.ROWS, parquet.PREDICTIONS) if evidence.outputs else ():
        (folder / name).touch(mode)
    parquet.write_scores(folder, record.name, evidence)
    parquet.write_rows(folder, evidence, record.origins, divisor)
    for position, outputs in enumerate(evidence.outputs.values()):
        write_row_columns(folder, position, outputs.rows.target, mode)
    if divisor == 1 and any(outputs.rows.segments for outputs in evidence.outputs.values()):
        (folder / SEGMENTS).touch(mode)
        write_segments(folder, evidence.outputs)


def folder_of_run(given: str | os.PathLike[str] | Url) -> Location:
    """A run's folder, from its own path or that of a file in it."""
    path = location(given)
    folder = path.parent if path.is_file() else path
    if (folder / MANIFEST).is_file():
        return folder.resolve()
    inside = all_runs(folder / "runs") or runs_in(folder)
    latest = inside[-1] if inside else "STORE/runs/NAME/RUN"
    raise InputError(f"{path} is not a run's folder. Give one, such as {latest}.")


def read_manifest(folder: Location) -> Manifest:
    return read_json(folder / MANIFEST, Manifest)


def _read_fits(folder: Path, has_rows: bool = True) -> Evidence:
    scores = parquet.read_scores(folder)
    rows = with_stored_segments(folder, parquet.read_rows(folder, scores)) if has_rows else {}
    for position, (name, outputs) in enumerate(rows.items()):
        target = with_row_columns(folder, position, outputs.rows.target)
        rows[name] = replace(outputs, rows=replace(outputs.rows, target=target))
    read_own_values(folder, rows)
    return Evidence(scores, rows)


def read_evidence(run: Location) -> Evidence:
    manifest, folder = read_manifest(run), on_disk(run)
    evidence = replace(
        _read_fits(folder, manifest.has_rows),
        smaller={int(part.name.removeprefix(CURVE)): _read_fits(part) for part in folder.glob(f"{CURVE}*")},
        notes=manifest.notes,
        warnings=tuple(Note(text, manifest.warning_kinds.get(text, "other")) for text in manifest.warnings),
        run=manifest.run,
        seed=manifest.provenance.seed,
        reading=manifest.reading,
    )
    return evidence if manifest.has_pooled_scores else with_pooled_scores(evidence)


def read_report(folder: Location) -> ReportData:
    """The report as it was written, with its files where they are now."""
    report = read_json(folder / REPORT, ReportData)
    # Releases up to 0.2.0 stored no choice across data sets.
    overall = report.overall and report.overall.with_choice(report.datasets, report.baseline)
    return report.model_copy(update={"files": files_in(folder), "overall": overall})


def files_in(folder: Location) -> dict[str, str]:
    names = {"scores": SCORES, "json": REPORT, "html": "report.html", "md": "report.md", "folder": ""}
    return {kind: str(folder.absolute() / name) for kind, name in names.items()}


def read_json(path: Location, model: type[Stored]) -> Stored:
    try:
        values = json.loads(path.read_bytes())
        check_format(path, values["format"])
        return model.model_validate(_migrated(values))
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"{path} is missing or damaged. Restore it, or run the benchmark again.") from None


def _migrated(values: dict[str, Any]) -> dict[str, Any]:
    """Releases up to 0.2.0 recorded these two facts only in the fixed words of a warning."""
    if "warnings" not in values or "warning_kinds" in values:
        return values
    warnings = [str(text) for text in values["warnings"]]
    kinds = {text: "give_away" for text in warnings if "give the target away" in text}
    cut_short = any(text.startswith("The budget of ") for text in warnings)
    return {"cut_short": cut_short, "warning_kinds": kinds} | values


def files_of(report: ReportData) -> Path:
    """A folder on this machine with the files of the report's run."""
    return on_disk(location(report.files["folder"]))
