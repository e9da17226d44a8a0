"""A report's plots as files, for a paper or a slide."""

from matplotlib.figure import Figure

from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.privacy.sharing import without_paths
from bakeoff.tasks.report.plots.canvas import exported
from bakeoff.tasks.report.render.page import report_page

PLOT_FORMATS = ("pdf", "png", "svg")


def plot_files(report: ReportData, format: str) -> dict[str, bytes]:
    """Each plot of the page, without its title and caption, by its file name."""
    kind = format.lower().removeprefix(".")
    if kind not in PLOT_FORMATS:
        raise InputError(f'Plots cannot be saved as "{format}". {suggest(kind, PLOT_FORMATS)}')
    plots = report_page(without_paths(report)).plots
    if not plots:
        raise InputError("This report has no plots to save, because it has too few scores.")
    return {f"{plot.name}.{kind}": exported(plot, kind) for plot in plots}


def figure_named(report: ReportData, name: str) -> Figure:
    """By its file's name, or by the end of that where only one plot has it."""
    plots = report_page(without_paths(report)).plots
    names = {plot.name: plot for plot in plots}
    found = [names[name]] if name in names else [plot for plot in plots if plot.name.endswith(f"-{name}")]
    if len(found) != 1:
        problem = "Several plots are" if found else "No plot is"
        raise InputError(
            f'{problem} called "{name}". Choose from: {", ".join(p.name for p in found or plots)}.'
        )
    return found[0].figure
