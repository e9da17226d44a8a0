"""The process that starts a deployment's runs when they are due, each in a process of its own."""

import asyncio
import sys
from uuid import UUID

from prefect import get_client
from prefect.runner import Runner


async def serve(deployment: UUID) -> None:
    # A run that is fetched early would hold the deployment's one slot while it waits.
    runner = Runner(name="bakeoff", query_seconds=2, prefetch_seconds=0, limit=None, pause_on_shutdown=False)
    async with get_client() as client:
        known = await client.read_deployment(deployment)
    runner._deployment_registry.register_deployment(deployment, known.name)
    await runner.start()


if __name__ == "__main__":
    asyncio.run(serve(UUID(sys.argv[1])))
