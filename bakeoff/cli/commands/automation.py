"""The commands that hand a config to Prefect for later: ``schedule`` and ``deploy``."""

import contextlib
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from bakeoff.cli.output import show, show_json
from bakeoff.flows.launch import check_inputs
from bakeoff.flows.server.session import configured_server, quiet, reporting_to
from bakeoff.tasks.config.checks import as_flag, checked
from bakeoff.tasks.config.config import DEFAULT_STORE
from bakeoff.tasks.config.metric import with_absolute_metrics
from bakeoff.tasks.config.options import Options
from bakeoff.tasks.config.request import execution_and_request
from bakeoff.tasks.files.location import location
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.privacy.redact import public_text
from bakeoff.tasks.report.render.terminal import line

if TYPE_CHECKING:
    from bakeoff.flows.schedule.deployment import DeploymentSpec

_HOST_AND_PORT = re.compile(r"(?:\w+://)?(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?/?")


class _ScheduleOptions(Options):
    source: Path
    as_json: bool = Field(False, alias="json")
    cron: str | None = None
    every: str | None = None
    timezone: str | None = None
    port: int = Field(0, ge=0, le=65535)
    pool: str | None = None
    worker_config: Path | None = None


def schedule(options: dict[str, Any]) -> int:
    if not options.keys() & {"cron", "every"}:
        raise InputError('Say when to run, as in --cron "0 2 * * *" or --every 30m.')
    with contextlib.ExitStack() as stack:
        chosen, spec = _prepare(options, stack)
        from bakeoff.flows.schedule.serve import serving

        # The schedule's own files, such as Prefect's database, need a disk.
        store = location(spec.options["store"])
        on_disk = store if isinstance(store, Path) else Path(DEFAULT_STORE)
        served = stack.enter_context(serving(spec, on_disk, chosen.port))
        password = served.password_file and str(served.password_file)
        lines = [f"{spec.name} is on a schedule. Stop it with Ctrl-C.", f"Prefect's UI: {served.ui}"]
        lines += [f"Its password is in {password}"] if password else []
        lines += [f"What its runs print, with errors in full, is in {served.log}"]
        _announce(spec, chosen, lines, {"ui": served.ui, "password_file": password})
        for run in served.ended:
            when, message = run.end_time and run.end_time.astimezone(), run.state and run.state.message
            show(line(f"{when:%Y-%m-%d %H:%M:%S} {run.state_name}: {message}"), aside=chosen.as_json)
    return 0


def deploy(options: dict[str, Any]) -> int:
    with contextlib.ExitStack() as stack:
        chosen, spec = _prepare(options, stack)
        if not configured_server():
            raise InputError(
                "A work pool lives on a Prefect server, and none is configured. Set PREFECT_API_URL, or use "
                "`bakeoff schedule`, which needs none."
            )
        from bakeoff import __version__
        from bakeoff.flows.schedule.deployment import register

        stack.enter_context(reporting_to(None))
        deployment = register(spec, chosen.pool)
        is_off = bool(deployment.schedules) and not any(each.active for each in deployment.schedules)
        is_paused = deployment.paused or is_off
        lines = [
            f"{spec.full_name} is deployed on the work pool {chosen.pool}. Its workers need:",
            f"- bakeoff {__version__} and your learners' libraries",
            f"- the config at {spec.config}, with its data and learner files",
            f"- a store at {spec.options['store']} that outlasts the run",
            f"Start one with: prefect worker start --pool {chosen.pool}",
            f"Run it now with: prefect deployment run {spec.full_name}",
        ]
        if is_paused:
            lines.append("It stays paused. Resume it in Prefect's UI.")
            spec = spec.model_copy(update={"timetable": None})
        facts = {"pool": chosen.pool, "config": str(spec.config), "paused": is_paused}
        _announce(spec, chosen, lines, facts)
    return 0


def _prepare(
    options: dict[str, Any], stack: contextlib.ExitStack
) -> tuple[_ScheduleOptions, "DeploymentSpec"]:
    """Check now all that a run will check, since nobody may be watching then."""
    schedule_keys = {field.alias or name for name, field in _ScheduleOptions.model_fields.items()}
    chosen = checked(
        _ScheduleOptions, {key: value for key, value in options.items() if key in schedule_keys}, as_flag
    )
    for_runs = with_absolute_metrics(
        {key: value for key, value in options.items() if key not in schedule_keys}
    )
    _check_no_secrets(for_runs)
    execution, request = execution_and_request(chosen.source, for_runs, as_flag)
    if chosen.worker_config is None:
        check_inputs(request, execution)
    stack.enter_context(quiet())
    from bakeoff.flows.schedule.deployment import DeploymentSpec
    from bakeoff.flows.schedule.timetable import timetable

    for_runs["store"] = str(execution.store.absolute())
    when = timetable(chosen.cron, chosen.every, chosen.timezone)
    config = chosen.worker_config or chosen.source.absolute()
    return chosen, DeploymentSpec(name=request.config.name, config=config, options=for_runs, timetable=when)


def _check_no_secrets(options: dict[str, Any]) -> None:
    """Prefect stores the options as the deployment's parameters, for all its users to read."""
    for name, value in options.items():
        if name == "cluster" and not _HOST_AND_PORT.fullmatch(value):
            raise InputError(
                "--cluster: Prefect would store this address, so it may hold only a host and a port, as in "
                "tls://HOST:8786. Give credentials through Dask's own settings where the runs happen."
            )
        if "://" in str(value) and public_text(str(value)) != str(value):
            raise InputError(
                f"{as_flag((name,))}: Prefect would store this URL, which may hold a secret. "
                "Leave the option out, or set it in the config file."
            )


def _announce(
    spec: "DeploymentSpec", chosen: _ScheduleOptions, lines: list[str], facts: dict[str, Any]
) -> None:
    from bakeoff.flows.schedule.timetable import next_times

    times = next_times(spec.timetable) if spec.timetable else []
    if chosen.as_json:
        show_json({"deployment": spec.full_name, **facts, "next_runs": [time.isoformat() for time in times]})
    else:
        upcoming = ", ".join(f"{time:%Y-%m-%d %H:%M:%S %Z}" for time in times)
        for text in [*lines, *([f"Next runs: {upcoming}"] if times else [])]:
            show(line(text))
    sys.stdout.flush()
