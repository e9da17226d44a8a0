"""The Prefect tasks. Each is a thin wrapper around a plain function."""

from contextvars import ContextVar
from typing import Any

from prefect import State, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from bakeoff.flows.run import Run
from bakeoff.tasks import publish
from bakeoff.tasks.plan.ledger import Job
from bakeoff.tasks.report.formats import render

RUN: ContextVar[Run] = ContextVar("bakeoff_run")
"""Tasks take keys and find their run here, because Prefect would walk through every argument."""

# A profile's defaults must not turn on Prefect's own caching, stored results or retries.
_PLAIN: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False, "retries": 0}


@task(name="fit", task_run_name="fit {learner} · {dataset} · split {split}", **_PLAIN)
def fit(dataset: str, learner: str, split: int) -> State[None] | None:
    result = RUN.get().dispatch.result(Job(dataset, learner, split))
    if result.failure:
        return Failed(message=result.failure)
    return Completed(name="Reused") if result.reused else None


@task(name="statistics", task_run_name="statistics", **_PLAIN)
def statistics() -> None:
    run = RUN.get()
    run.record = run.gather()
    run.report = publish.statistics(run.record)


@task(name="report", task_run_name="report", **_PLAIN)
def report() -> None:
    run = RUN.get()
    assert run.record is not None and run.report is not None
    run.published = publish.publish(run.record, run.report, run.execution.store)
    create_markdown_artifact(render(run.published, "md"), key="bakeoff-summary", description="The verdict")
