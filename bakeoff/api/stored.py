"""Open a stored run."""

import os
from pathlib import Path
from typing import Any

from bakeoff.api.options import given_options
from bakeoff.result import Report
from bakeoff.tasks.config.checks import as_argument
from bakeoff.tasks.model.messages import python_options
from bakeoff.tasks.publish import analyze_again
from bakeoff.tasks.store.record import folder_of_run, read_report


@python_options()
def load(run_folder: str | os.PathLike[str], **options: Any) -> Report:
    """A stored run's report: as written or, given ``alpha``, ``margin`` and the like, analysed again."""
    folder = folder_of_run(Path(run_folder))
    return Report(
        analyze_again(folder, given_options(options), as_argument) if options else read_report(folder)
    )
