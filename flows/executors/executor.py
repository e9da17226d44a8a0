"""The seam between a run and the machines that make its fits."""

from collections.abc import Hashable, Mapping, Sequence
from typing import IO, Protocol

from bakeoff.tasks.fit.values import FitRequest, FitResult


class SlotLostError(Exception):
    """The slot's machine went away. The learner is not to blame, and the fit should be made elsewhere."""

    def __init__(self, was_fitting: bool) -> None:
        self.was_fitting = was_fitting


class Executor(Protocol):
    def load(self, run_data: IO[bytes], versions: Mapping[str, str]) -> None:
        """Take the run's packed cargo, and check that fits can be made with these library versions."""

    def slots(self) -> Sequence[Hashable]:
        """The places where a fit can run now, one at a time in each. Asked again and again."""

    def fit(self, slot: Hashable, order: FitRequest) -> FitResult:
        """Make one fit, and wait for it."""

    def close(self) -> None:
        """Stop the fits under way, and free all that was taken."""
