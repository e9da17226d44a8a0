"""What a run starts from."""

import functools

from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.plan.learners import checked_learners
from bakeoff.tasks.plan.plan import InMemory, Plan, load_datasets, plan_datasets
from bakeoff.tasks.plan.round_sizes import check_budget, with_rounds
from bakeoff.tasks.publish import earlier_evidence, now
from bakeoff.tasks.store.runs import run_id


class Inputs:
    """It reads each table and builds each learner once, so the check before a run costs the flow nothing.

    Prefect sends the attributes of a flow's parameters to its server. With ``__slots__`` it finds none.
    """

    __slots__ = (
        "_earlier",
        "_execution",
        "_in_memory",
        "_learners",
        "_request",
        "_started",
        "datasets",
        "run",
        "workers",
    )

    def __init__(
        self, request: Request, execution: Execution, in_memory: InMemory, workers: WorkerPool
    ) -> None:
        config = request.config
        self._request, self._execution, self._in_memory, self._started = request, execution, in_memory, now()
        self._learners = functools.cache(lambda task: checked_learners(request, task, workers.describe))
        self._earlier = functools.cache(
            lambda: earlier_evidence(
                execution.store, config.name, config, request.folder, is_named=request.is_named
            )
        )
        self.datasets = functools.cache(lambda: load_datasets(request, in_memory))
        self.run, self.workers = run_id(self._started), workers

    def plan(self, datasets: dict[str, Dataset]) -> Plan:
        """Draw the splits, and refuse what a run cannot do."""
        plans = plan_datasets(self._request, self._in_memory, datasets, self._learners)
        plans = {name: with_rounds(planned, self._request.config) for name, planned in plans.items()}
        plan = Plan(
            self._request, plans, self._in_memory, self._execution, self.run, self._started, self._earlier()
        )
        check_budget(plan)
        return plan
