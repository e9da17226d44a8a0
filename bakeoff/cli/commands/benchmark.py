"""The commands that read a table to fit learners on."""

from pathlib import Path
from typing import Any

from bakeoff.cli.output import show, show_json, show_report
from bakeoff.tasks.config.checks import as_flag, checked
from bakeoff.tasks.config.config import table_name
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.config.request import execution_and_request, request_for_table, take_execution


def compare(options: dict[str, Any]) -> int:
    from bakeoff.flows.launch import launch

    source, as_json = options.pop("source"), options.pop("json", False)
    execution, others = take_execution(
        {"learners": ["linear", "forest"], "progress": True} | options, as_flag
    )
    return show_report(
        launch(request_for_table(source, table_name(source), others, as_flag), execution), as_json
    )


def run(options: dict[str, Any]) -> int:
    from bakeoff.flows.launch import launch

    source, as_json = options.pop("source"), options.pop("json", False)
    execution, request = execution_and_request(Path(source), options | {"progress": True}, as_flag)
    return show_report(launch(request, execution), as_json)


def inspect(options: dict[str, Any]) -> int:
    from bakeoff.tasks.load.inspection import inspect_table
    from bakeoff.tasks.report.inspection import render_inspection
    from bakeoff.tasks.report.render.terminal import line

    source, as_json = options.pop("source"), options.pop("json", False)
    found = inspect_table(checked(DatasetSpec, options | {"path": source}, as_flag))
    if as_json:
        show_json(found.model_dump(mode="json"))
    else:
        show(render_inspection(found))
    for warning in found.warnings:
        show(line(warning, "warning: ", "yellow"), aside=True)
    return 0
