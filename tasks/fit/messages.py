"""The values that the main process and a worker send each other for a fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.learners.learner import Learner, Reads
from bakeoff.tasks.metrics import Needs
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.evidence import Status
from bakeoff.tasks.model.rows import Prediction, Rows


@dataclass(frozen=True, eq=False)
class Data:
    """What a fit needs of a data set."""

    features: Any
    kinds: tuple[Kind, ...]
    given: Any
    rows: Rows


@dataclass(frozen=True, eq=False)
class RunData:
    """All that a worker needs for a whole run. It is sent once."""

    data: Mapping[str, Data]
    learners: Mapping[tuple[str, str], Learner]
    """By data set and name."""


@dataclass(frozen=True, eq=False)
class FitRequest:
    """One fit to make."""

    dataset: str
    learner: str
    split: int
    train: IntArray
    test: IntArray
    train_sample: IntArray
    """The training rows to predict too, as positions in ``train``."""
    seed: int
    needs: frozenset[Needs]
    timeout: float | None
    threads: int = 1
    """Those that the learner asks for. Its worker is started with so many."""
    gpu: bool | None = None
    """Whether it gets a GPU to itself, or sees none. None in a run where no learner asks for one."""
    lent_threads: int = 0
    """More, on cores that would be idle."""
    stored: "FitResult | None" = None
    """An earlier fit. The worker gives it back in place of a new one if what it read is unchanged."""


@dataclass(frozen=True, eq=False)
class FitResult:
    status: Status
    prediction: Prediction | None = None
    """For the test rows, and then the sampled training rows."""
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    output: str = field(default="", repr=False)
    """The end of what the learner printed."""
    timing: str | None = None
    """Where it was timed. Run times can be compared only where this is equal."""
    reusable: bool = True
    """False where the fit depends on something that neither its key nor ``reads`` covers."""
    reads: Reads | None = None
    inputs: Reads | None = None
    """The part of ``reads`` that must be unchanged for a refit."""
    worker_seconds: float = 0.0
    """How long its worker was busy with it."""
    peak_bytes: int = 0
    """The most memory that its worker has used so far."""
    reused: bool = False
    """Whether this is the stored fit that came with the request."""
    chosen: str | None = None
    """The parameters that tuning chose, as JSON that a report may show."""
    threshold: float | None = None
