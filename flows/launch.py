"""Run a benchmark from outside Prefect. Bad input is refused before Prefect is even imported."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from bakeoff.flows.executors.worker import Worker
from bakeoff.flows.server.session import ServerLostError, prefect_session
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.model.errors import InputError

if TYPE_CHECKING:
    from bakeoff.flows.run import Run
    from bakeoff.tasks.model.report import Report
    from bakeoff.tasks.plan.plan import InMemory


def launch(request: Request, execution: Execution, given: Callable[[], "InMemory"] | None = None) -> "Report":
    with contextlib.closing(Worker()) as first:
        # The worker imports scikit-learn while this process imports the rest, and loads the data.
        first.start()
        from bakeoff.flows.run import begin
        from bakeoff.tasks.plan.plan import InMemory

        with begin(request, execution, (given or InMemory)(), first) as run:
            return _as_flow(run)


def _as_flow(run: "Run") -> "Report":
    try:
        with prefect_session():
            from bakeoff.flows.benchmark import benchmark
            from bakeoff.flows.steps import RUN

            token = RUN.set(run)
            try:
                state = benchmark(return_state=True)
            finally:
                RUN.reset(token)
            if run.published is None:
                state.result()
    except ServerLostError as loss:
        if run.published is None:
            raise InputError(f"{loss} Finished fits are kept: run the same command again.") from None
        warning = f"{loss} The run is stored whole, but Prefect's record of it is not."
        return run.published.model_copy(update={"warnings": (*run.published.warnings, warning)})
    assert run.published is not None
    return run.published


def check_inputs(request: Request, execution: Execution) -> None:
    """Refuse what a run would refuse, and fit nothing."""
    with contextlib.closing(Worker()) as worker:
        worker.start()
        from bakeoff.tasks.plan.plan import InMemory, plan_fits
        from bakeoff.tasks.publish import earlier_evidence

        earlier_evidence(execution.store, request.config.name, request.config, request.folder)
        plan_fits(request, InMemory(), worker.describe)
