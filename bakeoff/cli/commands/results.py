"""The commands that compare results that were made elsewhere."""

from pathlib import Path
from typing import Any

from bakeoff.cli.output import show_report
from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.external.items.items import ItemsOptions, read_items
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_score_files
from bakeoff.tasks.external.tools.harness import with_logs_of_folders
from bakeoff.tasks.import_results import import_files


def scores(options: dict[str, Any]) -> int:
    source, as_json = options.pop("source"), options.pop("json", False)
    return show_report(
        import_files("scores", source, ScoresOptions, read_score_files, options, as_flag), as_json
    )


def predictions(options: dict[str, Any]) -> int:
    sources, as_json = options.pop("source"), options.pop("json", False)
    if "truth_file" in options:
        truth = options["truth_file"]
        sources = [truth, *(source for source in sources if Path(source).resolve() != Path(truth).resolve())]
    report = import_files("predictions", sources, PredictionsOptions, read_predictions, options, as_flag)
    return show_report(report, as_json)


def items(options: dict[str, Any]) -> int:
    sources, as_json = with_logs_of_folders(options.pop("source")), options.pop("json", False)
    return show_report(import_files("items", sources, ItemsOptions, read_items, options, as_flag), as_json)
