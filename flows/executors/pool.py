"""The worker processes of one machine."""

import contextlib
import os
import queue
import threading
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from bakeoff.flows.executors.gpus import NO_GPU, visible_gpus
from bakeoff.flows.executors.worker import MAIN, Resources, Worker
from bakeoff.flows.process.forks import fork_server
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
        self.is_closed = False
        self._free_gpus: queue.LifoQueue[str] | None = None

    def prepare(self) -> None:
        """Start the fork server now, since its imports take a second."""
        fork_server(MAIN, _PLAIN.added_to(self._environment))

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
            self.is_closed = True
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
                self._workers.append(Worker(self._environment, resources))
                return self._workers[-1]
            worker = max(suitable, key=lambda worker: self._idle[worker] == split)
            del self._idle[worker]
            return worker
