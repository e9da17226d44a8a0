"""Submit a round's fits as Prefect tasks, each when there is room for it.

``Task.map`` would start all at once. They would then count as running while they wait for a worker.
"""

import contextlib
import heapq
import queue
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import Any, Self

from prefect import Task
from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.futures import PrefectFuture

from bakeoff.flows.executors.executor import Executor
from bakeoff.flows.progress import Progress, round_summary
from bakeoff.flows.server.limits import ServerLimits
from bakeoff.flows.server.states import CancelWatch, log, opaque
from bakeoff.tasks.config.options import period
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Fit, Job
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.round_sizes import stops_early
from bakeoff.tasks.plan.rounds import FIRST_SPLITS, GIVE_UP_REASON, Round, given_up
from bakeoff.tasks.publish import now

MAX_RUNNING_FITS = 2048
POLL_SECONDS = 0.25

Waiting = dict[tuple[str, int], list[Job]]
"""By data set and split, in the order in which the splits should start."""


class Submitter:
    def __init__(self, plan: Plan, executor: Executor) -> None:
        self._executor, self._limits, self._cancel = executor, ServerLimits(self._say), CancelWatch()
        stopping = (stops_early(planned, plan.config) for planned in plan.datasets.values())
        may_end_early = plan.config.budget is not None or any(stopping)
        self._progress = Progress(plan.fits, plan.execution.progress, may_end_early)
        self._first_fits: list[Fit] = []
        self._seconds: dict[tuple[str, str], float] = {}
        """By data set and learner: how long its last fit took."""
        self._rounds, self._deadline = 0, None
        if plan.config.budget is not None:
            self._deadline = plan.started + period(plan.config.budget)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def accept(self, coming: Round, fits: list[Fit], cache: FitCache) -> list[Job]:
        """The round's jobs, or none if they would overrun the budget after ``fits``."""
        for dataset, states in coming.states.items():
            self._say(round_summary(self._rounds, dataset, states))
        self._rounds += 1
        if self._deadline is None or _is_first_new_round(fits):
            return coming.jobs
        # A stored fit is made again if a file that it read has changed. The learner's last fit shows that.
        reusing = {(fit.job.dataset, fit.job.learner): fit.reused for fit in fits if not fit.failure}
        new = [
            job for job in coming.jobs if not (reusing.get((job.dataset, job.learner)) and cache.holds(job))
        ]
        seconds = [self._seconds[job.dataset, job.learner] for job in new]
        needed = timedelta(seconds=_time_on_workers(seconds, self._executor.capacity()))
        return coming.jobs if now() + needed <= self._deadline else []

    def map(self, task: Task[..., Any], jobs: list[Job], *arguments: Any) -> list[Fit]:
        """The finished fits. A learner that is given up on the way gets no more."""
        waiting: Waiting = {}
        for job in jobs:
            waiting.setdefault((job.dataset, job.split), []).append(job)
        running: dict[Job, float] = {}  # With the time at which each was submitted.
        ended: queue.SimpleQueue[tuple[Job, PrefectFuture[Any]]] = queue.SimpleQueue()
        fits = []

        def submit(job: Job) -> None:
            running[job] = time.monotonic()
            task.submit(opaque(job), *arguments).add_done_callback(lambda future: ended.put((job, future)))

        while waiting or running:
            self._cancel.check()
            self._limits.free_lost_slots()
            room = min(self._executor.capacity(), MAX_RUNNING_FITS)
            while waiting and len(running) < room and self._limits.allow_another(len(running)):
                submit(self._take(waiting, running))
            with contextlib.suppress(queue.Empty):
                job, future = ended.get(timeout=POLL_SECONDS)
                try:
                    fits.append(_fit_of(future))
                except ConcurrencySlotAcquisitionError:
                    # The server is lost, and without it no task with a tag can start.
                    task = task.with_options(tags=[])
                    submit(job)
                    continue
                self._note(fits[-1], time.monotonic() - running.pop(job), waiting)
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

    def _note(self, fit: Fit, seconds: float, waiting: Waiting) -> None:
        learner = fit.job.dataset, fit.job.learner
        score = fit.scores[0]
        self._seconds[learner] = max(seconds, (score.fit_seconds or 0.0) + (score.predict_seconds or 0.0))
        self._progress.advance(was_fitted=not fit.reused)
        if fit.failure and fit.job.split < FIRST_SPLITS:
            self._first_fits.append(fit)
            if learner in given_up(self._first_fits):
                log().error("%s on %s is %s.", fit.job.learner, fit.job.dataset, GIVE_UP_REASON)
                for split, jobs in list(waiting.items()):
                    waiting[split] = [job for job in jobs if (job.dataset, job.learner) != learner]
                    if not waiting[split]:
                        del waiting[split]


def _is_first_new_round(fits: list[Fit]) -> bool:
    """Whether the run has so far only repeated an earlier one. Failed fits are not stored, so they recur."""
    return not fits or (any(fit.reused for fit in fits) and all(fit.reused or fit.failure for fit in fits))


def _time_on_workers(seconds: list[float], workers: int) -> float:
    """How long these fits take together, if each goes to the first free worker."""
    busy_until = [0.0] * max(1, min(workers, len(seconds)))
    for duration in sorted(seconds, reverse=True):
        heapq.heapreplace(busy_until, busy_until[0] + duration)
    return max(busy_until)


def _fit_of(future: PrefectFuture[Any]) -> Fit:
    """A fit that failed is a result too. Any other failure ends the run."""
    result = future.result(raise_on_failure=False)
    if isinstance(result, BaseException):
        raise result
    assert isinstance(result, Fit)
    return result
