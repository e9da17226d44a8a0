"""The fits that wait for a slot, and which of them a free slot takes."""

import math
from collections import deque
from collections.abc import Hashable

from bakeoff.tasks.plan.ledger import Job


class Backlog:
    """A slot keeps to one split while it can, since a split is preprocessed once for all its learners.

    Within a split the slowest learner goes first, so that a run does not end on one long fit.
    """

    def __init__(self) -> None:
        self._waiting: deque[list[Job]] = deque()
        self._claimed: dict[Hashable, list[Job]] = {}
        self._seconds: dict[tuple[str, str], float] = {}

    def add(self, of_one_split: list[Job]) -> None:
        if of_one_split:
            self._waiting.append(of_one_split)

    def put_back(self, job: Job) -> None:
        self._waiting.appendleft([job])

    def took(self, job: Job, seconds: float) -> None:
        self._seconds[job.dataset, job.learner] = seconds

    def take(self, slot: Hashable) -> Job | None:
        if not self._claimed.get(slot) and self._waiting:
            self._claimed[slot] = self._waiting.popleft()
        batch = self._claimed.get(slot) or max(self._claimed.values(), key=len, default=[])
        if not batch:
            return None
        job = max(batch, key=lambda job: self._seconds.get((job.dataset, job.learner), math.inf))
        batch.remove(job)
        return job
