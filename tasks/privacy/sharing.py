"""Removes folder names and credentials from a report, so that it is safe to share."""

import re
from typing import Any

from bakeoff.tasks.model.report import DatasetResult, Estimate, ReportData
from bakeoff.tasks.privacy.redact import public_text, redact

_ROOT = r"(?:file://)?(?:~?/|[A-Za-z]:[\\/]|\\\\)"
_FOLDERS_IN_TEXT = re.compile(
    rf"""(?<![^\s"'(=\[]){_ROOT}(?:[^\s\\/"'<>]+(?: [^\s\\/"'<>:,]+){{0,3}}[\\/])+"""
)
_FOLDERS_OF_PATH = re.compile(rf"^{_ROOT}.*[\\/](?=.)")


def without_paths(report: ReportData) -> ReportData:
    """The report with only the last part of each absolute path, and with no credentials."""
    provenance = report.provenance.model_copy(update={"config": _setting(redact(report.provenance.config))})
    datasets = tuple(map(_dataset, report.datasets))
    return report.model_copy(
        update={
            "files": {},
            "warnings": _texts(report.warnings),
            "warning_kinds": {_text(text): kind for text, kind in report.warning_kinds.items()},
            "datasets": datasets,
            "provenance": provenance,
        }
    )


def _text(text: str) -> str:
    return _FOLDERS_IN_TEXT.sub("", public_text(text))


def _texts(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_text, texts))


def _setting(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _setting(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_setting(item) for item in value]
    return _text(_FOLDERS_OF_PATH.sub("", value)) if isinstance(value, str) else value


def _dataset(result: DatasetResult) -> DatasetResult:
    estimates = tuple(map(_estimate, result.estimates))
    return result.model_copy(
        update={"notes": _texts(result.notes), "cautions": _texts(result.cautions), "estimates": estimates}
    )


def _estimate(estimate: Estimate) -> Estimate:
    failures = tuple(f.model_copy(update={"cause": _text(f.cause)}) for f in estimate.failures)
    return estimate.model_copy(update={"failures": failures})
