"""A benchmark as a Prefect deployment. There is one for each name, and its runs never overlap."""

from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.types.entrypoint import EntrypointType
from pydantic import BaseModel

from bakeoff.flows.benchmark import deployed
from bakeoff.flows.timetable import Timetable
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.store.files import folder_name

ENVIRONMENT = {"DO_NOT_TRACK": "1", "PYTHONSAFEPATH": "1"}


class Standing(BaseModel, frozen=True):
    """A standing order for runs. Its paths are absolute, since the runs start from anywhere."""

    name: str
    config: Path
    options: dict[str, Any]
    timetable: Timetable | None

    @property
    def full_name(self) -> str:
        return f"{deployed.name}/{folder_name(self.name)}"


def existing(standing: Standing) -> DeploymentResponse | None:
    with get_client(sync_client=True) as client:
        try:
            return client.read_deployment_by_name(standing.full_name)
        except ObjectNotFound:
            return None


def deployment_for(standing: Standing, pool: str | None = None) -> RunnerDeployment:
    return RunnerDeployment.from_flow(
        deployed,
        name=folder_name(standing.name),
        schedules=[] if standing.timetable is None else [standing.timetable],
        paused=False,
        concurrency_limit=ConcurrencyLimitConfig(
            limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
        ),
        parameters={"config": str(standing.config), "options": standing.options},
        work_pool_name=pool,
        job_variables={"env": ENVIRONMENT} if pool else None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def register(standing: Standing, pool: str | None = None) -> UUID:
    """Create the deployment, or bring it up to date. Without a timetable, the one that it has stays."""
    if pool is not None:
        _check_pool(pool)
    identifier = deployment_for(standing, pool).apply(schedules=[] if standing.timetable is None else None)
    assert isinstance(identifier, UUID)
    return identifier


def _check_pool(pool: str) -> None:
    with get_client(sync_client=True) as client:
        names = [known.name for known in client.read_work_pools()]
    if pool not in names:
        raise InputError(
            f'--pool: the server has no work pool "{pool}". {suggest(pool, names) + " " if names else ""}'
            "Create one with `prefect work-pool create NAME --type process`."
        )
