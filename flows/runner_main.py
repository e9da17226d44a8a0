"""The process that starts a deployment's runs when they are due, each in a process of its own."""

import asyncio
import sys

from prefect.runner import Runner

from bakeoff.flows.deployment import Standing, deployment_for


async def serve(standing: Standing) -> None:
    # A run that is fetched early would hold the deployment's one slot while it waits. With no limit here,
    # one that falls due during another is cancelled by the server, and not queued up.
    runner = Runner(name="bakeoff", query_seconds=2, prefetch_seconds=0, limit=None, pause_on_shutdown=False)
    await runner.aadd_deployment(deployment_for(standing))
    await runner.start()


if __name__ == "__main__":
    asyncio.run(serve(Standing.model_validate_json(sys.argv[1])))
