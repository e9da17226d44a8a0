"""The full text of learners' errors and warnings. It is kept in ``output.log``, and shown only locally."""

import re
import textwrap
from pathlib import Path

from bakeoff.tasks.model.report import DatasetResult, Estimate, Report

MAX_TEXT_LENGTH = 2000
"""Only the end of a fit's output is kept, and an entry must fit in it."""

_LABEL = "The report says: "
_MARGIN = "  | "
_SECTION = re.compile(r"^--- (.+ · split \d+)$", re.MULTILINE)
_ENTRY = re.compile(rf"^{_LABEL}(.+)\n((?:{re.escape(_MARGIN)}.*\n?)+)", re.MULTILINE)


def log_entry(public: str, full: str) -> str:
    """What a worker prints, so that the full text can be found from the masked one."""
    half = MAX_TEXT_LENGTH // 2
    text = full if len(full) <= MAX_TEXT_LENGTH else f"{full[:half]} ... {full[-half:]}"
    return f"\n{_LABEL}{public}\n" + textwrap.indent("\n".join(text.splitlines()), _MARGIN, lambda _: True)


def with_full_text(report: Report) -> Report:
    """The report with its failures and learners' warnings unmasked. Never store or send the result."""
    entries = _entries(report)

    def full(public: str, place: str) -> str:
        return next((text for at, said, text in entries if said == public and at.startswith(place)), public)

    def estimate(result: DatasetResult, masked: Estimate) -> Estimate:
        place = f"{masked.learner} · {result.name} · "
        failures = tuple(f.model_copy(update={"cause": full(f.cause, place)}) for f in masked.failures)
        return masked.model_copy(update={"failures": failures})

    def warning(text: str) -> str:
        found = re.fullmatch(r"((.+?) warned in \d+ fits?: )(.+)", text)
        return found[1] + full(found[3], f"{found[2]} · ") if found else text

    datasets = tuple(
        result.model_copy(update={"estimates": tuple(estimate(result, each) for each in result.estimates)})
        for result in report.datasets
    )
    return report.model_copy(update={"datasets": datasets, "warnings": tuple(map(warning, report.warnings))})


def _entries(report: Report) -> list[tuple[str, str, str]]:
    """The fit, the masked text and the full text of each entry in the run's log."""
    try:
        log = Path(report.files["folder"], "output.log").read_text(encoding="utf-8", errors="replace")
    except (KeyError, OSError):
        return []
    _, *sections = _SECTION.split(log)
    return [
        (fit, public, "\n".join(line.removeprefix(_MARGIN) for line in text.splitlines()))
        for fit, output in zip(sections[::2], sections[1::2], strict=True)
        for public, text in _ENTRY.findall(output)
    ]
