"""Fits in worker processes on this machine."""

import contextlib
import os
from pathlib import Path
from typing import IO

import psutil
from joblib import cpu_count

from bakeoff.flows.executors.executor import Room
from bakeoff.flows.executors.gpus import visible_gpus
from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.plan.plan import Plan

WORKER_BYTES, BYTES_A_CELL = 200_000_000, 24
"""A worker holds its libraries, and about three copies of the table as floats."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    return int(cpu_count())


def usable_memory() -> int:
    """The bytes that are free, within the container's limit."""
    free = int(psutil.virtual_memory().available)
    with contextlib.suppress(OSError, ValueError):  # Without a limit, the file says "max".
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
        return min(free, limit - int(psutil.Process().memory_info().rss))
    return free


class LocalExecutor:
    """By default it runs no more fits at a time than the cores and the memory allow."""

    def __init__(self, plan: Plan, pool: WorkerPool, run_data: IO[bytes]) -> None:
        self._pool, self._run_data, self._workers = pool, run_data, plan.execution.workers
        self._cores, self._memory = usable_cores(), usable_memory()
        cells = max(planned.dataset.cells for planned in plan.datasets.values())
        self._fit_bytes = WORKER_BYTES + BYTES_A_CELL * cells
        """An estimate, until a fit has shown it."""
        self._shared_bytes = os.fstat(run_data.fileno()).st_size
        self._gpus = len(visible_gpus()) if plan.uses_gpus else None

    def room(self) -> Room:
        most = min(self._cores, max(self._memory // self._fit_bytes, 1))
        fits, cores = self._workers or most, max(self._cores, self._workers or 0)
        return Room(fits, fits, cores, min(self._cores, self._workers or self._cores), self._gpus)

    def fit(self, request: FitRequest) -> FitResult:
        result = self._pool.fit(request, self._run_data)
        self._fit_bytes = max(self._fit_bytes, result.peak_bytes - self._shared_bytes)
        return result
