"""Choose the gate's baseline from a benchmark's stored runs, and record which run the user accepted."""

import contextlib
import re
from collections.abc import Sequence

from pydantic import BaseModel

from bakeoff.tasks.files.location import Location
from bakeoff.tasks.model.baseline import Baseline, GateReferences, has_passed, standard_after
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.store.files import FORMAT, write_whole, writing_to
from bakeoff.tasks.store.record import folder_of_run, read_evidence, read_json, read_manifest, read_report
from bakeoff.tasks.store.runs import all_runs, runs_in

ACCEPTED = "accepted.json"
_IN_A_DATE = re.compile(
    r"\d+|(?<![a-z])(?:jan|january|feb|february|mar|march|apr|april|may|june?|july?|aug|august|sept?|september"
    r"|oct|october|nov|november|dec|december|(?:mon|tue|tues|wed|wednes|thu|thurs|fri|sat|satur|sun)(?:day)?)"
    r"(?![a-z])",
    re.IGNORECASE,
)


class Acceptance(BaseModel, frozen=True):
    run: str
    after: str
    """The latest run at that time. The acceptance holds for the runs that start after it."""


class Acceptances(BaseModel, frozen=True):
    """``accepted.json``, oldest first."""

    format: int = FORMAT
    accepted: tuple[Acceptance, ...] = ()


def accept(path: str | Location) -> ReportData:
    """Make a stored run the baseline of its benchmark's later runs. Returns its report."""
    folder = folder_of_run(path)
    report, benchmark = read_report(folder), folder.parent
    if benchmark.parent.name != "runs" or folder.name != report.run:
        raise InputError(
            f"{path} is not in a store, so no later run would find it. Move it to "
            f"STORE/runs/NAME/{report.run}, or give it to {option('baseline_run')}."
        )
    refuse_if_cut_short(folder)
    read_evidence(folder)  # A damaged run must not become the baseline.
    latest = Acceptance(run=folder.name, after=runs_in(benchmark)[-1].name)
    content = Acceptances(accepted=(*_acceptances(benchmark), latest)).model_dump_json(indent=2)
    with writing_to(benchmark):
        write_whole(benchmark / ACCEPTED, f"{content}\n".encode())
    return report


def choose_baseline(benchmark: Location, before: str | None = None) -> Baseline | None:
    """The baseline of the next run, or of the stored run ``before``. The first run has none."""
    runs = [run for run in runs_in(benchmark) if before is None or run.name < before]
    acceptances = [each for each in _acceptances(benchmark) if before is None or each.after < before]
    if not runs and not acceptances:
        return None
    try:
        if acceptances:
            start, after = benchmark / acceptances[-1].run, acceptances[-1].after
        else:
            start = _first_baseline(runs)
            after = start.name
        refuse_if_cut_short(start)
        later = (read_report(run) for run in runs if run.name > after and _is_gated(run))
        last_passed, standard = standard_after(read_report(start), later)
        return read_baseline(benchmark / last_passed, standard)
    except InputError as error:
        raise InputError(
            f"The gate cannot use its baseline. {error} To start from another run, use `bakeoff accept`."
        ) from None


def refuse_if_cut_short(run: Location) -> None:
    """A paired check has only the splits that both runs have, so this holds for a baseline too."""
    if read_manifest(run).cut_short:
        raise InputError(
            f"The run {run} was cut short by its budget, so a gate that uses it could pass a worse learner. "
            "Run it again with no budget, which reuses its fits, and use that run."
        )


def namesake(benchmark: Location, name: str, before: str | None = None) -> str | None:
    """The name in the store that differs from this one only in a date or a number, and was used last."""
    runs = all_runs(benchmark.parent)
    latest = {run.parent: run for run in runs if before is None or run.name < before}
    for run in sorted(latest.values(), key=lambda run: run.name, reverse=True):
        with contextlib.suppress(InputError):  # A damaged run of another benchmark must not stop this one.
            other = read_manifest(run).name
            if _IN_A_DATE.split(other) == _IN_A_DATE.split(name):
                return other
    return None


def read_baseline(last_passed: Location, standard: GateReferences) -> Baseline:
    runs = sorted({reference.run for reference in standard.references} - {last_passed.name})
    older = {run: read_evidence(last_passed.parent / run) for run in runs}
    return Baseline(**vars(read_evidence(last_passed)), standard=standard, older=older)


def _acceptances(benchmark: Location) -> tuple[Acceptance, ...]:
    path = benchmark / ACCEPTED
    return read_json(path, Acceptances).accepted if path.is_file() else ()


def _is_gated(run: Location) -> bool:
    options = read_manifest(run).analysis
    return options.baseline_run is not None and options.has_gate


def _first_baseline(runs: Sequence[Location]) -> Location:
    """Where no run was accepted: the last run before the gate was turned on, or else the first run."""
    first_gated = next((at for at, run in enumerate(runs) if _is_gated(run)), len(runs))
    if first_gated > 0:
        return runs[first_gated - 1]
    # The first runs may have been deleted. A run that did not pass cannot take their place.
    for run in filter(_is_gated, runs):
        if read_manifest(run).earlier_run is None or has_passed(read_report(run)):
            return run
    raise InputError(f"No run in {runs[0].parent} has passed.")
