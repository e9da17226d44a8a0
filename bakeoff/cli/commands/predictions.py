"""The command that analyses predictions from other tools."""

from typing import Any

from bakeoff.cli.output import show_report
from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.external.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.import_results import import_file


def predictions(options: dict[str, Any]) -> int:
    source, as_json = options.pop("source"), options.pop("json", False)
    return show_report(
        import_file("predictions", source, PredictionsOptions, read_predictions, options, as_flag), as_json
    )
