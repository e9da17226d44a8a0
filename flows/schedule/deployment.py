"""A benchmark as a Prefect deployment. There is one for each name, and its runs never overlap."""

from pathlib import Path
from typing import Any

from prefect import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate, DeploymentUpdate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy, VersionInfo
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType
from pydantic import BaseModel

from bakeoff.flows.benchmark import deployed
from bakeoff.flows.schedule.claim import check_unclaimed
from bakeoff.flows.schedule.timetable import Timetable
from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.store.files import folder_name

ENVIRONMENT = {"DO_NOT_TRACK": "1", "PYTHONSAFEPATH": "1"}


class DeploymentSpec(BaseModel, frozen=True):
    """A standing order for runs. Its paths are absolute, since the runs start from anywhere."""

    name: str
    config: Path
    options: dict[str, Any]
    timetable: Timetable | None

    @property
    def full_name(self) -> str:
        return f"{deployed.name}/{folder_name(self.name)}"


def existing(spec: DeploymentSpec) -> DeploymentResponse | None:
    with get_client(sync_client=True) as client:
        try:
            return client.read_deployment_by_name(spec.full_name)
        except ObjectNotFound:
            return None


def register(spec: DeploymentSpec, pool: str | None = None) -> DeploymentResponse:
    """Create the deployment, or update its config, options, pool and times. All else that it has stays."""
    if pool is not None:
        _check_pool(pool)
        check_unclaimed(spec.name)
    wanted = _new_deployment(spec, pool)
    if (current := existing(spec)) is None:
        # Prefect would otherwise send the address and the last commit of the git repository that we are in.
        wanted.apply(version_info=VersionInfo(type="prefect:simple", version=wanted.version or ""))
    else:
        # Prefect's own apply() resets each field that it is not given, and deletes the triggers.
        _update(current, wanted)
        if spec.timetable is not None:
            _set_times(current, spec.timetable)
    registered = existing(spec)
    assert registered is not None
    return registered


def _new_deployment(spec: DeploymentSpec, pool: str | None) -> RunnerDeployment:
    return RunnerDeployment.from_flow(
        deployed,
        name=folder_name(spec.name),
        schedules=None if spec.timetable is None else [spec.timetable],
        paused=False,
        concurrency_limit=ConcurrencyLimitConfig(
            limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
        ),
        parameters={"config": str(spec.config), "options": spec.options},
        work_pool_name=pool,
        job_variables={"env": ENVIRONMENT} if pool else None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _update(current: DeploymentResponse, wanted: RunnerDeployment) -> None:
    changes: dict[str, Any] = {"parameters": wanted.parameters, "entrypoint": wanted.entrypoint}
    if current.work_pool_name is None:
        changes["paused"] = False  # `bakeoff schedule` paused it when it stopped.
    if wanted.work_pool_name != current.work_pool_name:
        variables = current.job_variables or {}
        changes["work_pool_name"] = wanted.work_pool_name
        changes["job_variables"] = variables | {"env": ENVIRONMENT | (variables.get("env") or {})}
    with get_client(sync_client=True) as client:
        client.update_deployment(current.id, DeploymentUpdate(**changes))


def _set_times(current: DeploymentResponse, timetable: Timetable) -> None:
    """Change the oldest schedule. Later ones were added in Prefect, and stay as they are."""
    with get_client(sync_client=True) as client:
        if not current.schedules:
            client.create_deployment_schedules(current.id, [DeploymentScheduleCreate(schedule=timetable)])
            return
        oldest = min(current.schedules, key=lambda schedule: schedule.created or 0)
        is_active = oldest.active or current.work_pool_name is None
        client.update_deployment_schedule(current.id, oldest.id, active=is_active, schedule=timetable)


def _check_pool(pool: str) -> None:
    with get_client(sync_client=True) as client:
        names = [known.name for known in client.read_work_pools()]
    if pool not in names:
        raise InputError(
            f'--pool: the server has no work pool "{pool}". {suggest(pool, names) + " " if names else ""}'
            "Create one with `prefect work-pool create NAME --type process`."
        )
