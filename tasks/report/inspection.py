"""Show in the terminal what was read from a table."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bakeoff.tasks.load.inspection import Inspection
from bakeoff.tasks.model.dataset import Column
from bakeoff.tasks.model.messages import counted, listed
from bakeoff.tasks.report.text.escape import printable

MAX_COLUMNS_SHOWN = 200
MAX_CLASSES_SHOWN = 10


def render_inspection(inspection: Inspection) -> RenderableType:
    """All but the warnings, which belong on standard error."""
    size = f"{counted(inspection.rows, 'row')}, {counted(len(inspection.columns), 'column')}"
    table = Table(box=None, pad_edge=False)
    for heading in ("column", "kind", "missing", "use"):
        table.add_column(heading, justify="right" if heading == "missing" else "left", overflow="fold")
    shown = [
        column
        for position, column in enumerate(inspection.columns)
        if position < MAX_COLUMNS_SHOWN or column.name in inspection.targets
    ]
    for column in shown:
        style = "dim" if column.dropped else "bold" if column.name in inspection.targets else None
        use = _use(inspection, column)
        table.add_row(Text(printable(column.name)), column.kind, f"{column.missing:,}", use, style=style)
    hidden = len(inspection.columns) - len(shown)
    more = [Text(f"... and {hidden:,} more, which --json lists.")] if hidden else []
    lines = (Text(printable(line)) for line in (*_of_target(inspection), *inspection.notes))
    stop = [Text(printable(f"A run would stop. {inspection.stop}"), style="bold")] if inspection.stop else []
    title = Text(printable(f"{inspection.name}: {size}"), style="bold")
    return Group(title, "", table, *more, "", *lines, *stop)


def _use(inspection: Inspection, column: Column) -> str:
    if column.name in inspection.targets:
        return "target"
    if column.name == inspection.group:
        return "group"
    if column.name == inspection.weight:
        return "weight"
    if column.name == inspection.time:
        return "time" if column.dropped else "time, feature"
    return f"dropped: {column.dropped}" if column.dropped else "feature"


def _of_target(inspection: Inspection) -> list[str]:
    if inspection.target is None:
        return ["Name the column to predict with --target to see the task and the checks on it."]
    commonest = sorted(inspection.classes, key=lambda count: -count.rows)
    shown = listed((f"{count.label} ({count.rows:,})" for count in commonest), MAX_CLASSES_SHOWN)
    return [f"Classes: {shown}."] if shown else []
