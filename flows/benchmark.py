"""The benchmark as a Prefect flow.

load -> split -+-> fit(A, split i) -+-> write_scores -> statistics -> report
               +-> fit(B, split i) -+
          ^                         |
          +-- another round, while a verdict is open
"""

import sys
import traceback
from contextlib import closing
from pathlib import Path
from typing import Any

from prefect import State, flow, runtime
from prefect.task_runners import ThreadPoolTaskRunner

from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.flows.inputs import Inputs
from bakeoff.flows.server.services import outlasting_the_lease
from bakeoff.flows.server.states import final_state
from bakeoff.flows.server.watch import (
    ServerWatch,
)
from bakeoff.flows.steps import fit, load, report, split, statistics, write_scores
from bakeoff.flows.submit import MAX_RUNNING_FITS, workers_for
from bakeoff.tasks.config.config import DEFAULT_STORE
from bakeoff.tasks.config.request import execution_and_request
from bakeoff.tasks.files.location import location
from bakeoff.tasks.learners.causes import cause_of
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.plan import InMemory
from bakeoff.tasks.plan.rounds import next_round
from bakeoff.tasks.publish import now
from bakeoff.tasks.store.failed_runs import record_failure
from bakeoff.tasks.store.runs import drafting


def pipeline(inputs: Inputs) -> ReportData:
    plan = split(load(inputs))
    with closing(FitCache(plan)) as cache, closing(ServerWatch()) as watch:
        with workers_for(plan, inputs.workers, cache, watch, fit) as workers:
            for dataset in workers.ready_datasets():
                workers.submit(next_round(plan, dataset, workers.fits[dataset]))
        fits = [done for of_dataset in workers.fits.values() for done in of_dataset]
        with drafting(plan.folder):
            return report(statistics(write_scores(plan, fits), watch))


_FLOW: dict[str, Any] = {
    "name": "bakeoff",
    "task_runner": ThreadPoolTaskRunner(MAX_RUNNING_FITS),
    "persist_result": False,
    "retries": 0,
}


@flow(flow_run_name="{config[name]} · {inputs.run}", validate_parameters=False, **_FLOW)
def benchmark(config: dict[str, Any], inputs: Inputs) -> State[Any]:
    """Compare learners. ``config`` is for display, with all that could be secret masked."""
    return final_state(lambda: pipeline(inputs))


def _name_of_a_deployed_run() -> str:
    return f"{runtime.deployment.name or 'bakeoff'} · {now():%Y-%m-%d %H:%M:%S}"


@flow(flow_run_name=_name_of_a_deployed_run, **_FLOW)
def deployed(config: str, options: dict[str, Any]) -> State[Any]:
    """Compare learners. Each run reads the config and the data anew."""

    def run() -> ReportData:
        execution, request = execution_and_request(Path(config), options)
        with closing(WorkerPool()) as workers:
            return pipeline(Inputs(request, execution, InMemory(), workers))

    def on_error(error: Exception) -> None:
        if isinstance(error, InputError):
            print(f"error: {error}", file=sys.stderr)
        else:
            traceback.print_exception(error)
        if name := runtime.deployment.name:
            record_failure(location(options.get("store", DEFAULT_STORE)), name, cause_of(error))

    with outlasting_the_lease():
        return final_state(run, on_error)
