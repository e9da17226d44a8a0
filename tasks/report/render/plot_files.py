"""A report's plots as files, for a paper or a slide."""

from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.privacy.sharing import without_paths
from bakeoff.tasks.report.plots.canvas import exported
from bakeoff.tasks.report.render.page import report_page

PLOT_FORMATS = ("pdf", "png", "svg")


def plot_files(report: ReportData, format: str) -> dict[str, bytes]:
    """Each plot of the page, with its title and caption, by its file name."""
    kind = format.lower().removeprefix(".")
    if kind not in PLOT_FORMATS:
        raise InputError(f'Plots cannot be saved as "{format}". {suggest(kind, PLOT_FORMATS)}')
    plots = report_page(without_paths(report)).plots
    if not plots:
        raise InputError("This report has no plots to save, because it has too few scores.")
    return {
        f"{plot.name}.{kind}": plot.standalone().encode() if kind == "svg" else exported(plot, kind)
        for plot in plots
    }
