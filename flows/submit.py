"""Submit a round's fits as Prefect tasks, each when there is room for it.

``Task.map`` would start all at once. They would then count as running while they wait for a worker.
"""

import contextlib
import queue
import time
from collections.abc import Iterable, Iterator
from typing import Any

from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.futures import PrefectFuture

from bakeoff.flows.executors import executor_for
from bakeoff.flows.executors.executor import Executor
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.flows.progress import Progress, round_summary
from bakeoff.flows.server.limits import ServerLimits
from bakeoff.flows.server.states import CancelWatch, log, opaque
from bakeoff.flows.step import Step
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Fit, Job
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import stops_early
from bakeoff.tasks.plan.rounds import FIRST_SPLITS, GIVE_UP_REASON, Round, given_up

MAX_RUNNING_FITS = 2048
POLL_SECONDS = 0.25

Waiting = dict[tuple[str, int], list[Job]]
"""By data set and split, in the order in which the splits should start."""


@contextlib.contextmanager
def workers_for(plan: Plan, pool: WorkerPool, cache: FitCache) -> Iterator["Submitter"]:
    stopping = (stops_early(planned, plan.config) for planned in plan.datasets.values())
    progress = Progress(plan.fits, plan.execution.progress, plan.config.budget is not None or any(stopping))
    with executor_for(plan, pool) as executor:
        progress.start()
        try:
            yield Submitter(executor, progress, (plan, cache, executor))
        finally:
            progress.stop()


class Submitter:
    def __init__(self, executor: Executor, progress: Progress, arguments: tuple[object, ...]) -> None:
        """Each task gets its job, the time and the workers at its start, and these ``arguments``."""
        self._executor, self._progress, self._arguments = executor, progress, arguments
        self._limits, self._cancel, self._rounds = ServerLimits(self._say), CancelWatch(), 0
        self._seconds: dict[tuple[str, str], float] = {}
        """By data set and learner: how long its last fit took."""

    def announced(self, coming: Round) -> list[Job]:
        """The round's jobs, after saying where the last round left each pair."""
        for dataset, states in coming.states.items():
            self._say(round_summary(self._rounds, dataset, states))
        self._rounds += 1
        return coming.jobs

    def map(self, step: Step[..., Any], jobs: list[Job]) -> list[Fit]:
        """The finished fits. A learner that is given up on the way gets no more."""
        waiting: Waiting = {}
        for job in jobs:
            waiting.setdefault((job.dataset, job.split), []).append(job)
        running: set[Job] = set()
        ended: queue.SimpleQueue[tuple[Job, PrefectFuture[Any]]] = queue.SimpleQueue()
        fits: list[Fit] = []
        task, arguments = step.task, [opaque(value) for value in self._arguments]

        def submit(job: Job) -> None:
            running.add(job)
            future = task.submit(opaque(job), time.monotonic(), self._executor.capacity(), *arguments)
            future.add_done_callback(lambda done: ended.put((job, done)))

        while waiting or running:
            self._cancel.check()
            self._limits.free_lost_slots()
            room = min(self._executor.capacity(), MAX_RUNNING_FITS)
            while waiting and len(running) < room and self._limits.allow_another(len(running)):
                submit(self._take(waiting, running))
            with contextlib.suppress(queue.Empty):
                job, future = ended.get(timeout=POLL_SECONDS)
                try:
                    fit = _fit_of(future)
                except ConcurrencySlotAcquisitionError:
                    # The server is lost, and without it no task with a tag can start.
                    task = task.with_options(tags=[])
                    submit(job)
                    continue
                fits.append(fit)
                running.remove(job)
                self._seconds[job.dataset, job.learner] = fit.seconds
                self._progress.advance(was_fitted=not fit.reused)
                if fit.failure and job.split < FIRST_SPLITS and (job.dataset, job.learner) in given_up(fits):
                    log().error("%s on %s is %s.", job.learner, job.dataset, GIVE_UP_REASON)
                    waiting = _without(waiting, job)
        return fits

    def _say(self, text: str) -> None:
        log().info("%s", text)
        self._progress.say(text)

    def _take(self, waiting: Waiting, running: Iterable[Job]) -> Job:
        """Each worker keeps to one split while it can, so that a split is preprocessed once.

        Within a split the slowest learner goes first, so that a round does not end on one long fit.
        """
        busy = {(job.dataset, job.split) for job in running}
        split = next((split for split in waiting if split not in busy), next(iter(waiting)))
        job = max(waiting[split], key=lambda job: self._seconds.get((job.dataset, job.learner), float("inf")))
        waiting[split].remove(job)
        if not waiting[split]:
            del waiting[split]
        return job


def _without(waiting: Waiting, hopeless: Job) -> Waiting:
    """The waiting jobs, but for those of this job's learner on its data set."""
    kept = {
        split: [job for job in jobs if (job.dataset, job.learner) != (hopeless.dataset, hopeless.learner)]
        for split, jobs in waiting.items()
    }
    return {split: jobs for split, jobs in kept.items() if jobs}


def _fit_of(future: PrefectFuture[Any]) -> Fit:
    """A fit that failed is a result too. Any other failure ends the run."""
    result = future.result(raise_on_failure=False)
    if isinstance(result, BaseException):
        raise result
    assert isinstance(result, Fit)
    return result
