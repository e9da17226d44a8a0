"""A learner as the main process and a worker send it to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bakeoff.tasks.metrics import Needs
from bakeoff.tasks.model.report import Sweep
from bakeoff.tasks.model.rows import Task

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
class ModuleSource:
    """One of the user's own modules, as it was when the run began."""

    path: str
    text: bytes
    is_package: bool = False


@dataclass(frozen=True)
class Learner:
    """How to make a fresh, unfitted estimator, and what the check before the run found out about it."""

    pickled: bytes = field(repr=False)
    """``use`` and ``params``, which a worker unpickles only once the user's modules can be imported."""
    task: Task
    preprocess: bool
    search_path: tuple[str, ...]
    """Where the user's own modules are; a learner's file is relative to the first."""
    held: Mapping[str, HeldModule] = field(default_factory=dict)
    sklearn_config: Mapping[str, Any] = field(default_factory=dict)
    pretrained: bool = False
    cache: bool | None = None
    threads: int | None = None
    gpu: bool = False
    builtin: str | None = None
    timeout: float | None = None
    """The seconds that its import and construction may take."""
    preprocess_pipelines: bool = False
    """Whether ``preprocess`` applies even to a learner that has a Pipeline."""
    columns: tuple[str, ...] = ()
    """The only features that it gets. Empty for all."""
    drop: tuple[str, ...] = ()
    tuning: bytes | None = None
    """The pickled metric and search space, which a worker unpickles at the same point."""
    threshold: float | str | None = None
    """A probability, or "tuned"."""
    inputs: tuple[Reads, ...] = ()
    """For a refit: what the evaluated fits read. It is refused if any of that has changed."""
    place: str = ""
    """Where the user named it, for messages."""
    sweep: Sweep | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)

    # ``describe`` fills in the rest.
    key: str | None = None
    """A hash of its parameters and code; None where they cannot all be hashed."""
    libraries_key: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, ModuleSource] = field(default_factory=dict)
    gives: frozenset[Needs] = frozenset()
    description: str = ""
    packages: frozenset[str] = frozenset()
    """The installed packages that it uses, beyond those whose behaviour bakeoff knows."""
    named_paths: tuple[str, ...] = field(default=(), repr=False)
    reads_unseen: bool = False
    """Whether its code or its packages can read where Python does not see it."""
    has_own_code: bool = False
    """False for an estimator that is made of well-known libraries alone."""
    takes_weights: bool = False
    cores: int = 1
    """How many a fit keeps busy, by ``threads`` or by the learner's own parameters."""
    borrows_cores: bool = False
    """Whether a fit may use idle cores too, as its result does not depend on them."""
    inner_fits: int = 1
    """About how many models one fit trains, counting those of its tuning."""
    randomness: Literal["none", "fixed", "possible"] = "possible"
    """Whether a fit's seed can change its predictions. "fixed" is for seeds that the user gave."""
    identities: tuple[str, ...] = ()
    """Hashes of its code with what the user gave, and with what that builds. One equal hash shows that it is
    the same learner: a stored config spells an estimator in another way, and a function may never build the
    same object twice."""

    @property
    def is_reusable(self) -> bool:
        return self.cache is not False and self.key is not None
