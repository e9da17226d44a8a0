"""What the flow needs of a place to run fits."""

from dataclasses import dataclass
from typing import Protocol

from bakeoff.tasks.fit.messages import FitRequest, FitResult


class WorkerLostError(Exception):
    """A machine went away during the fit. The learner is not to blame, so the task is retried."""


@dataclass(frozen=True)
class Room:
    fits: int
    """How many it should be given at a time. A cluster gets more than it can run."""
    slots: int
    """How many of those run at once."""
    cores: int | None = None
    """The most threads of all fits together. None where the executor sees to that."""
    cores_to_lend: int = 0
    """Idle cores are lent to fits until so many are busy."""
    gpus: int | None = None
    """None where the executor shares them out."""


class Executor(Protocol):
    def room(self) -> Room:
        """The flow asks again and again."""

    def fit(self, request: FitRequest) -> FitResult:
        """Run one fit, and wait for it. Raises InterruptedError once the executor is closed."""
