"""The jobs that wait or run: which one starts next, and with how many cores."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bakeoff.flows.executors.executor import Room
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.plan.jobs import Job
from bakeoff.tasks.plan.plan import Plan

MIN_ROWS_TO_LEND = 1000
"""On fewer rows, more threads make a fit no quicker."""
WORTH_WAITING = 0.25
"""A fit waits for another's cores if they should be free within this share of its own time."""


@dataclass(frozen=True)
class Start:
    job: Job
    lent: int
    """The idle cores that it gets beyond its own."""
    time: float


class Backlog:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._waiting: dict[tuple[str, int], list[Job]] = {}
        """By data set and split, in the order in which the splits should start."""
        self._ahead: dict[str, list[Job]] = {}
        """By data set: jobs that may never be needed."""
        self._seconds: dict[tuple[str, str], float] = {}
        """By data set and learner: how long its last fit would have taken with no lent core."""
        self.running: dict[Job, Start] = {}

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def add(self, dataset: str, jobs: Iterable[Job], ahead: Iterable[Job]) -> None:
        for job in jobs:
            self._waiting.setdefault((job.dataset, job.split), []).append(job)
        self._ahead[dataset] = list(ahead)

    def drop(self, dataset: str, learner: str) -> list[Job]:
        """Take out a learner's waiting jobs, and return them."""
        dropped = [job for job in self._all_waiting() if (job.dataset, job.learner) == (dataset, learner)]
        for job in dropped:
            self._remove(job)
        self._ahead[dataset] = [job for job in self._ahead[dataset] if job.learner != learner]
        return dropped

    def start(self, room: Room, is_allowed: Callable[[int], bool]) -> Start | None:
        """The next job, which then counts as running. None if none can start now."""
        if len(self.running) >= room.fits:
            return None
        job = self._next_needed(room) if self._waiting else self._next_ahead(room)
        if job is None:
            return None
        busy, cores = sum(map(self._cores, self.running.values())), self._learner(job).cores
        if busy and room.cores is not None and busy + cores > room.cores:
            return None
        if (lent := self._lent(job, room, busy)) is None or not is_allowed(len(self.running)):
            return None
        self._remove(job)
        self.running[job] = Start(job, lent, time.monotonic())
        return self.running[job]

    def end(self, job: Job) -> None:
        start = self.running.pop(job)
        self._seconds[job.dataset, job.learner] = (time.monotonic() - start.time) * (1 + start.lent)

    def _next_needed(self, room: Room) -> Job | None:
        """Each worker keeps to one split while it can, so that a split is preprocessed once.

        Within a split the slowest learner goes first, so that a round does not end on one long fit. Near the
        end, fits that can borrow cores go last, as they can fill the cores that the others leave. Otherwise a
        fit goes first if the round would wait for it. A free GPU is filled first, and a fit that waits for
        one holds up no other.
        """
        waiting = self._waiting
        if room.gpus is not None:
            on_gpus = (job for job in self._all_waiting() if self._learner(job).gpu)
            if self._has_free_gpu(room) and (job := next(on_gpus, None)):
                return job
            others = (
                (split, [j for j in jobs if not self._learner(j).gpu]) for split, jobs in waiting.items()
            )
            waiting = {split: jobs for split, jobs in others if jobs}
        is_near_end = len(waiting) <= 2 * room.cores_to_lend
        last = [job for jobs in waiting.values() for job in jobs] if is_near_end else []
        if any(self._borrows(job, room) for job in last):
            return min(last, key=lambda job: self._borrows(job, room))
        known = {job: self._seconds.get((job.dataset, job.learner), 0.0) for job in last}
        if known and max(known.values()) * room.slots > sum(known.values()):
            return max(known, key=known.__getitem__)
        if not waiting:
            return None
        busy = {(job.dataset, job.split) for job in self.running}
        split = next((split for split in waiting if split not in busy), next(iter(waiting)))
        return max(waiting[split], key=lambda job: self._seconds.get((job.dataset, job.learner), math.inf))

    def _next_ahead(self, room: Room) -> Job | None:
        """A fit that can borrow cores does not start ahead: on one core it would hold up its round."""
        jobs = (
            job for of_dataset in self._ahead.values() for job in of_dataset if not self._borrows(job, room)
        )
        jobs = (job for job in jobs if self._has_free_gpu(room) or not self._learner(job).gpu)
        return next(jobs, None) if len(self.running) < room.slots else None

    def _has_free_gpu(self, room: Room) -> bool:
        return room.gpus is None or sum(self._learner(job).gpu for job in self.running) < room.gpus

    def _lent(self, job: Job, room: Room, busy: int) -> int | None:
        """The waiting jobs share the idle cores equally. None if the job should wait for its share."""
        if not self._borrows(job, room) or len(self._waiting) >= room.cores_to_lend:
            return 0
        patience = WORTH_WAITING * self._seconds.get((job.dataset, job.learner), 0.0)
        soon = sum(self._cores(start) for start in self.running.values() if abs(self._left(start)) < patience)
        idle = room.cores_to_lend - busy
        share = max((idle + soon) // len(self._all_waiting()), 1)
        return None if share > max(idle, 1) else share - 1

    def _left(self, start: Start) -> float:
        """The seconds that a running fit should still take. Negative if it is late."""
        seconds = self._seconds.get((start.job.dataset, start.job.learner), math.inf)
        return start.time + seconds / (1 + start.lent) - time.monotonic()

    def _borrows(self, job: Job, room: Room) -> bool:
        rows = len(self._plan.datasets[job.dataset].dataset.rows)
        return room.cores_to_lend > 1 and rows >= MIN_ROWS_TO_LEND and self._learner(job).borrows_cores

    def _cores(self, start: Start) -> int:
        return self._learner(start.job).cores + start.lent

    def _learner(self, job: Job) -> Learner:
        return self._plan.datasets[job.dataset].learners[job.learner]

    def _all_waiting(self) -> list[Job]:
        return [job for jobs in self._waiting.values() for job in jobs]

    def _remove(self, job: Job) -> None:
        jobs = self._waiting.get((job.dataset, job.split), [])
        (jobs if job in jobs else self._ahead[job.dataset]).remove(job)
        if not jobs:
            self._waiting.pop((job.dataset, job.split), None)
