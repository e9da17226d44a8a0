"""The commands that work on stored runs."""

import sys
from pathlib import Path
from typing import Any

from bakeoff.cli.output import save, show, show_json, show_report
from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.config import DEFAULT_STORE
from bakeoff.tasks.files.location import Location, location
from bakeoff.tasks.model.messages import InputError

_FORMATS_BY_SUFFIX = {".md": "md", ".tex": "latex", ".csv": "csv", ".html": "html", ".json": "json"}


def report(options: dict[str, Any]) -> int:
    from bakeoff.tasks.publish import analyze_again, exit_code
    from bakeoff.tasks.report.formats import render

    if "plots" in options:
        return _save_plots(options)
    folder, as_json = options.pop("source"), options.pop("json", False)
    form, output = options.pop("format", None), options.pop("output", None)
    summary = options.pop("summary", False)
    if summary and form is None and output is None:
        raise InputError("--summary needs a format. Add --format latex or --format md.")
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
        sys.stdout.buffer.write(render(again, form, summary).encode())
    else:
        save(render(again, form, summary), location(output))
        show(f"Wrote {output}", aside=True)
        if as_json:
            show_json(again.model_dump(mode="json"))
    return exit_code(again)


def _save_plots(options: dict[str, Any]) -> int:
    from bakeoff.tasks.publish import analyze_again, exit_code
    from bakeoff.tasks.report.render.plot_files import plot_files
    from bakeoff.tasks.store.files import save_in_folder

    if others := [name for name in ("format", "summary", "json") if name in options]:
        raise InputError(f"--plots cannot be used with --{others[0]}. Run the command once for each.")
    if "output" not in options:
        raise InputError("--plots writes one file for each plot. Give their folder with --output.")
    run, form, output = options.pop("source"), options.pop("plots"), location(options.pop("output"))
    again = analyze_again(run, options, as_flag)
    for path in save_in_folder(plot_files(again, form), output):
        show(f"Wrote {path}", aside=True)
    return exit_code(again)


def accept(options: dict[str, Any]) -> int:
    from bakeoff.tasks.gate.baseline import accept as accept_run
    from bakeoff.tasks.report.render.terminal import line

    accepted = accept_run(options["source"])
    if any(estimate.failed for result in accepted.datasets for estimate in result.estimates):
        warning = "Fits failed in this run, so the gate cannot check those learners against it."
        show(line(warning, "warning: ", "yellow"), aside=True)
    if options.get("json"):
        show_json({"name": accepted.name, "run": accepted.run})
    else:
        show(line(f"Run {accepted.run} is now the baseline of {accepted.name}, for --baseline-run previous."))
    return 0


def history(options: dict[str, Any]) -> int:
    from bakeoff.tasks.report.changes import history as history_of
    from bakeoff.tasks.report.history import history_html, render_history
    from bakeoff.tasks.report.render.terminal import line
    from bakeoff.tasks.store.failed_runs import failed_runs
    from bakeoff.tasks.store.record import read_report
    from bakeoff.tasks.store.runs import benchmark_folder, runs_in, runs_of

    benchmark, reports = benchmark_folder(_store(options), options["source"]), []
    failed = failed_runs(benchmark)
    runs = runs_in(benchmark) if failed else runs_of(_store(options), options["source"])
    for folder in runs:
        try:
            reports.append(read_report(folder))
        except InputError as error:
            if len(runs) == 1:
                raise
            show(line(f"A run is left out: {error}", "warning: ", "yellow"), aside=True)
    past = history_of(reports[-1].name if reports else options["source"], reports, failed)
    page = location(options.get("output", benchmark / "history.html"))
    if options.get("json"):
        show_json(past.model_dump(mode="json") | {"files": {"html": str(page.absolute())}})
    else:
        show(render_history(past))
    save(history_html(past), page)
    show(line(str(page), "\nPage: ", "dim"), aside=bool(options.get("json")))
    return 0


def clean(options: dict[str, Any]) -> int:
    from rich.filesize import decimal

    from bakeoff.tasks.store.fits import clear_fits
    from bakeoff.tasks.store.runs import clear_drafts

    store = _store(options)
    fits, size = clear_fits(store)
    size += clear_drafts(store)
    if options.get("json"):
        show_json({"fits": fits, "bytes": size})
    else:
        show(f"Deleted {fits:,} stored fits ({decimal(size)}) from {store}. Its runs are kept.")
    return 0


def _store(options: dict[str, Any]) -> Location:
    return location(options.get("store", DEFAULT_STORE))
