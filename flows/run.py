"""A run under way: its plan, its executor and the fits that have begun."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from bakeoff.flows.dispatch import Dispatch
from bakeoff.flows.executors.executor import Executor
from bakeoff.flows.executors.local import LocalExecutor
from bakeoff.flows.executors.shared_memory import pack
from bakeoff.flows.executors.worker import Worker
from bakeoff.flows.progress import Progress
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.fit.values import Learner, Recipe
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import Report
from bakeoff.tasks.plan.ledger import Ledger
from bakeoff.tasks.plan.plan import InMemory, Plan, plan_fits
from bakeoff.tasks.plan.provenance import provenance, resolved_config
from bakeoff.tasks.publish import earlier_evidence, now
from bakeoff.tasks.report.formats import warm_up
from bakeoff.tasks.store.parquet import Origin
from bakeoff.tasks.store.record import Record
from bakeoff.tasks.store.runs import run_id


@dataclass(eq=False)
class Run:
    id: str
    started: datetime
    plan: Plan
    execution: Execution
    earlier: Evidence | None
    ledger: Ledger
    executor: Executor
    dispatch: Dispatch
    record: Record | None = None
    report: Report | None = None
    published: Report | None = None
    """The report once it is stored, with its files."""

    def gather(self) -> Record:
        """Once all fits have ended."""
        self.executor.close()
        plan = self.plan
        return Record(
            name=plan.config.name,
            evidence=self.ledger.evidence(plan.datasets),
            analysis=plan.config.analysis,
            provenance=provenance(plan, self.started),
            earlier=self.earlier,
            effort=self.ledger.effort(),
            config=resolved_config(plan, plan.request.folder.absolute()),
            origins={name: Origin(c.dataset.source_rows, c.trained) for name, c in plan.datasets.items()},
            output=self.ledger.output(),
        )


@contextlib.contextmanager
def begin(request: Request, execution: Execution, given: InMemory, first: Worker) -> Iterator[Run]:
    """Check the input and start the fits. Leaving the block stops all that was started."""
    started, config = now(), request.config
    earlier = earlier_evidence(execution.store, config.name, config, request.folder)

    def describe(recipe: Recipe) -> Learner:
        warm_up()  # The worker is still importing scikit-learn, so the page's imports cost nothing now.
        return first.describe(recipe)

    plan = plan_fits(request, given, describe)
    run = run_id(started)
    with (
        contextlib.closing(_executor(execution, first)) as executor,
        contextlib.closing(Ledger(plan, run, execution.store, execution.fresh)) as ledger,
        pack(plan.run_data()) as run_data,
        Progress(plan.fits, execution.progress) as progress,
    ):
        executor.load(run_data, plan.versions)
        dispatch = Dispatch(plan, ledger, executor, progress)
        try:
            dispatch.start()
            yield Run(run, started, plan, execution, earlier, ledger, executor, dispatch)
        finally:
            dispatch.stop(InterruptedError("the run was stopped"))
            executor.close()


def _executor(execution: Execution, first: Worker) -> Executor:
    if execution.cluster is None:
        return LocalExecutor(first, execution.workers)
    first.close()
    try:
        from bakeoff.flows.executors.dask_cluster import ClusterExecutor
    except ModuleNotFoundError:
        raise InputError("A cluster needs Dask. Install bakeoff with its extra: bakeoff[cluster].") from None
    return ClusterExecutor(execution.cluster, execution.workers, execution.cluster_wait)
