"""What each command does. Each imports only what it needs, so that the quick ones stay quick."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bakeoff.cli.output import save, show, show_json, show_report
from bakeoff.tasks.config.checks import as_flag, checked
from bakeoff.tasks.config.config import DEFAULT_STORE, table_name
from bakeoff.tasks.config.options import DatasetSpec
from bakeoff.tasks.config.request import execution_and_request, request_for_table, take_execution
from bakeoff.tasks.model.errors import InputError

Options = dict[str, Any]

_FORMATS_BY_SUFFIX = {".md": "md", ".tex": "latex", ".csv": "csv", ".html": "html", ".json": "json"}


def compare(options: Options) -> int:
    from bakeoff.flows.launch import launch

    source, as_json = options.pop("source"), options.pop("json", False)
    execution, others = take_execution(
        {"learners": ["linear", "forest"], "progress": True} | options, as_flag
    )
    return show_report(
        launch(request_for_table(source, table_name(source), others, as_flag), execution), as_json
    )


def run(options: Options) -> int:
    from bakeoff.flows.launch import launch

    source, as_json = options.pop("source"), options.pop("json", False)
    execution, request = execution_and_request(Path(source), options | {"progress": True}, as_flag)
    return show_report(launch(request, execution), as_json)


def scores(options: Options) -> int:
    from bakeoff.tasks.external.scores import ScoresOptions, read_scores

    return _import("scores", ScoresOptions, read_scores, options)


def predictions(options: Options) -> int:
    from bakeoff.tasks.external.predictions import PredictionsOptions, read_predictions

    return _import("predictions", PredictionsOptions, read_predictions, options)


def _import(command: str, reading: Any, read: Any, options: Options) -> int:
    from bakeoff.tasks.import_results import import_file

    source, as_json = options.pop("source"), options.pop("json", False)
    return show_report(import_file(command, source, reading, read, options, as_flag), as_json)


def inspect(options: Options) -> int:
    from bakeoff.tasks.load.inspection import inspect_table
    from bakeoff.tasks.report.inspection import render_inspection
    from bakeoff.tasks.report.terminal import line

    source, as_json = options.pop("source"), options.pop("json", False)
    found = inspect_table(checked(DatasetSpec, options | {"path": source}, as_flag))
    if as_json:
        show_json(found.model_dump(mode="json"))
    else:
        show(render_inspection(found))
    for warning in found.warnings:
        show(line(warning, "warning: ", "yellow"), aside=True)
    return 0


def report(options: Options) -> int:
    from bakeoff.tasks.publish import analyze_again, exit_code
    from bakeoff.tasks.report.formats import render

    folder, as_json = Path(options.pop("source")), options.pop("json", False)
    form, output = options.pop("format", None), options.pop("output", None)
    if as_json and output is None and form and form.lower() != "json":
        raise InputError(f"--json and --format {form} would both print. Leave one out, or add --output.")
    if output is not None and form is None:
        form = (
            "json"
            if as_json and not Path(output).suffix
            else _FORMATS_BY_SUFFIX.get(Path(output).suffix.lower())
        )
        if form is None:
            raise InputError(f"The name {output} does not show the format to write. Add --format.")
    again = analyze_again(folder, options, as_flag)
    if form is None:
        return show_report(again, as_json)
    if output is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(render(again, form).encode())
    else:
        save(render(again, form), Path(output))
        show(f"Wrote {output}", aside=True)
        if as_json:
            show_json(again.model_dump(mode="json"))
    return exit_code(again)


def accept(options: Options) -> int:
    from bakeoff.tasks.report.terminal import line
    from bakeoff.tasks.store.baseline import accept as accept_run

    accepted = accept_run(Path(options["source"]).expanduser())
    if accepted.fits.failed:
        warning = "Fits failed in this run, so the gate cannot check those learners against it."
        show(line(warning, "warning: ", "yellow"), aside=True)
    if options.get("json"):
        show_json({"name": accepted.name, "run": accepted.run})
    else:
        show(line(f"Run {accepted.run} is now the baseline of {accepted.name}, for --baseline-run previous."))
    return 0


def history(options: Options) -> int:
    from bakeoff.tasks.report.changes import history as history_of
    from bakeoff.tasks.report.history import history_html, render_history
    from bakeoff.tasks.report.terminal import line
    from bakeoff.tasks.store.record import read_report
    from bakeoff.tasks.store.runs import runs_of

    runs, reports = runs_of(_store(options), options["source"]), []
    for folder in runs:
        try:
            reports.append(read_report(folder))
        except InputError as error:
            if len(runs) == 1:
                raise
            show(line(f"A run is left out: {error}", "warning: ", "yellow"), aside=True)
    past = history_of(reports[-1].name if reports else options["source"], reports)
    page = Path(options.get("output", runs[0].parent / "history.html"))
    if options.get("json"):
        show_json(past.model_dump(mode="json") | {"files": {"html": str(page.absolute())}})
    else:
        show(render_history(past))
    save(history_html(past), page)
    show(line(str(page), "\nPage: ", "dim"), aside=bool(options.get("json")))
    return 0


def clean(options: Options) -> int:
    from rich.filesize import decimal

    from bakeoff.tasks.store.cleaning import clear_fits
    from bakeoff.tasks.store.runs import clear_drafts

    store = _store(options)
    fits, size = clear_fits(store)
    size += clear_drafts(store)
    if options.get("json"):
        show_json({"fits": fits, "bytes": size})
    else:
        show(f"Deleted {fits:,} stored fits ({decimal(size)}) from {store}. Its runs are kept.")
    return 0


def _store(options: Options) -> Path:
    return Path(options.get("store", DEFAULT_STORE)).expanduser()


def schedule(options: Options) -> int:
    from bakeoff.cli.automation import schedule

    return schedule(options)


def deploy(options: Options) -> int:
    from bakeoff.cli.automation import deploy

    return deploy(options)


COMMANDS: dict[str, Callable[[Options], int]] = {
    command.__name__: command
    for command in (
        compare,
        run,
        scores,
        predictions,
        inspect,
        report,
        accept,
        history,
        schedule,
        deploy,
        clean,
    )
}
