"""What the flow needs of a place to run fits."""

from typing import Protocol

from bakeoff.tasks.fit.messages import FitRequest, FitResult


class WorkerLostError(Exception):
    """A machine went away during the fit. The learner is not to blame, so the task is retried."""


class Executor(Protocol):
    def capacity(self) -> int:
        """How many fits it should have at a time. The flow asks again and again."""

    def fit(self, request: FitRequest) -> FitResult:
        """Run one fit, and wait for it. Raises InterruptedError once the executor is closed."""
