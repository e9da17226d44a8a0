"""What passes between the driver and a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.evidence import Status
from bakeoff.tasks.load.dataset import Kind
from bakeoff.tasks.metrics import Needs
from bakeoff.tasks.sample import Prediction, Sample, Task


@dataclass(frozen=True)
class Recipe:
    """How to make a fresh, unfitted learner."""

    pickled: bytes
    """``use`` and ``params``, which a worker opens only once the user's modules can be imported."""
    task: Task
    preprocess: bool
    search_path: tuple[str, ...]
    """Where the user's own modules are; a learner's file is relative to the first."""


@dataclass(frozen=True)
class Source:
    """One of the user's own modules, as it was when the run began."""

    path: str
    text: bytes
    is_package: bool = False


@dataclass(frozen=True)
class Learner:
    """A recipe that was built once and found sound, and what that showed."""

    recipe: Recipe
    key: str | None
    """A hash of its parameters and code; null where they cannot all be hashed."""
    libraries_key: str
    versions: Mapping[str, str]
    sources: Mapping[str, Source]
    gives: frozenset[Needs]
    description: str


@dataclass(frozen=True, eq=False)
class Data:
    """What a fit needs of a data set."""

    features: Any
    kinds: tuple[Kind, ...]
    given: Any
    sample: Sample


@dataclass(frozen=True, eq=False)
class Cargo:
    """All that a worker needs for a whole run. It is sent once."""

    data: Mapping[str, Data]
    learners: Mapping[tuple[str, str], Learner]
    """By data set and name."""


@dataclass(frozen=True, eq=False)
class Order:
    """One fit to make."""

    dataset: str
    learner: str
    split: int
    train: IntArray
    test: IntArray
    probe: IntArray
    """The training rows to predict too, as positions in ``train``."""
    seed: int
    needs: frozenset[Needs]
    timeout: float | None


@dataclass(frozen=True, eq=False)
class Outcome:
    status: Status
    prediction: Prediction | None = None
    """For the test rows, and then the probed training rows."""
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    output: str = field(default="", repr=False)
    """The end of what the learner printed."""
    timing: str | None = None
    """The conditions that it was timed under."""
    reusable: bool = True
    """False where the fit ran code that the learner's key does not cover."""
