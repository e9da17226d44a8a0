"""The full text of learners' errors and warnings. It is kept in a private file, and shown only locally."""

from pathlib import Path

from pydantic import BaseModel

from bakeoff.tasks.model.report import DatasetResult, Estimate, ReportData

FULL_TEXTS = "full_texts.json"


class FullTexts(BaseModel, frozen=True):
    """Each by its public text."""

    failures: dict[str, dict[str, dict[str, str]]] = {}
    """By data set and learner."""
    warnings: dict[str, str] = {}


def with_full_text(report: ReportData, folder: Path) -> ReportData:
    """The report with its failures and learners' warnings unmasked. Never store or send the result."""
    try:
        texts = FullTexts.model_validate_json((folder / FULL_TEXTS).read_bytes())
    except (OSError, ValueError):
        return report  # There was nothing to mask, or the file is not this user's to read.

    def unmasked(result: DatasetResult, estimate: Estimate) -> Estimate:
        full = texts.failures.get(result.name, {}).get(estimate.learner, {})
        failures = tuple(
            f.model_copy(update={"cause": full.get(f.cause, f.cause)}) for f in estimate.failures
        )
        return estimate.model_copy(update={"failures": failures})

    datasets = tuple(
        result.model_copy(update={"estimates": tuple(unmasked(result, e) for e in result.estimates)})
        for result in report.datasets
    )
    warnings = tuple(texts.warnings.get(warning, warning) for warning in report.warnings)
    return report.model_copy(update={"datasets": datasets, "warnings": warnings})
