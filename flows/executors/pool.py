"""The worker processes of one machine."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from bakeoff.flows.executors import spare
from bakeoff.flows.executors.gpus import NO_GPU, visible_gpus
from bakeoff.flows.executors.worker import Resources, Worker
from bakeoff.tasks.model.messages import InputError

if TYPE_CHECKING:
    from bakeoff.tasks.fit.messages import FitRequest, FitResult
    from bakeoff.tasks.learners.learner import Learner


_PLAIN = Resources()


class WorkerPool:
    """It has a worker for each fit that runs at one time. Any thread may use it."""

    def __init__(self) -> None:
        # Later workers must not see the variables that are set for Prefect's client.
        self._environment = dict(os.environ)
        self._workers: list[Worker] = []
        self._idle: dict[Worker, tuple[str, int] | None] = {}
        """The idle workers, each with the data set and split that it had last."""
        self._lock = threading.Lock()
        self._conditions = spare.conditions(self._environment)
        self.is_closed = False
        self._leaves_a_spare = False
        self._free_gpus: queue.LifoQueue[str] | None = None

    def start(self, count: int) -> None:
        """Start the processes of so many workers now, since their imports take a second."""
        for worker in (taken := [self._take(None) for _ in range(count)]):
            worker.start()
        self._idle |= dict.fromkeys(taken)

    def leave_a_spare(self) -> None:
        """On closing, keep one idle worker for the next pool of this process."""
        # Importing scikit-learn sets variables, here as in the worker, so the environment is read again.
        self._leaves_a_spare, self._conditions = True, spare.conditions(os.environ)

    def describe(self, learner: "Learner") -> "Learner":
        worker = self._take(None)
        try:
            return worker.describe(learner)
        finally:
            self._idle[worker] = None

    def fit(self, request: "FitRequest", run_data: IO[bytes]) -> "FitResult":
        split = request.dataset, request.split
        with (
            self._gpu() if request.gpu else contextlib.nullcontext(None if request.gpu is None else "") as gpu
        ):
            worker = self._take(split, Resources(request.threads, gpu))
            try:
                return worker.fit(request, run_data)
            finally:
                with self._lock:
                    self._idle[worker] = split

    def close(self) -> None:
        with self._lock:
            was_open, self.is_closed = not self.is_closed, True
            idle = next((worker for worker in self._idle if worker.resources == _PLAIN), None)
        if was_open and self._leaves_a_spare and idle is not None and idle.end_run():
            self._workers.remove(idle)
            spare.keep(idle, self._conditions)
        for worker in self._workers:
            worker.close()

    @contextlib.contextmanager
    def _gpu(self) -> Iterator[str]:
        """Wait for a GPU that no other fit has."""
        with self._lock:
            if self._free_gpus is None:
                if not (found := visible_gpus(self._environment)):
                    raise InputError(NO_GPU)
                self._free_gpus = queue.LifoQueue()
                self._free_gpus.queue.extend(reversed(found))
        gpu = self._free_gpus.get()
        try:
            yield gpu
        finally:
            self._free_gpus.put(gpu)

    def _take(self, split: tuple[str, int] | None, resources: Resources = _PLAIN) -> Worker:
        """The worker that last had this split still has it preprocessed."""
        with self._lock:
            if self.is_closed:
                raise InterruptedError("the run was stopped")
            if not (suitable := [worker for worker in self._idle if worker.resources == resources]):
                # An idle worker would keep its memory on the GPU.
                for other in [w for w in self._idle if resources.gpu and w.resources.gpu == resources.gpu]:
                    del self._idle[other]
                    other.close()
                kept = spare.take(self._conditions) if resources == _PLAIN else None
                self._workers.append(kept or Worker(self._environment, resources))
                return self._workers[-1]
            worker = max(suitable, key=lambda worker: self._idle[worker] == split)
            del self._idle[worker]
            return worker
