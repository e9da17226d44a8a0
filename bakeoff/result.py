"""What the Python API returns."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from bakeoff.tasks.files.location import Location, location
from bakeoff.tasks.model.messages import InputError, python_options
from bakeoff.tasks.model.report import Choice, DatasetResult, MetricResult, ReportData
from bakeoff.tasks.privacy.full_text import with_full_text
from bakeoff.tasks.publish import exit_code, what_failed
from bakeoff.tasks.report import formats
from bakeoff.tasks.report.render.terminal import summary_text
from bakeoff.tasks.report.text import notices
from bakeoff.tasks.report.text.answers import choice_on
from bakeoff.tasks.store.files import save_in_folder
from bakeoff.tasks.store.parquet import read_scores
from bakeoff.tasks.store.predictions_table import predictions_table
from bakeoff.tasks.store.record import files_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bakeoff.tasks.refit.refit import PythonCall

_OF_ESTIMATES = [
    "learner",
    "mean",
    "low",
    "high",
    "mean_finished",
    "train_mean",
    "fit_seconds",
    "splits",
    "failed",
]
_OF_COMPARISONS = [
    *("a", "b", "verdict", "difference", "low", "high"),
    *("p_value", "p_adjusted", "negligible", "splits", "method"),
]


class RunError(Exception):
    """A gate failed, or fits did. ``Report.raise_for_status`` raises it."""


class Report:
    """A finished run. It prints as the summary, and shows as the page in a notebook."""

    def __init__(self, content: ReportData, source: "PythonCall | None" = None) -> None:
        self._content, self._source = content, source
        self.folder = location(content.files["folder"])
        """The run's folder in the store."""
        self.scores: pd.DataFrame = read_scores(files_of(content))
        """A row for each data set, learner, split and metric."""

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each data set and learner, on the metric that decides."""
        return self._table("estimates", _OF_ESTIMATES)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row for each data set and pair, on the metric that decides."""
        return self._table("comparisons", _OF_COMPARISONS)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """Like ``estimates``, on every metric."""
        return self._by_part(lambda result: (result, *result.other_metrics))

    @cached_property
    def segments(self) -> pd.DataFrame:
        """Like ``estimates``, for each ``column`` and ``value`` of ``by``."""
        return self._by_part(lambda result: result.segments, "column", "value", "rows")

    @cached_property
    def targets(self) -> pd.DataFrame:
        """Like ``estimates``, for each of several targets."""
        return self._by_part(lambda result: result.targets, "name", "rows").rename(columns={"name": "target"})

    @cached_property
    def curve(self) -> pd.DataFrame:
        """Like ``estimates``, for each training size."""
        return self._by_part(lambda result: result.curve, "n_train")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each fit and test row, with its ``truth`` and ``prediction`` as you wrote them."""
        return predictions_table(files_of(self._content))

    @property
    def choices(self) -> dict[str, Choice | None]:
        """The choice on each data set, by its name. None where fewer than two learners could be compared."""
        return {result.name: choice_on(result) for result in self._content.datasets}

    @property
    def choice(self) -> Choice | None:
        """The ``learner`` to use, those that ``could_be_best``, and the ``most_lost`` by that choice."""
        if len(self._content.datasets) > 1:
            raise InputError("This run has several data sets, each with its own choice. Use report.choices.")
        return choice_on(self._content.datasets[0])

    @property
    def warnings(self) -> list[str]:
        return list(self._content.warnings)

    @property
    def exit_code(self) -> int:
        """As on the command line: 0, or 3 where fits failed, or 4 where the gate failed."""
        return exit_code(self._content)

    def raise_for_status(self) -> "Report":
        """Raise ``RunError``, which says what failed, unless the exit code is 0."""
        if problem := what_failed(self._content):
            raise RunError(problem)
        return self

    def to_dict(self) -> dict[str, Any]:
        """The content of ``report.json``."""
        return self._content.model_dump(mode="json")

    def render(self, format: str, *, summary: bool = False) -> str:
        """As ``md``, ``latex``, ``csv``, ``html`` or ``json``.

        With ``summary``, ``latex`` and ``md`` give only one table of data sets by learners, for a paper.
        """
        return formats.render(self._content, format, summary)

    def save_plots(self, folder: str | os.PathLike[str], format: str = "pdf") -> list[Location]:
        """Write each plot of the page as ``pdf``, ``png`` or ``svg``, and return the files."""
        from bakeoff.tasks.report.render.plot_files import plot_files

        return save_in_folder(plot_files(self._content, format), location(folder))

    def plot(self, name: str) -> "Figure":
        """One plot of the page, such as ``differences``, ``roc`` or ``curve``, as a matplotlib figure."""
        from bakeoff.tasks.report.render.plot_files import figure_named

        return figure_named(self._content, name)

    @python_options()
    def refit(
        self,
        learner: str | None = None,
        dataset: str | None = None,
        config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    ) -> Any:
        """The chosen learner, or this one, trained on all rows: a Pipeline from raw columns to labels.

        If a stored run hides a parameter, ``config`` gives it: the path of the config that made the run, or a
        dict with its ``learners``.
        """
        from bakeoff.flows.executors.pool import WorkerPool
        from bakeoff.tasks.refit.refit import refit, to_refit

        chosen = to_refit(self._content, learner, dataset)
        given = config if config is None or isinstance(config, Mapping) else Path(config).expanduser()
        with closing(WorkerPool()) as workers:
            return refit(self._content, *chosen, workers.describe, self._source, given)

    @python_options()
    def __repr__(self) -> str:
        return summary_text(with_full_text(self._content, files_of(self._content)))

    def _repr_html_(self) -> str:
        failures = notices.failures(with_full_text(self._content, files_of(self._content)))
        above = "".join(f'<pre style="white-space:pre-wrap">{escape(text)}</pre>' for text in failures)
        return above + formats.notebook_html(self._content)

    def _table(self, part: str, columns: list[str]) -> pd.DataFrame:
        rows = [
            _line(result, result, row) for result in self._content.datasets for row in getattr(result, part)
        ]
        return pd.DataFrame(rows, columns=["dataset", "metric", *columns])

    def _by_part(
        self, parts_of: Callable[[DatasetResult], Iterable[MetricResult]], *labels: str
    ) -> pd.DataFrame:
        rows = [
            _line(result, part, estimate)
            | {label: getattr(part, label) for label in labels}
            | {"could_be_best": bool(part.choice and estimate.learner in part.choice.could_be_best)}
            for result in self._content.datasets
            for part in parts_of(result)
            for estimate in part.estimates
        ]
        return pd.DataFrame(
            rows, columns=["dataset", *labels, "metric", "learner", "mean", "low", "high", "could_be_best"]
        )


def _line(result: DatasetResult, part: MetricResult, row: Any) -> dict[str, Any]:
    ends = dict(zip(("low", "high"), row.interval or (), strict=False))
    return {"dataset": result.name, "metric": part.metric, **vars(row)} | ends
