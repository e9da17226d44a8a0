"""Fits in worker processes on this machine."""

import time
from typing import IO

from joblib import cpu_count

from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.plan.plan import Plan

SMALL_JOB_CELLS = 100_000
SMALL_JOB_SECONDS = 0.5
"""A worker takes longer to start than a small job takes to do, so one worker begins it alone."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    return int(cpu_count())


def is_small(plan: Plan) -> bool:
    return bool(sum(each.dataset.features.size for each in plan.datasets.values()) < SMALL_JOB_CELLS)


def may_leave_a_worker(plan: Plan) -> bool:
    """Only a worker that used little memory, and ran none of the user's code, serves another run."""
    learners = (learner for planned in plan.datasets.values() for learner in planned.learners.values())
    is_plain = not any(learner.has_own_code or learner.packages for learner in learners)
    return plan.execution.cluster is None and is_small(plan) and is_plain


def workers_at_start(plan: Plan) -> int:
    if plan.execution.cluster is not None:
        return 0
    return min(plan.fits, plan.execution.workers or (1 if is_small(plan) else usable_cores()))


class LocalExecutor:
    def __init__(self, plan: Plan, pool: WorkerPool, run_data: IO[bytes]) -> None:
        self._pool, self._run_data = pool, run_data
        self._capacity, self._max_capacity = workers_at_start(plan), plan.execution.workers or usable_cores()
        self._seconds_worked = 0.0
        self._busy_since: float | None = None

    def capacity(self) -> int:
        this_fit = time.monotonic() - (self._busy_since or time.monotonic())
        if max(self._seconds_worked, this_fit) > SMALL_JOB_SECONDS:
            self._capacity = self._max_capacity
        return self._capacity

    def fit(self, request: FitRequest) -> FitResult:
        self._busy_since = time.monotonic()
        result = self._pool.fit(request, self._run_data)
        self._busy_since = None
        self._seconds_worked += result.worker_seconds
        return result
