"""Fits in worker processes on this machine."""

import time
from collections.abc import Hashable, Mapping, Sequence
from typing import IO

from joblib import cpu_count

from bakeoff.flows.executors.worker import Worker
from bakeoff.tasks.fit.values import FitRequest, FitResult

SECONDS_OF_WORK_FOR_ONE = 0.5
"""A worker takes longer to start than a tiny job takes to do, so by default the others wait for more work."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    return int(cpu_count())


class LocalExecutor:
    def __init__(self, first: Worker, workers: int | None) -> None:
        self._workers = [first, *(Worker() for _ in range((workers or usable_cores()) - 1))]
        self._are_all_wanted = workers is not None
        self._seconds_worked = 0.0
        self._busy_since: float | None = None

    def load(self, run_data: IO[bytes], versions: Mapping[str, str]) -> None:
        self._run_data = run_data

    def slots(self) -> Sequence[Hashable]:
        under_way = time.monotonic() - (self._busy_since or time.monotonic())
        self._are_all_wanted |= max(self._seconds_worked, under_way) > SECONDS_OF_WORK_FOR_ONE
        return self._workers if self._are_all_wanted else self._workers[:1]

    def fit(self, slot: Hashable, order: FitRequest) -> FitResult:
        assert isinstance(slot, Worker)
        self._busy_since = time.monotonic()
        outcome = slot.fit(order, self._run_data)
        self._busy_since = None
        self._seconds_worked += (outcome.fit_seconds or 0) + (outcome.predict_seconds or 0)
        return outcome

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
