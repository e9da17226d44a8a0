"""Keep an executor's slots busy with a run's fits.

It runs ahead of Prefect: fits begin while the server is still starting, and each fit's task waits here.
"""

import functools
import queue
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future

from bakeoff.flows.backlog import Backlog
from bakeoff.flows.executors.executor import Executor, SlotLostError
from bakeoff.flows.progress import Progress
from bakeoff.tasks.fit.values import FitResult
from bakeoff.tasks.plan import probation
from bakeoff.tasks.plan.ledger import Job, Ledger, Result
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.rounds import Round, rounds

POLL_SECONDS = 0.25
MAX_LOSSES = 5
"""A fit that takes this many machines down with it is the learner's doing after all."""


class Dispatch:
    def __init__(self, plan: Plan, ledger: Ledger, executor: Executor, progress: Progress) -> None:
        self._plan, self._ledger, self._executor, self._progress = plan, ledger, executor, progress
        self._lock = threading.RLock()
        self._has_work, self._round_ended = threading.Condition(self._lock), threading.Event()
        self._backlog = Backlog()
        self._probations: dict[tuple[str, str], probation.Probation] = defaultdict(probation.Probation)
        self._open: Counter[str] = Counter()
        self._losses: Counter[Job] = Counter()
        self._futures: dict[Job, Future[Result]] = {}
        self._begun: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._staffed: set[Hashable] = set()
        self._is_over = False
        self._error: BaseException | None = None

    def start(self) -> None:
        self._spawn(self._coordinate)

    def begun(self) -> Iterator[Job]:
        """Each fit as it begins, until all have ended. Raises whatever stopped the run."""
        while self._error is None and (job := self._begun.get()) is not None:
            yield job
        if self._error is not None:
            raise self._error

    def has_ended(self, job: Job) -> bool:
        return self._futures[job].done()

    def result(self, job: Job) -> Result:
        """Wait for a fit that has begun."""
        return self._futures[job].result()

    def stop(self, error: BaseException | None = None) -> None:
        with self._lock:
            if not self._is_over:
                self._is_over, self._error = True, error
                for future in self._futures.values():
                    future.cancel()
                self._has_work.notify_all()
                self._begun.put(None)

    def _spawn(self, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self.stop(error)

        threading.Thread(target=guarded, name="bakeoff-dispatch", daemon=True).start()

    def _coordinate(self) -> None:
        largest_first = sorted(self._plan.datasets.items(), key=lambda item: -item[1].dataset.features.size)
        going = {
            name: rounds(self._plan, name, functools.partial(self._ledger.evidence, [name]))
            for name, _ in largest_first
        }
        while going and not self._is_over:
            self._round_ended.clear()
            self._staff()
            for name in [name for name in going if not self._open[name]]:
                if (following := next(going[name], None)) is None:
                    del going[name]
                else:
                    self._release(name, following)
            self._round_ended.wait(POLL_SECONDS if going else 0)
        self.stop()

    def _staff(self) -> None:
        for slot in set(self._executor.slots()) - self._staffed:
            self._staffed.add(slot)
            self._spawn(functools.partial(self._serve, slot))

    def _release(self, dataset: str, fits: Round) -> None:
        with self._lock:
            self._open[dataset] += sum(map(len, fits))
        for of_one_split in fits:
            if self._is_over:
                return
            stored = {job: self._ledger.stored(job) for job in of_one_split}
            with self._lock:
                self._backlog.add([job for job, result in stored.items() if result is None])
                self._has_work.notify(len(stored))
            for job, result in stored.items():
                if result is not None:
                    self._settle(job, result)

    def _serve(self, slot: Hashable) -> None:
        while (job := self._take(slot)) is not None:
            if self._probations[job.dataset, job.learner].is_given_up:
                self._settle(job, self._ledger.skipped(job, probation.REASON))
                continue
            started = time.monotonic()
            try:
                outcome = self._executor.fit(slot, self._ledger.order(job))
            except SlotLostError as loss:
                self._losses[job] += loss.was_fitting
                if self._losses[job] < MAX_LOSSES:
                    with self._lock:
                        self._backlog.put_back(job)
                        self._has_work.notify_all()
                    break
                outcome = FitResult("crash", error=f"{MAX_LOSSES} workers were lost while making this fit")
            self._backlog.took(job, time.monotonic() - started)
            self._settle(job, self._ledger.keep(job, outcome))
        self._staffed.discard(slot)

    def _take(self, slot: Hashable) -> Job | None:
        with self._lock:
            while not self._is_over:
                if (job := self._backlog.take(slot)) is not None:
                    self._announce(job)
                    return job
                self._has_work.wait()
        return None

    def _announce(self, job: Job) -> None:
        if job not in self._futures:
            self._futures[job] = Future()
            self._begun.put(job)

    def _settle(self, job: Job, result: Result) -> None:
        with self._lock:
            if self._is_over:
                return
            self._announce(job)
            for known, its in self._probations[job.dataset, job.learner].admit(job, result):
                final = its or self._ledger.skipped(known, probation.REASON)
                self._ledger.enter(known, final)
                self._futures[known].set_result(final)
                self._progress.advance(was_fitted=its is not None and not its.reused)
                self._open[known.dataset] -= 1
            if not self._open[job.dataset]:
                self._round_ended.set()
