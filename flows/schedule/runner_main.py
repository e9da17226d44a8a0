"""The process that starts a deployment's runs when they are due, each in a process of its own."""

import asyncio
import sys
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner


class _Registered(RunnerDeployment):
    """A runner applies each deployment that it is given, which would reset its tags and automations."""

    async def aapply(self, *_: Any, **__: Any) -> UUID:
        async with get_client() as client:
            return (await client.read_deployment_by_name(self.full_name)).id


async def serve(full_name: str) -> None:
    flow_name, name = full_name.split("/")
    # A run that is fetched early would hold the deployment's one slot while it waits. With no limit here,
    # one that falls due during another is cancelled by the server, and not queued up.
    runner = Runner(name="bakeoff", query_seconds=2, prefetch_seconds=0, limit=None, pause_on_shutdown=False)
    await runner.aadd_deployment(_Registered(name=name, flow_name=flow_name))
    await runner.start()


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1]))
