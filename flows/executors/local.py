"""Fits in worker processes on this machine."""

import contextlib
import os
import time
from pathlib import Path
from typing import IO

import psutil
from joblib import cpu_count

from bakeoff.flows.executors.executor import Room
from bakeoff.flows.executors.gpus import visible_gpus
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.plan.plan import Plan

SMALL_JOB_CELLS = 100_000
SMALL_JOB_SECONDS = 0.5
"""A worker takes longer to start than a small job takes to do, so one worker begins it alone."""
WORKER_BYTES, BYTES_A_CELL = 200_000_000, 24
"""A worker holds its libraries, and about three copies of the table as floats."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    return int(cpu_count())


def is_small(plan: Plan) -> bool:
    return bool(sum(each.dataset.cells for each in plan.datasets.values()) < SMALL_JOB_CELLS)


def may_leave_a_worker(plan: Plan) -> bool:
    """Only a worker that used little memory, and ran none of the user's code, serves another run."""
    learners = (learner for planned in plan.datasets.values() for learner in planned.learners.values())
    is_plain = not any(learner.has_own_code or learner.packages for learner in learners)
    return plan.execution.cluster is None and is_small(plan) and is_plain


def usable_memory() -> int:
    """The bytes that are free, within the container's limit."""
    free = int(psutil.virtual_memory().available)
    with contextlib.suppress(OSError, ValueError):  # Without a limit, the file says "max".
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        return min(free, limit - int(psutil.Process().memory_info().rss))
    return free


def _bytes_for_a_fit(plan: Plan) -> int:
    """An estimate, until a fit has shown it."""
    cells = max(planned.dataset.cells for planned in plan.datasets.values())
    return WORKER_BYTES + BYTES_A_CELL * cells


def workers_at_start(plan: Plan) -> int:
    if plan.execution.cluster is not None:
        return 0
    most = 1 if is_small(plan) else min(usable_cores(), max(usable_memory() // _bytes_for_a_fit(plan), 1))
    return min(plan.fits, plan.execution.workers or most)


class LocalExecutor:
    """By default it runs no more fits at a time than the cores and the memory allow."""

    def __init__(self, plan: Plan, pool: WorkerPool, run_data: IO[bytes]) -> None:
        self._pool, self._run_data, self._workers = pool, run_data, plan.execution.workers
        self._cores, self._memory, self._fit_bytes = usable_cores(), usable_memory(), _bytes_for_a_fit(plan)
        self._shared_bytes = os.fstat(run_data.fileno()).st_size
        self._is_small, self._seconds_worked = is_small(plan), 0.0
        self._busy_since: float | None = None
        self._gpus = len(visible_gpus()) if plan.uses_gpus else None

    def room(self) -> Room:
        this_fit = time.monotonic() - (self._busy_since or time.monotonic())
        self._is_small &= max(self._seconds_worked, this_fit) <= SMALL_JOB_SECONDS
        most = 1 if self._is_small else min(self._cores, max(self._memory // self._fit_bytes, 1))
        fits, cores = self._workers or most, max(self._cores, self._workers or 0)
        return Room(fits, fits, cores, min(self._cores, self._workers or self._cores), self._gpus)

    def fit(self, request: FitRequest) -> FitResult:
        self._busy_since = time.monotonic()
        result = self._pool.fit(request, self._run_data)
        self._busy_since = None
        self._seconds_worked += result.worker_seconds
        self._fit_bytes = max(self._fit_bytes, result.peak_bytes - self._shared_bytes)
        return result
