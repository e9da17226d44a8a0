"""Fits in worker processes on this machine."""

from collections.abc import Hashable, Mapping, Sequence
from typing import IO, TYPE_CHECKING

from bakeoff.flows.executors.worker import Worker

if TYPE_CHECKING:
    from bakeoff.tasks.fit.values import Order, Outcome


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class LocalExecutor:
    def __init__(self, first: Worker, workers: int) -> None:
        self._workers = [first, *(Worker() for _ in range(workers - 1))]

    def load(self, cargo: IO[bytes], versions: Mapping[str, str]) -> None:
        self._cargo = cargo

    def slots(self) -> Sequence[Hashable]:
        return self._workers

    def fit(self, slot: Hashable, order: "Order") -> "Outcome":
        assert isinstance(slot, Worker)
        return slot.fit(order, self._cargo)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
