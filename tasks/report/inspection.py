"""Show in the terminal what was read from a table."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bakeoff.tasks.load.inspection import Inspection
from bakeoff.tasks.report.escape import printable


def render_inspection(inspection: Inspection) -> RenderableType:
    """All but the warnings, which belong on standard error."""
    columns = Table("column", "kind", "missing", "dropped", box=None)
    for column in inspection.columns:
        columns.add_row(Text(printable(column.name)), column.kind, str(column.missing), column.dropped)
    return Group(Text(f"{inspection.rows:,} rows"), columns, *(Text(printable(n)) for n in inspection.notes))
