"""What runs on a Dask worker.

Fits stay in processes of their own there too, so that a crash or a timeout costs neither the Dask worker nor
its other fits.
"""

import contextlib
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from typing import IO, Any

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

from bakeoff.flows.executors.pool import WorkerPool
from bakeoff.flows.process.forks import retire_servers
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.learners.libraries import installed_versions
from bakeoff.tasks.model.messages import InputError

SECONDS_TO_NOTICE_A_LOSS = 1
SECONDS_KEPT_IDLE = 5

_RECENT: dict[str, "ClusterRun"] = {}
"""By topic. Dask drops an idle worker's copy of the data at any moment, and its processes would go too."""


class ClusterRun:
    """A run's data, held by Dask. When Dask drops it, as after the driver is killed, its processes end."""

    def __init__(self, packed: NDArray[np.uint8], versions: Mapping[str, str]) -> None:
        self._packed, self._versions = packed, versions
        self._lock = threading.Lock()
        self._busy_cores, self._cores_freed = 0, threading.Condition()
        self.tasks: set[str] = set()
        """The keys of the fits that run on this machine."""
        self.used_at = 0.0
        self._opened: tuple[WorkerPool, IO[bytes]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ClusterRun, (self._packed, self._versions)

    def __sizeof__(self) -> int:
        return self._packed.nbytes

    @contextlib.contextmanager
    def holding(self, cores: int, threads: int) -> Iterator[None]:
        """Dask gives a task one of a worker's ``threads``. A fit that needs more waits for them here."""
        with self._cores_freed:
            self._cores_freed.wait_for(lambda: not self._busy_cores or self._busy_cores + cores <= threads)
            self._busy_cores += cores
        try:
            yield
        finally:
            with self._cores_freed:
                self._busy_cores -= cores
                self._cores_freed.notify_all()

    def opened(self, worker: Any, topic: str) -> tuple[WorkerPool, IO[bytes]]:
        """This machine's processes, and the file that they map the data from."""
        with self._lock:
            if self._opened is None or self._opened[0].is_closed:
                _check_versions(self._versions, worker.address)
                self._opened = pool, file = WorkerPool(), tempfile.TemporaryFile()  # noqa: SIM115
                file.write(self._packed.data)
                file.flush()
                weakref.finalize(self, pool.close)
                weakref.finalize(self, file.close)
                threading.Thread(target=_watch, args=(worker, topic, self.tasks, pool), daemon=True).start()
            return self._opened


def fit(run: ClusterRun, request: FitRequest, cores: int, topic: str) -> FitResult | None:
    """None if the fit was stopped."""
    worker = get_worker()
    key = str(worker.get_current_task())
    # Dask restarts a lost worker's tasks in silence. The driver learns of it from a second start.
    worker.log_event(topic, key)
    run = _RECENT.get(topic, run)
    pool, file = run.opened(worker, topic)
    run.tasks.add(key)
    _RECENT[topic] = run
    try:
        with run.holding(cores, worker.state.nthreads):
            result = pool.fit(request, file)
    except InterruptedError:
        return None
    finally:
        run.used_at = time.monotonic()
        run.tasks.discard(key)
    if result.status == "crash":
        # When a machine is taken down, the fit's process may die a moment before the Dask worker.
        time.sleep(SECONDS_TO_NOTICE_A_LOSS)
    return result


def _watch(worker: Any, topic: str, tasks: set[str], pool: WorkerPool) -> None:
    """Let go of an idle run, and stop a cancelled one. Dask only marks a running task as cancelled."""
    while not pool.is_closed:
        time.sleep(1)
        if any(getattr(worker.state.tasks.get(key), "state", None) == "cancelled" for key in tasks.copy()):
            pool.close()
        if pool.is_closed or _is_idle(_RECENT.get(topic)):
            _RECENT.pop(topic, None)
    retire_servers()


def _is_idle(run: ClusterRun | None) -> bool:
    return run is not None and not run.tasks and time.monotonic() - run.used_at > SECONDS_KEPT_IDLE


def _check_versions(wanted: Mapping[str, str], address: str) -> None:
    def release(name: str, version: str) -> str:
        return version.rpartition(".")[0] if name == "python" else version

    found = installed_versions(wanted)
    if differences := [
        f"{name} {found.get(name, 'missing')} there, {version} here"
        for name, version in wanted.items()
        if release(name, found.get(name, "")) != release(name, version)
    ]:
        raise InputError(
            f"The Dask worker at {address} has other library versions, so scores could differ: "
            f"{'; '.join(differences)}. Install the same versions on both."
        )
