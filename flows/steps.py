"""The Prefect tasks. Each does its step's work, logs a line, and returns what the next one takes."""

import contextlib
import time
from dataclasses import replace
from typing import Any

import httpx
from prefect import State
from prefect.artifacts import create_markdown_artifact
from prefect.states import Cancelled, Completed, Failed

from bakeoff.flows.executors.executor import Executor, WorkerLostError
from bakeoff.flows.inputs import Inputs
from bakeoff.flows.server.states import attempt, exclude_from_duration, log
from bakeoff.flows.server.watch import (
    ServerWatch,
)
from bakeoff.flows.step import step
from bakeoff.tasks import publish
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.model.messages import counted
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.model.samples import Samples
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Fit, Job, scored_fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.record import record_of
from bakeoff.tasks.report.formats import render

MAX_LOST_WORKERS = 5


@step()
def load(inputs: Inputs) -> Inputs:
    for name, dataset in inputs.datasets().items():
        rows, features = dataset.features.shape
        held = (
            dataset.given.description if isinstance(dataset.given, Samples) else counted(features, "feature")
        )
        log().info("%s has %s and %s.", name, counted(rows, "row"), held)
    return inputs


@step()
def split(loaded: Inputs) -> Plan:
    plan = loaded.plan()
    for name, planned in plan.datasets.items():
        log().info("%s has %s by %s.", name, counted(len(planned.splits), "split"), planned.splits.scheme)
    return plan


@step(
    WorkerLostError,
    task_run_name="fit {job.learner} · {job.dataset} · split {job.split}{job.part}",
    retries=MAX_LOST_WORKERS,
    retry_delay_seconds=0,
    retry_condition_fn=lambda _task, _run, state: isinstance(state.data, WorkerLostError),
)
def fit(
    job: Job, lent: int, submitted: float, workers: int, plan: Plan, cache: FitCache, executor: Executor
) -> State[Any]:
    def execute(request: FitRequest) -> FitResult:
        started = time.monotonic()
        try:
            result = executor.fit(replace(request, lent_threads=lent))
        except WorkerLostError:
            log().warning("A worker was lost during this fit.")
            if attempt() < MAX_LOST_WORKERS:
                raise
            return FitResult("crash", error=f"{MAX_LOST_WORKERS} workers were lost during this fit")
        exclude_from_duration(time.monotonic() - started - result.worker_seconds)
        return result

    try:
        done = scored_fit(job, plan, *cache.result(job, execute))
    except InterruptedError:
        return Cancelled(message="The run ended before this fit did.")
    trained = (done.scores[0].fit_seconds or 0.0) + (done.scores[0].predict_seconds or 0.0)
    done = replace(done, seconds=max(time.monotonic() - submitted, trained), workers=workers)
    if done.failure:
        log().error("%s failed on %s, split %d: %s", job.learner, job.dataset, job.split, done.failure)
        return Failed(message=done.failure, data=done)
    return Completed(name="Reused" if done.reused else "Completed", data=done)


@step()
def write_scores(plan: Plan, fits: list[Fit]) -> publish.StoredScores:
    stored = publish.write_scores(record_of(plan, fits), plan.folder)
    log().info("Wrote the scores and predictions of %s as Parquet.", counted(len(fits), "fit"))
    return stored


@step()
def statistics(scores: publish.StoredScores, watch: ServerWatch) -> ReportData:
    result = watch.until_cancelled(lambda: publish.statistics(scores))
    log().info("Compared %s.", counted(sum(len(each.comparisons) for each in result.datasets), "pair"))
    return result


@step()
def report(result: ReportData) -> ReportData:
    written = publish.write_report(result)
    log().info("The report is %s", written.files.get("html", written.files["json"]))
    if "md" in written.files:
        # The run is complete without its summary in Prefect.
        with contextlib.suppress(httpx.HTTPError):
            create_markdown_artifact(render(written, "md"), key="bakeoff-summary", description="The verdict")
    return written
