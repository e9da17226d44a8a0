"""The command that trains a run's chosen learner on all rows."""

import warnings
from contextlib import closing
from pathlib import Path
from typing import Any

import cloudpickle

from bakeoff.cli.output import show, show_json
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.files.location import location
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.refit import plain_model
from bakeoff.tasks.refit import refit as refitting
from bakeoff.tasks.report.render.terminal import line
from bakeoff.tasks.report.text.escape import printable
from bakeoff.tasks.store.files import save_bytes
from bakeoff.tasks.store.record import folder_of_run, read_report


def refit(options: dict[str, Any]) -> int:
    folder, path = folder_of_run(options["source"]), location(options["output"])
    if (isinstance(path, Path) and path.is_dir()) or str(path.resolve()).startswith(f"{folder}/"):
        raise InputError(f"Cannot write the model to {path}. Give --output a file outside the run's folder.")
    report = read_report(folder)
    result, estimate = refitting.to_refit(report, options.get("learner"), options.get("dataset"))
    config = Path(options["config"]).expanduser() if options.get("config") else None
    with closing(WorkerPool()) as workers, warnings.catch_warnings(record=True) as caught:
        model = refitting.refit(report, result, estimate, workers.describe, config=config)
    for text in dict.fromkeys(str(warning.message) for warning in caught):
        show(line(text, "warning: ", "yellow"), aside=True)
    # A class from the user's own file is saved with its code.
    cloudpickle.register_pickle_by_value(plain_model)
    save_bytes(cloudpickle.dumps(model), path)
    if options.get("json"):
        show_json(
            {"learner": estimate.learner, "dataset": result.name, "rows": result.rows, "file": str(path)}
        )
    else:
        show(
            printable(
                f"Trained {estimate.learner} on all {result.rows:,} rows of {result.name}. Wrote {path}"
            )
        )
    return 0
