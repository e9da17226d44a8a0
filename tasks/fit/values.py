"""The values that the main process and a worker send each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.dataset import Kind
from bakeoff.tasks.model.evidence import Status
from bakeoff.tasks.model.metrics import Needs
from bakeoff.tasks.model.sample import Prediction, Sample, Task

Address = tuple[tuple[bool, Any], ...]
"""The steps from a module to one of its values. Each is (True, a key) or (False, an attribute)."""
Read = tuple[str, str]
"""A kind (``file``, ``time``, ``link``, ``folder``, ``cwd``, ``variable`` or ``variables``) and a name."""


@dataclass(frozen=True)
class HeldValue:
    digest: bytes
    pickled: bytes = field(repr=False)


@dataclass(frozen=True)
class HeldModule:
    """One of the user's modules, as the Python caller holds it."""

    path: str
    values: Mapping[Address, HeldValue]


@dataclass(frozen=True)
class Reads:
    """What a fit read from outside its key. The contents may be secret, so only a salted hash is kept."""

    items: tuple[Read, ...]
    salt: str
    digest: str


@dataclass(frozen=True)
class Recipe:
    """How to make a fresh, unfitted learner."""

    pickled: bytes
    """``use`` and ``params``, which a worker unpickles only once the user's modules can be imported."""
    task: Task
    preprocess: bool
    search_path: tuple[str, ...]
    """Where the user's own modules are; a learner's file is relative to the first."""
    held: Mapping[str, HeldModule] = field(default_factory=dict)
    sklearn_config: Mapping[str, Any] = field(default_factory=dict)
    pretrained: bool = False
    cache: bool | None = None
    timeout: float | None = None
    """The seconds that its import and construction may take."""
    preprocess_pipelines: bool = False
    """Whether ``preprocess`` applies even to a learner that has a Pipeline."""
    columns: tuple[str, ...] = ()
    """The only features that it gets. Empty for all."""
    drop: tuple[str, ...] = ()
    tuning: bytes | None = None
    """The pickled metric and search space, which a worker unpickles at the same point."""
    inputs: tuple[Reads, ...] = ()
    """For a refit: what the evaluated fits read. It is refused if any of that has changed."""


@dataclass(frozen=True)
class Source:
    """One of the user's own modules, as it was when the run began."""

    path: str
    text: bytes
    is_package: bool = False


@dataclass(frozen=True)
class Learner:
    """A recipe that passed the check before the run, and what the check found."""

    recipe: Recipe
    key: str | None
    """A hash of its parameters and code; None where they cannot all be hashed."""
    libraries_key: str
    versions: Mapping[str, str]
    sources: Mapping[str, Source]
    gives: frozenset[Needs]
    description: str
    packages: frozenset[str] = frozenset()
    """The installed packages that it uses, beyond those whose behaviour bakeoff knows."""
    named_paths: tuple[str, ...] = field(default=(), repr=False)
    reads_unseen: bool = False
    """Whether its code or its packages can read where Python does not see it."""
    has_own_code: bool = False
    """False for an estimator that is made of well-known libraries alone."""
    takes_weights: bool = False
    identities: tuple[str, ...] = ()
    """Hashes of its code with what the user gave, and with what that builds. One equal hash shows that it is
    the same learner: a stored config spells an estimator in another way, and a function may never build the
    same object twice."""


@dataclass(frozen=True, eq=False)
class Data:
    """What a fit needs of a data set."""

    features: Any
    kinds: tuple[Kind, ...]
    given: Any
    sample: Sample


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
    reused: bool = False
    """Whether this is the stored fit that came with the request."""
    chosen: str | None = None
    """The parameters that tuning chose, as JSON that a report may show."""
