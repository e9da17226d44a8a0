"""Where fits run: in worker processes on this machine, or on a Dask cluster."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bakeoff.tasks.model.messages import InputError

if TYPE_CHECKING:
    from bakeoff.flows.executors.executor import Executor
    from bakeoff.flows.executors.pool import WorkerPool
    from bakeoff.tasks.plan.plan import Plan


@contextlib.contextmanager
def executor_for(plan: "Plan", workers: "WorkerPool") -> Iterator["Executor"]:
    """Leaving the block stops the fits that are running, and all worker processes."""
    from bakeoff.flows.executors.local import LocalExecutor
    from bakeoff.flows.executors.shared_memory import pack

    with pack(plan.run_data()) as run_data, contextlib.closing(workers):
        if plan.execution.cluster is None:
            yield LocalExecutor(plan, workers, run_data)
            return
        workers.close()
        try:
            from bakeoff.flows.executors.dask_cluster import dask_executor
        except ModuleNotFoundError:
            raise InputError(
                "A cluster needs Dask. Install bakeoff with its extra: bakeoff[cluster]."
            ) from None
        with dask_executor(plan, run_data) as executor:
            yield executor
