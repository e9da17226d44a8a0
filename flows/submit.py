"""Submit fits as Prefect tasks, each when there is room for it.

``Task.map`` would start all at once. They would then count as running while they wait for a worker.
"""

import contextlib
import queue
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.futures import PrefectFuture

from bakeoff.flows.backlog import Backlog, Start
from bakeoff.flows.executors import executor_for
from bakeoff.flows.executors.executor import Executor
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.flows.progress import Progress, round_summary
from bakeoff.flows.server.limits import ServerLimits
from bakeoff.flows.server.states import log, opaque
from bakeoff.flows.server.watch import FIT_TAG, ServerWatch
from bakeoff.flows.step import Step
from bakeoff.tasks.plan.curve import DIVISORS
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Fit, Job
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import stops_early
from bakeoff.tasks.plan.rounds import FIRST_SPLITS, GIVE_UP_REASON, Round, given_up

MAX_RUNNING_FITS = 2048
POLL_SECONDS = 0.25


@contextlib.contextmanager
def workers_for(
    plan: Plan, pool: WorkerPool, cache: FitCache, watch: ServerWatch, step: Step[..., Any]
) -> Iterator["Submitter"]:
    """``step`` is the task that makes a fit. Leaving the block stops the fits that were not needed."""
    stopping = (stops_early(planned, plan.config) for planned in plan.datasets.values())
    for_curve = (
        sum(2 * len(DIVISORS) * len(each.splits) for each in plan.datasets.values()) * plan.config.curve
    )
    progress = Progress(
        plan.fits + for_curve, plan.execution.progress, plan.config.budget is not None or any(stopping)
    )
    with executor_for(plan, pool) as executor:
        submitter = Submitter(plan, executor, progress, step, cache, watch)
        progress.start()
        try:
            yield submitter
        finally:
            progress.stop()
    submitter.wait()


class Submitter:
    """Each data set goes through its rounds by itself, and they share the workers."""

    def __init__(
        self,
        plan: Plan,
        executor: Executor,
        progress: Progress,
        step: Step[..., Any],
        cache: FitCache,
        watch: ServerWatch,
    ) -> None:
        self._executor, self._progress, self._backlog = executor, progress, Backlog(plan)
        self._task, self._arguments = step.task, [opaque(value) for value in (plan, cache, executor)]
        self._limited_task = step.task.with_options(tags=[FIT_TAG])
        """A task with a tag cannot start while the server is away, so only a limit calls for one."""
        self._limits, self._watch = ServerLimits(watch, self._say), watch
        self._ended: queue.SimpleQueue[tuple[Start, PrefectFuture[Any]]] = queue.SimpleQueue()
        self._ready = deque(sorted(plan.datasets, key=lambda name: -plan.datasets[name].dataset.cells))
        self._owed: dict[str, set[Job]] = {}
        """By data set: the jobs of its round that have not ended."""
        self._early: dict[Job, Fit] = {}
        """Fits that were started ahead, and that no round has asked for yet."""
        self.fits: dict[str, list[Fit]] = {name: [] for name in plan.datasets}

    def ready_datasets(self) -> Iterator[str]:
        """Run the fits. Yield a data set whenever its round has ended and a worker is free for the next."""
        while self._ready or any(self._owed.values()):
            self._watch.check()
            self._limits.free_lost_slots()
            room = self._executor.room()
            room = replace(room, fits=min(room.fits, MAX_RUNNING_FITS))
            has_room = len(self._backlog.running) < room.fits or not any(self._owed.values())
            if self._ready and has_room and not self._backlog.has_waiting:
                yield self._ready.popleft()
            elif start := self._backlog.start(room, self._limits.allow_another):
                self._submit(start, room.fits)
            else:
                with contextlib.suppress(queue.Empty):
                    self._collect(*self._ended.get(timeout=POLL_SECONDS), room.fits)

    def submit(self, coming: Round) -> None:
        if coming.states:
            self._say(round_summary(coming.done, coming.dataset, coming.states))
        self._owed[coming.dataset] = set(coming.jobs)
        started = self._early.keys() | self._backlog.running.keys()
        jobs, ahead = ([job for job in some if job not in started] for some in (coming.jobs, coming.ahead))
        self._backlog.add(coming.dataset, jobs, ahead)
        for job in filter(self._early.__contains__, coming.jobs):
            self._count(self._early.pop(job))

    def wait(self) -> None:
        """Until the tasks that were started ahead have ended, so that none outlasts the run's files."""
        for _ in self._backlog.running:
            self._ended.get()

    def _submit(self, start: Start, workers: int) -> None:
        task = self._limited_task if self._watch.has_limit else self._task
        future = task.submit(opaque(start.job), start.lent, start.time, workers, *self._arguments)
        future.add_done_callback(lambda done: self._ended.put((start, done)))

    def _collect(self, start: Start, future: PrefectFuture[Any], workers: int) -> None:
        try:
            fit = _fit_of(future)
        except ConcurrencySlotAcquisitionError:
            self._watch.has_limit = False
            self._submit(start, workers)
            return
        self._backlog.end(fit.job)
        if fit.job in self._owed[fit.job.dataset]:
            self._count(fit)
        else:
            self._early[fit.job] = fit

    def _count(self, fit: Fit) -> None:
        """A learner that is given up on the way gets no more fits."""
        job, fits, owed = fit.job, self.fits[fit.job.dataset], self._owed[fit.job.dataset]
        fits.append(fit)
        owed.remove(job)
        self._progress.advance(was_fitted=not fit.reused)
        if fit.failure and job.split < FIRST_SPLITS and (job.dataset, job.learner) in given_up(fits):
            log().error("%s on %s is %s.", job.learner, job.dataset, GIVE_UP_REASON)
            owed.difference_update(self._backlog.drop(job.dataset, job.learner))
        if not owed:
            self._ready.append(job.dataset)

    def _say(self, text: str) -> None:
        log().info("%s", text)
        self._progress.say(text)


def _fit_of(future: PrefectFuture[Any]) -> Fit:
    """A fit that failed is a result too. Any other failure ends the run."""
    result = future.result(raise_on_failure=False)
    if isinstance(result, BaseException):
        raise result
    assert isinstance(result, Fit)
    return result
