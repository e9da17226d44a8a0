"""Results go to standard output, and warnings to standard error."""

import json
import sys
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType

from bakeoff.tasks.files.location import Location
from bakeoff.tasks.store.files import save_bytes

if TYPE_CHECKING:
    from bakeoff.tasks.model.report import ReportData

WIDTH_OF_A_PIPE = 120


def show(content: RenderableType, *, aside: bool = False) -> None:
    stream = sys.stderr if aside else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="backslashreplace")
    console = Console(file=stream, width=None if stream.isatty() else WIDTH_OF_A_PIPE, highlight=False)
    console.print(content, soft_wrap=True, markup=False, emoji=False)


def show_json(values: Any) -> None:
    print(json.dumps(values, indent=2, allow_nan=False))


def show_report(report: "ReportData", as_json: bool) -> int:
    """Returns the exit code."""
    from bakeoff.tasks.privacy.full_text import with_full_text
    from bakeoff.tasks.publish import exit_code
    from bakeoff.tasks.report.render.terminal import line, render_terminal, render_warnings
    from bakeoff.tasks.report.text.notices import failures
    from bakeoff.tasks.store.record import files_of

    unmasked = with_full_text(report, files_of(report))
    if as_json:
        for failure in failures(unmasked):
            show(line(failure, "failure: ", "bold red"), aside=True)
        for warning in unmasked.warnings:
            show(line(warning, "warning: ", "yellow"), aside=True)
        show_json(report.model_dump(mode="json"))
    else:
        show(render_warnings(unmasked), aside=True)
        show(render_terminal(unmasked))
    return exit_code(report)


def save(text: str, path: Location) -> None:
    save_bytes(text.encode(), path)
