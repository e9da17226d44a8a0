"""Open a stored run."""

import os
from typing import Any

from bakeoff.api.options import given_options
from bakeoff.result import Report
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.files.location import Url
from bakeoff.tasks.model.messages import python_options
from bakeoff.tasks.publish import analyze_again
from bakeoff.tasks.store.record import folder_of_run, read_report


@python_options()
def load(
    run_folder: str | os.PathLike[str] | Url, *,
    alpha: float | None = None, margin: float | None = None, baseline: str | None = None,
    baseline_run: str | None = None, fail_if_worse: bool | None = None,
    fail_unless_as_good: bool | None = None, by: Any = None, sigma: float | None = None,
    **others: Any,
) -> Report:  # fmt: skip
    """A stored run's report: as written or, given ``alpha``, ``margin`` and the like, analysed again."""
    options = given_options(locals(), "run_folder")
    folder = folder_of_run(run_folder)
    return Report(analyze_again(folder, options, as_argument) if options else read_report(folder))
