"""What a run starts from."""

import functools

from bakeoff.flows.executors.gpus import NO_GPU, visible_gpus
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.gate.kept_splits import with_kept_splits
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.plan.learners import built
from bakeoff.tasks.plan.plan import InMemory, Plan, load_datasets, plan_datasets
from bakeoff.tasks.plan.round_sizes import check_rounds, with_rounds
from bakeoff.tasks.publish import earlier_evidence, now
from bakeoff.tasks.store.runs import run_id


class Inputs:
    """It loads the data and makes the plan once, so the check before a run costs the flow nothing.

    Prefect sends the attributes of a flow's parameters to its server. With ``__slots__`` it finds none.
    """

    __slots__ = ("datasets", "plan", "run", "workers")

    def __init__(
        self, request: Request, execution: Execution, in_memory: InMemory, workers: WorkerPool
    ) -> None:
        config, started = request.config, now()
        self.run = run = run_id(started)
        self.workers = workers
        self.datasets = datasets = functools.cache(lambda: load_datasets(request, in_memory))

        @functools.cache
        def plan() -> Plan:
            """Draw the splits, and refuse what a run cannot do."""
            if (
                execution.cluster in (None, "local")
                and any(spec.gpu for spec in config.learners.values())
                and not visible_gpus()
            ):
                raise InputError(NO_GPU)
            learners_for = functools.cache(
                lambda task, metric: built(request, task, metric, workers.describe)
            )
            plans = plan_datasets(request, in_memory, datasets(), learners_for)
            earlier = earlier_evidence(
                execution.store, config.name, config, request.folder, is_named=request.is_named
            )
            plans = {
                name: with_rounds(with_kept_splits(planned, earlier), config)
                for name, planned in plans.items()
            }
            made = Plan(request, plans, in_memory, execution, run, started, earlier)
            check_rounds(made)
            return made

        self.plan = plan
