"""Small tables written as text, and the reports that they give."""

import tempfile
import textwrap
from pathlib import Path

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.statistics import analyze
from bakeoff.tasks.tables.table import read_table


def table_of(text, name="results.csv"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return read_table(str(path))


def csv_of(frame):
    return table_of(frame.to_csv(index=False))


def content_of(result):
    """The fields of a report that the Python interface returned."""
    return ReportData.model_validate(result.to_dict())


def report_of(evidence, earlier=None, **options):
    return analyze(evidence, Analysis(**options), name="test", earlier=earlier)
