"""Give up on a learner that fails in one way on its first splits."""

from bakeoff.tasks.model.evidence import likeness
from bakeoff.tasks.plan.ledger import Job, Result

FIRST_SPLITS = 5
REASON = f"given up after the first {FIRST_SPLITS} splits failed in the same way"


class Probation:
    """One learner on one data set. The outcome does not hang on the order in which its fits finish."""

    def __init__(self) -> None:
        self._failures: list[str | None] = []
        self._held: list[tuple[Job, Result]] = []

    @property
    def is_given_up(self) -> bool:
        return len(self._failures) == FIRST_SPLITS and not self._has_passed

    @property
    def _has_passed(self) -> bool:
        return None in self._failures or len(set(self._failures)) > 1

    def admit(self, job: Job, result: Result) -> list[tuple[Job, Result | None]]:
        """The fits whose fate is now known, each with its result, or with none where it counts as skipped."""
        known: list[tuple[Job, Result | None]] = []
        if job.split < FIRST_SPLITS:
            self._failures.append(result.failure and likeness(result.failure))
            known.append((job, result))
        else:
            self._held.append((job, result))
        if self._has_passed or self.is_given_up:
            known += [(job, result if self._has_passed else None) for job, result in self._held]
            self._held = []
        return known
