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
from bakeoff.tasks.fit.values import Order, Outcome

PATIENCE_SECONDS = 30
"""A station closes itself after this long with no word from its driver, which may have been killed."""
SECONDS_BEFORE_BLAME = 1


class _Station:
    def __init__(self) -> None:
        self.cargo = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self.heard = time.monotonic()
        self.workers: dict[int, Worker] = {}
        self.is_closed = threading.Event()


_STATIONS: dict[str, _Station] = {}


def open_station(run: str, libraries: Iterable[str]) -> dict[str, str]:
    """Returns the versions that this machine has of these libraries."""
    close_station(run)
    station = _STATIONS[run] = _Station()
    threading.Thread(target=_watch, args=(run, station), daemon=True).start()
    return installed_versions(libraries)


def receive(run: str, part: bytes) -> None:
    _STATIONS[run].cargo.write(part)
    keep_open(run)


def keep_open(run: str) -> None:
    if station := _STATIONS.get(run):
        station.heard = time.monotonic()


def fit(run: str, thread: int, order: Order) -> Outcome | None:
    """None where the station is gone."""
    station = _STATIONS.get(run)
    if station is None:
        return None
    worker = station.workers.setdefault(thread, Worker())
    if station.is_closed.is_set():
        return None
    with contextlib.suppress(InterruptedError):
        outcome = worker.fit(order, station.cargo)
        if outcome.status == "crash":
            # When a machine is taken down, the fit's process may die a moment before the Dask worker.
            time.sleep(SECONDS_BEFORE_BLAME)
        return outcome
    return None


def close_station(run: str) -> None:
    if station := _STATIONS.pop(run, None):
        station.is_closed.set()
        for worker in list(station.workers.values()):
            worker.close()
        station.cargo.close()


def _watch(run: str, station: _Station) -> None:
    while not station.is_closed.wait(1):
        if time.monotonic() - station.heard > PATIENCE_SECONDS:
            close_station(run)
