"""Run a benchmark from outside Prefect. Bad input is refused before Prefect is even imported."""

import gc
import importlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.flows.server.session import ServerLostError, prefect_session, start_server_early
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.model.messages import InputError

if TYPE_CHECKING:
    from bakeoff.flows.inputs import Inputs
    from bakeoff.tasks.model.report import ReportData
    from bakeoff.tasks.plan.plan import InMemory, Plan

MANY_CELLS = 100_000


def launch(
    request: Request, execution: Execution, in_memory: Callable[[], "InMemory"] | None = None
) -> "ReportData":
    """``in_memory`` is given by Python callers, who may well call again."""
    with closing(WorkerPool()) as workers, _failure_recorded(request, execution):
        # The two servers do their slow imports while this process does its own, and loads the data.
        workers.prepare()
        start_server_early()
        inputs, plan = _checked(request, execution, in_memory, workers)
        report = _run_flow(inputs, plan)
    if in_memory is not None and sum(each.dataset.cells for each in plan.datasets.values()) >= MANY_CELLS:
        # The run's data is in reference cycles, which Python might not collect for several more runs.
        del inputs, plan
        gc.collect()
    return report


@contextmanager
def _failure_recorded(request: Request, execution: Execution) -> Iterator[None]:
    """A run that is compared with an earlier one belongs to a series, whose history should show a gap."""
    try:
        yield
    except Exception as error:
        from bakeoff.tasks.learners.causes import cause_of
        from bakeoff.tasks.store.failed_runs import record_failure
        from bakeoff.tasks.store.runs import benchmark_folder, runs_in

        with suppress(InputError):
            if request.config.baseline_run and runs_in(
                benchmark_folder(execution.store, request.config.name)
            ):
                record_failure(execution.store, request.config.name, cause_of(error))
        raise


def check_inputs(request: Request, execution: Execution) -> None:
    """Refuse what a run would refuse, and fit nothing."""
    with closing(WorkerPool()) as workers:
        workers.prepare()
        _checked(request, execution, None, workers)


def _checked(
    request: Request, execution: Execution, in_memory: Callable[[], "InMemory"] | None, workers: WorkerPool
) -> tuple["Inputs", "Plan"]:
    from bakeoff.flows.inputs import Inputs
    from bakeoff.tasks.plan.plan import InMemory

    inputs = Inputs(request, execution, in_memory() if in_memory else InMemory(), workers)
    return inputs, inputs.plan()


def _run_flow(inputs: "Inputs", plan: "Plan") -> "ReportData":
    from bakeoff.tasks.plan.provenance import resolved_config
    from bakeoff.tasks.store.files import MANIFEST
    from bakeoff.tasks.store.record import read_report

    # The server is still starting, so matplotlib's import takes no time now.
    with suppress(Exception):  # Writing the report tells of the error, which costs only the page.
        importlib.import_module("bakeoff.tasks.report.render.page")
    try:
        with prefect_session():
            from bakeoff.flows.benchmark import benchmark
            from bakeoff.flows.server.services import start_services
            from bakeoff.flows.server.states import once_accepted, report_of

            start_services()
            config = resolved_config(plan, folder=None)
            return report_of(once_accepted(lambda: benchmark(config, inputs, return_state=True)))
    except ServerLostError as loss:
        if not (plan.folder / MANIFEST).is_file():
            raise InputError(f"{loss} Finished fits are kept: run the same command again.") from None
        report = read_report(plan.folder)
        warning = f"{loss} The run is stored whole, but Prefect's record of it is not."
        return report.model_copy(update={"warnings": (*report.warnings, warning)})
