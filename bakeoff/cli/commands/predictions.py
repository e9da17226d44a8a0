"""The commands that analyse per-row results from other tools."""

from pathlib import Path
from typing import Any

from bakeoff.cli.output import show_report
from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.external.harness import with_logs_of_folders
from bakeoff.tasks.external.items import ItemsOptions, read_items
from bakeoff.tasks.external.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.import_results import import_files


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
