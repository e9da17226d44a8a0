"""Fits as tasks on a Dask cluster, whose workers need no shared disk and no route to Prefect.

Dask decides where and when each fit runs, and runs it again if its worker is lost.
"""

import contextlib
import threading
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from distributed import KilledWorker

from bakeoff.flows.executors import dask_worker
from bakeoff.flows.executors.connection import connect
from bakeoff.flows.executors.executor import Room, WorkerLostError
from bakeoff.tasks.fit.messages import FitRequest, FitResult
from bakeoff.tasks.learners.causes import cause_of
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.plan.plan import Plan

POLL_SECONDS = 0.5
MIN_BACKLOG, BACKLOG_A_THREAD = 64, 8
"""An adaptive cluster grows with the fits that wait, so Dask gets more than it can run at once."""
MAX_BACKLOG_ROWS = 20_000_000
"""Each waiting fit holds the row numbers of its split."""

_NO_SCHEDULER = (
    "The Dask scheduler no longer answers. Start it, and run the same command again: finished fits are kept."
)


@contextlib.contextmanager
def dask_executor(plan: Plan, run_data: IO[bytes]) -> Iterator["DaskExecutor"]:
    with (
        connect(plan.execution.cluster, plan.execution.workers) as client,
        contextlib.closing(DaskExecutor(client, plan, run_data)) as executor,
    ):
        yield executor


@dataclass(eq=False)
class _Submitted:
    """A fit that Dask has."""

    future: Any = None
    starts: int = 0
    reported_losses: int = 0
    changed: threading.Event = field(default_factory=threading.Event)


class DaskExecutor:
    def __init__(self, client: Any, plan: Plan, run_data: IO[bytes]) -> None:
        self._client, self._execution, self._topic = client, plan.execution, f"bakeoff-{plan.run}"
        self._max_backlog = MAX_BACKLOG_ROWS // max(
            len(each.dataset.source_rows) for each in plan.datasets.values()
        )
        self._plan, self._needs_a_gpu = plan, plan.uses_gpus
        self._submitted: dict[str, _Submitted] = defaultdict(_Submitted)
        self._threads, self._counted_at, self._had_workers_at = 0, 0.0, time.monotonic()
        self._is_closed = False
        client.subscribe_topic(self._topic, self._count_start)
        run_data.seek(0)
        # As a task, not scattered: Dask can then give it to a new worker after the last one is lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = np.fromfile(run_data, np.uint8)
            self._run = client.submit(
                dask_worker.ClusterRun, packed, plan.versions, key=f"data-{self._topic}"
            )

    def room(self) -> Room:
        if time.monotonic() - self._counted_at > POLL_SECONDS:
            self._count_threads()
        backlog = min(MIN_BACKLOG + BACKLOG_A_THREAD * self._threads, self._max_backlog)
        return Room(self._execution.workers or self._threads + max(backlog, 1), self._threads)

    def fit(self, request: FitRequest) -> FitResult:
        job = request.dataset, request.learner, request.split, len(request.train)
        key = f"fit-{self._topic}-{abs(hash(job)):x}"
        submitted = self._submitted[key]
        if submitted.future is None and not self._is_closed:
            learner = self._plan.datasets[request.dataset].learners[request.learner]
            submitted.future = self._client.submit(
                dask_worker.fit,
                self._run,
                request,
                learner.cores,
                self._topic,
                key=key,
                resources={"GPU": 1} if learner.gpu else None,
            )
            submitted.future.add_done_callback(lambda _: submitted.changed.set())
        while not self._is_closed:
            submitted.changed.clear()
            if submitted.starts > submitted.reported_losses + 1:
                # Dask has started it again. The task's retry comes back here, and waits for that.
                submitted.reported_losses += 1
                raise WorkerLostError
            if submitted.future.done():
                return self._result(self._submitted.pop(key).future)
            submitted.changed.wait(POLL_SECONDS)
        raise InterruptedError("the run was stopped")

    def close(self) -> None:
        self._is_closed = True
        with contextlib.suppress(Exception):  # The scheduler may be gone.
            self._client.unsubscribe_topic(self._topic)
            for submitted in list(self._submitted.values()):
                submitted.changed.set()
                if submitted.future is not None:
                    submitted.future.release()
            self._run.release()

    def _result(self, future: Any) -> FitResult:
        try:
            result: FitResult | None = future.result()
        except KilledWorker:
            return FitResult("crash", error="Dask gave the fit up after it lost several workers to it")
        except InputError:
            raise
        except Exception as error:
            if self._is_closed:
                raise InterruptedError("the run was stopped") from None
            if future.status != "error":
                raise InputError(_NO_SCHEDULER) from None
            raise InputError(
                f"The Dask cluster cannot run the fits ({cause_of(error).full}). Check that its scheduler "
                "and workers have the same bakeoff as this machine, and room in their temporary folders."
            ) from None
        finally:
            future.release()
        if result is None:
            raise WorkerLostError
        return result

    def _count_start(self, event: tuple[float, str]) -> None:
        if submitted := self._submitted.get(event[1]):
            submitted.starts += 1
            submitted.changed.set()

    def _count_threads(self) -> None:
        try:
            self._threads = sum(self._client.nthreads().values())
        except Exception:
            raise InputError(_NO_SCHEDULER) from None
        self._counted_at = time.monotonic()
        if self._threads and self._needs_a_gpu:
            self._check_for_a_gpu()
        if self._threads:
            self._had_workers_at = self._counted_at
        elif self._counted_at - self._had_workers_at > self._execution.cluster_wait:
            raise InputError(
                f"The Dask cluster has had no workers for {self._execution.cluster_wait:g} s. Start some "
                f"with `dask worker ADDRESS`, or wait longer with {option('cluster_wait')}."
            )

    def _check_for_a_gpu(self) -> None:
        """Dask would let a task wait for a resource for ever."""
        workers = self._client.run_on_scheduler(_resources)
        self._needs_a_gpu = not any(resources.get("GPU") for resources in workers)
        if self._needs_a_gpu:
            raise InputError(
                "A learner has `gpu: true`, but no Dask worker has the resource GPU. Start one with "
                '`dask worker ADDRESS --resources "GPU=1"`.'
            )


def _resources(dask_scheduler: Any) -> list[dict[str, float]]:
    return [dict(worker.resources) for worker in dask_scheduler.workers.values()]
