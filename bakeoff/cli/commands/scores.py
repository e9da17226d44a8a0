"""The command that analyses scores from other tools."""

from typing import Any

from bakeoff.cli.output import show_report
from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.external.scores import ScoresOptions, read_scores
from bakeoff.tasks.import_results import import_file


def scores(options: dict[str, Any]) -> int:
    source, as_json = options.pop("source"), options.pop("json", False)
    return show_report(import_file("scores", source, ScoresOptions, read_scores, options, as_flag), as_json)
