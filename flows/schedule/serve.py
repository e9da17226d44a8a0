"""Keep a benchmark running on its timetable, with a server of its own where none is configured."""

import contextlib
import hashlib
import os
import platform
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

import httpx
from filelock import FileLock, Timeout
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.settings import get_current_settings
from prefect.states import Crashed

from bakeoff.flows.process.supervised import SupervisedProcess
from bakeoff.flows.schedule.claim import Claim, claimed
from bakeoff.flows.schedule.deployment import ENVIRONMENT, DeploymentSpec, existing, register
from bakeoff.flows.server.process import Server
from bakeoff.flows.server.session import configured_server, reporting_to
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.privacy.redact import redact_text
from bakeoff.tasks.store.files import folder_name, writing_to
from bakeoff.tasks.store.runs import create_store

POLL_SECONDS = 2


@dataclass(frozen=True)
class Serving:
    ui: str
    password_file: Path | None
    log: Path
    ended: Iterator[FlowRun]
    """Each run as it ends, for ever."""


@contextlib.contextmanager
def serving(spec: DeploymentSpec, store: Path, port: int) -> Iterator[Serving]:
    folder = store.absolute() / "schedules" / folder_name(spec.name)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_alone_in(folder, spec.name))
        server = None if configured_server() else _own_server(folder, port)
        if server is not None:
            stack.callback(server.stop)
        stack.enter_context(reporting_to(server))
        claim = stack.enter_context(claimed(spec.name, _owner(folder)))
        _clear_leftovers(spec)
        deployment = register(spec).id
        stack.callback(_wind_up, spec, deployment, claim)
        log = stack.enter_context((folder / "runner.log").open("wb"))
        settings = get_current_settings().to_environment_variables(exclude_unset=True)
        environment = (
            {**os.environ} | settings | ENVIRONMENT | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING"}
        )
        runner = SupervisedProcess("bakeoff.flows.schedule.runner_main", [spec.full_name], environment, log)
        stack.callback(runner.stop)
        yield Serving(
            ui=server.address if server else redact_text(str(get_current_settings().ui_url)),
            password_file=folder / "password" if server else None,
            log=folder / "runner.log",
            ended=_ended(deployment, claim, runner, server, folder),
        )


@contextlib.contextmanager
def _alone_in(folder: Path, name: str) -> Iterator[None]:
    create_store(folder.parents[1])
    with writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f'"{name}" is already on a schedule with this store. Stop that one first.') from None
    with lock:
        yield


def _owner(folder: Path) -> str:
    """The same for each start from this folder, so that a restart after a kill need not wait."""
    file = folder / "id"
    if not file.exists():
        with writing_to(file):
            file.write_text(secrets.token_hex(16))
    return hashlib.sha256(f"{platform.node()} {folder.resolve()} {file.read_text()}".encode()).hexdigest()


def _own_server(folder: Path, port: int) -> Server:
    file = folder / "password"
    with writing_to(file), open(file, "a+", opener=lambda path, flags: os.open(path, flags, 0o600)) as kept:
        file.chmod(0o600)
        kept.seek(0)
        if not (auth := kept.read().strip()):
            kept.write(auth := f"bakeoff:{secrets.token_urlsafe(24)}")
    try:
        return Server("lasting", auth, folder, port)
    except OSError as error:
        raise InputError(
            f"--port: cannot listen on {port}: {os.strerror(error.errno or 0)}. Choose another."
        ) from None


def _clear_leftovers(spec: DeploymentSpec) -> None:
    """Missed runs would come in a burst, and a run that was killed would hold the one slot."""
    if (deployment := existing(spec)) is None:
        return
    if deployment.work_pool_name:
        raise InputError(
            f'"{spec.name}" is deployed on the work pool {deployment.work_pool_name}. Give it its times '
            "with `bakeoff deploy --cron`, or give this schedule another --name."
        )
    with get_client(sync_client=True) as client:
        # A run that a person has planned for later stays.
        late = {"expected_start_time": {"before_": datetime.now(UTC)}}
        for which in (late, {"tags": {"all_": ["auto-scheduled"]}}):
            scheduled = _runs(deployment.id, ["SCHEDULED"], **which)
            while missed := client.read_flow_runs(flow_run_filter=scheduled):
                for run in missed:
                    client.delete_flow_run(run.id)
        for run in client.read_flow_runs(
            flow_run_filter=_runs(deployment.id, ["PENDING", "RUNNING", "CANCELLING"])
        ):
            client.set_flow_run_state(run.id, Crashed(message="The schedule was stopped."), force=True)
        if limit := deployment.global_concurrency_limit:
            client.request(
                "PATCH",
                "/v2/concurrency_limits/{id_or_name}",
                path_params={"id_or_name": limit.id},
                json={"active_slots": 0},
            )


def _wind_up(spec: DeploymentSpec, deployment: UUID, claim: Claim) -> None:
    with contextlib.suppress(httpx.HTTPError, RuntimeError), get_client(sync_client=True) as client:
        if claim.renew():
            client.pause_deployment(deployment)
            _clear_leftovers(spec)


def _runs(deployment: UUID, states: list[str], **more: object) -> FlowRunFilter:
    wanted = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": states}}}
    return FlowRunFilter.model_validate(wanted | more)


def _ended(
    deployment: UUID, claim: Claim, runner: SupervisedProcess, server: Server | None, folder: Path
) -> Iterator[FlowRun]:
    since = datetime.now(UTC)
    while True:
        time.sleep(POLL_SECONDS)
        if server is not None and not server.is_running:
            raise server.failure("has stopped")
        if not runner.is_running:
            raise InputError(f"Prefect's runner has stopped. See {folder / 'runner.log'}, and start again.")
        over = _runs(deployment, ["COMPLETED", "FAILED", "CRASHED"], end_time={"after_": since})
        # A server that is away for a while does not end the schedule.
        with contextlib.suppress(httpx.HTTPError, RuntimeError), get_client(sync_client=True) as client:
            if not claim.renew():
                raise InputError(
                    f'Another process took over the schedule "{claim.name}" while this one could not reach '
                    "the Prefect server. This one has stopped."
                )
            for run in reversed(client.read_flow_runs(flow_run_filter=over, sort=FlowRunSort.END_TIME_DESC)):
                if run.end_time is not None and run.end_time > since:
                    since = run.end_time
                    yield run
