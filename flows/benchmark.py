"""The benchmark as a Prefect flow."""

import contextlib
from pathlib import Path
from typing import Any

from prefect import State, flow
from prefect.exceptions import TerminationSignal
from prefect.futures import wait
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from bakeoff.flows import steps
from bakeoff.flows.executors.worker import Worker
from bakeoff.flows.process.signals import unmasked
from bakeoff.flows.run import Run, begin
from bakeoff.tasks.config.request import execution_and_request
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.plan.plan import InMemory
from bakeoff.tasks.publish import exit_code

MAX_TASK_THREADS = 64

_FLOW: dict[str, Any] = {"name": "bakeoff", "persist_result": False, "retries": 0}


def _run_name() -> str:
    run = steps.RUN.get()
    return f"{run.plan.config.name} · {run.id}"


@flow(flow_run_name=_run_name, task_runner=ThreadPoolTaskRunner(MAX_TASK_THREADS), **_FLOW)
def benchmark() -> State[None]:
    """Compare learners: a run from the command line or from Python, whose input was checked beforehand."""
    return _conduct(steps.RUN.get())


@flow(task_runner=ThreadPoolTaskRunner(MAX_TASK_THREADS), **_FLOW)
def deployed(config: str, options: dict[str, Any]) -> State[None]:
    """Compare learners: each run reads the config and the data anew."""
    try:
        execution, request = execution_and_request(Path(config), options)
        with contextlib.closing(Worker()) as first, begin(request, execution, InMemory(), first) as run:
            steps.RUN.set(run)
            return _conduct(run)
    except InputError as error:
        return Failed(message=str(error))


# A signal that lands while Prefect creates a task run comes out of it as "Task run is not set".
@unmasked(KeyboardInterrupt, TerminationSignal)
def _conduct(run: Run) -> State[None]:
    try:
        waiting = []
        for job in run.dispatch.begun():
            # A quick fit ends before its task begins, and a thread would only compete for the interpreter.
            if run.dispatch.has_ended(job):
                steps.fit(*job, return_state=True)
            else:
                waiting.append(steps.fit.submit(*job))
        wait(waiting)
    finally:
        # Prefect waits for its tasks on the way out, and they wait for their fits.
        run.dispatch.stop(InterruptedError("the run was stopped"))
    steps.statistics()
    steps.report()
    report = run.published
    assert report is not None
    if not exit_code(report):
        return Completed(message=f"The report is {report.files['html']}")
    if report.gate is not None and not report.gate.passed:
        return Failed(message=report.gate.reason)
    return Failed(message=f"{report.fits.failed} of {report.fits.total} fits failed.")
