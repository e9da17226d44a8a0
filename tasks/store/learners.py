"""A run's ``learners.json``: what ``refit`` needs to tell whether a learner is the one that was evaluated."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bakeoff.tasks.fit.values import Reads
from bakeoff.tasks.store.files import FORMAT

LEARNERS = "learners.json"


class EvaluatedLearner(BaseModel, frozen=True):
    dataset: str
    learner: str
    identities: tuple[str, ...]
    inputs: tuple[Reads, ...]
    groups_and_times: str
    """A hash of these, since the data set's fingerprint leaves them out."""


class EvaluatedLearners(BaseModel, frozen=True):
    format: int = FORMAT
    learners: tuple[EvaluatedLearner, ...]


def write_learners(folder: Path, learners: Sequence[EvaluatedLearner], mode: int) -> None:
    """The file names what the learners read, so it has the permissions of the fits."""
    if learners:
        (folder / LEARNERS).touch(mode)
        text = EvaluatedLearners(learners=tuple(learners)).model_dump_json(indent=2)
        (folder / LEARNERS).write_text(text + "\n", encoding="utf-8")
