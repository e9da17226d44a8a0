"""A run's foothold on a Dask worker: its cargo, and the processes that make its fits.

These functions run on the worker. Fits stay in processes of their own there too, so that a crash or a
timeout costs neither the Dask worker nor its other fits.
"""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterable

from bakeoff.flows.executors.worker import Worker
from bakeoff.tasks.fit.libraries import installed_versions
from bakeoff.tasks.fit.values import FitRequest, FitResult

PATIENCE_SECONDS = 30
"""A station closes itself after this long with no word from its driver, which may have been killed."""
SECONDS_BEFORE_BLAME = 1


class _Station:
    def __init__(self) -> None:
        self.run_data = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.heard = time.monotonic()
        self.workers: dict[int, Worker] = {}
        self.is_closed = threading.Event()


_STATIONS: dict[str, _Station] = {}


def open_station(run: str, libraries: Iterable[str]) -> dict[str, str]:
    """Returns the versions that this machine has of these libraries."""
    close_station(run)
    dask_worker = _STATIONS[run] = _Station()
    threading.Thread(target=_watch, args=(run, dask_worker), daemon=True).start()
    return installed_versions(libraries)


def receive(run: str, part: bytes) -> None:
    _STATIONS[run].run_data.write(part)
    keep_open(run)


def keep_open(run: str) -> None:
    if dask_worker := _STATIONS.get(run):
        dask_worker.heard = time.monotonic()


def fit(run: str, thread: int, order: FitRequest) -> FitResult | None:
    """None where the station is gone."""
    dask_worker = _STATIONS.get(run)
    if dask_worker is None:
        return None
    worker = dask_worker.workers.setdefault(thread, Worker())
    if dask_worker.is_closed.is_set():
        return None
    with contextlib.suppress(InterruptedError):
        outcome = worker.fit(order, dask_worker.run_data)
        if outcome.status == "crash":
            # When a machine is taken down, the fit's process may die a moment before the Dask worker.
            time.sleep(SECONDS_BEFORE_BLAME)
        return outcome
    return None


def close_station(run: str) -> None:
    if dask_worker := _STATIONS.pop(run, None):
        dask_worker.is_closed.set()
        for worker in list(dask_worker.workers.values()):
            worker.close()
        dask_worker.run_data.close()


def _watch(run: str, dask_worker: _Station) -> None:
    while not dask_worker.is_closed.wait(1):
        if time.monotonic() - dask_worker.heard > PATIENCE_SECONDS:
            close_station(run)
