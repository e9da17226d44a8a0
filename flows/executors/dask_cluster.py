"""Fits on the workers of a Dask cluster, which need no disk in common and no route to Prefect."""

import asyncio
import contextlib
import os
import secrets
import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import CancelledError, wait
from dataclasses import dataclass, field
from typing import IO, Any

from distributed import KilledWorker

from bakeoff.flows.executors import dask_worker
from bakeoff.flows.executors.connection import connect
from bakeoff.flows.executors.executor import SlotLostError
from bakeoff.tasks.fit.causes import one_line
from bakeoff.tasks.fit.values import FitRequest, FitResult
from bakeoff.tasks.model.errors import InputError

PART_BYTES = 64 * 2**20
POLL_SECONDS = 0.5
SECONDS_BETWEEN_BEATS = 3


@dataclass(eq=False)
class _Machine:
    """A Dask worker, from when it is seen until it is lost."""

    address: str
    threads: int
    is_stocked: bool = False
    is_lost: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)


class ClusterExecutor:
    """A slot is one thread of one Dask worker, so that the fits in flight follow the cluster's size."""

    def __init__(self, cluster: Any, workers: int | None, wait_seconds: float) -> None:
        self._stack = contextlib.ExitStack()
        self._client: Any = self._stack.enter_context(connect(cluster, workers))
        self._most_slots, self._wait_seconds = workers, wait_seconds
        self._run = secrets.token_hex(8)
        self._machines: dict[str, _Machine] = {}
        self._last_staffed = time.monotonic()
        self._is_closed = threading.Event()

    def load(self, run_data: IO[bytes], versions: Mapping[str, str]) -> None:
        self._run_data, self._versions = run_data, versions
        while not self.slots():
            time.sleep(POLL_SECONDS)
        threading.Thread(target=self._beat, daemon=True).start()
        with contextlib.suppress(SlotLostError):
            self._stock(next(iter(self._machines.values())))

    def slots(self) -> Sequence[Hashable]:
        try:
            present: dict[str, int] = self._client.nthreads()
        except Exception:
            raise InputError(
                "The Dask scheduler no longer answers. Start it, and run the same command again: finished "
                "fits are kept."
            ) from None
        for address, machine in self._machines.items():
            machine.is_lost |= address not in present
        known = {address: machine for address, machine in self._machines.items() if not machine.is_lost}
        self._machines = known | {
            at: _Machine(at, threads) for at, threads in present.items() if at not in known
        }
        if present:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > self._wait_seconds:
            raise InputError(
                f"The Dask cluster has had no workers for {self._wait_seconds:g} s. Start some with "
                "`dask worker ADDRESS`, or wait longer with --cluster-wait."
            )
        every = [
            (machine, thread) for machine in self._machines.values() for thread in range(machine.threads)
        ]
        return every[: self._most_slots]

    def fit(self, slot: Hashable, order: FitRequest) -> FitResult:
        assert isinstance(slot, tuple)
        machine, thread = slot
        self._stock(machine)
        future = self._client.submit(
            dask_worker.fit, self._run, thread, order, workers=[machine.address], pure=False, retries=0
        )
        # Not result(timeout): that cancels a transfer under way, which other slots' results may share.
        arrival = asyncio.run_coroutine_threadsafe(
            self._client.gather(future, asynchronous=True), self._client.loop.asyncio_loop
        )
        # A task that is pinned to a worker which has gone would wait for ever.
        while not (arrival.done() or machine.is_lost or self._is_closed.is_set()):
            wait([arrival], POLL_SECONDS)
        outcome: FitResult | None = None
        with contextlib.suppress(KilledWorker, CancelledError, TimeoutError, OSError):
            outcome = arrival.result(0)
        future.release()
        if outcome is None:
            machine.is_lost = True
            raise SlotLostError(was_fitting=True)
        return outcome

    def close(self) -> None:
        if not self._is_closed.is_set():
            self._is_closed.set()
            self._tell_all(dask_worker.close_station)
            self._stack.close()

    def _stock(self, machine: _Machine) -> None:
        """Check a worker's versions and send it the cargo, once."""
        with machine.lock:
            if not (machine.is_stocked or machine.is_lost):
                try:
                    theirs = self._call(machine, dask_worker.open_station, list(self._versions))
                    self._check_versions(machine, theirs)
                    for start in range(0, os.fstat(self._run_data.fileno()).st_size, PART_BYTES):
                        self._call(
                            machine, dask_worker.receive, os.pread(self._run_data.fileno(), PART_BYTES, start)
                        )
                    machine.is_stocked = True
                except InputError:
                    raise
                except Exception as error:
                    self._lose_or_refuse(machine, error)
        if machine.is_lost or self._is_closed.is_set():
            raise SlotLostError(was_fitting=False)

    def _lose_or_refuse(self, machine: _Machine, error: Exception) -> None:
        time.sleep(dask_worker.SECONDS_BEFORE_BLAME)
        if not self._is_closed.is_set() and machine.address in self._client.nthreads():
            raise InputError(
                f"The Dask worker at {machine.address} cannot take the run ({one_line(error, str)}). "
                "Check that it has the same bakeoff as this machine, and room in its temporary folder."
            ) from None
        machine.is_lost = True

    def _check_versions(self, machine: _Machine, theirs: Mapping[str, str]) -> None:
        def release(name: str, version: str) -> str:
            return version.rpartition(".")[0] if name == "python" else version

        if differences := [
            f"{name} {theirs.get(name, 'missing')} there, {ours} here"
            for name, ours in self._versions.items()
            if release(name, theirs.get(name, "")) != release(name, ours)
        ]:
            raise InputError(
                f"The Dask worker at {machine.address} has other library versions, so scores could differ: "
                f"{'; '.join(differences)}. Install the same versions on both."
            )

    def _call(self, machine: _Machine, function: Any, argument: Any) -> Any:
        return self._client.run(function, self._run, argument, workers=[machine.address])[machine.address]

    def _tell_all(self, function: Any) -> None:
        # One that does not hear it closes by itself.
        with contextlib.suppress(Exception):
            self._client.run(function, self._run, on_error="ignore", callback_timeout=SECONDS_BETWEEN_BEATS)

    def _beat(self) -> None:
        while not self._is_closed.wait(SECONDS_BETWEEN_BEATS):
            self._tell_all(dask_worker.keep_open)
