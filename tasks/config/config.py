"""A benchmark's config, as a checked and frozen value."""

import os
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import Field, PlainValidator, field_validator

from bakeoff.tasks.config.dataset import DatasetSpec, Resampling
from bakeoff.tasks.config.learner import LearnerSpec, Threshold
from bakeoff.tasks.config.metric import Metrics
from bakeoff.tasks.config.options import Analysis, EmptyIfNone, Options, period
from bakeoff.tasks.files.location import Location, Url, location
from bakeoff.tasks.privacy.redact import HIDDEN, redact_text

FORMAT = 1
DEFAULT_STORE = "bakeoff-results"
IN_MEMORY = "(in memory)"
"""The path of a data set that a Python caller holds."""


def _store(value: Any) -> Location:
    if not isinstance(value, str | os.PathLike | Url):
        raise ValueError("give a folder or a URL")
    return location(value)


Store = Annotated[Location, PlainValidator(_store)]


class Config(Analysis):
    format: int = FORMAT
    name: str = Field("benchmark", min_length=1)
    datasets: dict[str, DatasetSpec] = Field(min_length=1)
    learners: dict[str, LearnerSpec] = Field(min_length=1)
    metric: Metrics = ()
    resampling: Annotated[Resampling, EmptyIfNone] = Resampling()
    timeout: float | None = Field(None, gt=0, le=1_000_000)
    stop_early: bool = False
    budget: str | None = None
    threshold: Threshold = None
    """For each learner that has none of its own."""
    curve: bool = False
    rounds: int | None = Field(None, ge=1, le=1000)
    """Under the default scheme: fit just so many rounds, however clear the verdicts."""
    seeds: int | None = Field(None, ge=1, le=1000)
    """With one test set: under how many seeds to fit each learner that has randomness."""

    @field_validator("budget")
    @classmethod
    def _a_period(cls, budget: str | None) -> str | None:
        if budget is not None:
            period(budget)
        return budget

    @field_validator("format")
    @classmethod
    def _readable_format(cls, number: int) -> int:
        if number > FORMAT:
            raise ValueError(f"this bakeoff reads format {FORMAT}, not format {number}. Upgrade bakeoff")
        return number

    @field_validator("datasets", mode="before")
    @classmethod
    def _datasets_in_full(cls, datasets: Any) -> Any:
        if isinstance(datasets, list | tuple) and all(isinstance(path, str | Path) for path in datasets):
            datasets = _numbered([(table_name(str(path)), path) for path in datasets])
        return _in_full(datasets, "path")

    @field_validator("learners", mode="before")
    @classmethod
    def _learners_in_full(cls, learners: Any) -> Any:
        if isinstance(learners, list | tuple) and not any(isinstance(use, dict) for use in learners):
            learners = _numbered([(_learner_name(use), use) for use in learners])
        return _in_full(learners, "use")

    def threshold_of(self, learner: LearnerSpec) -> float | str | None:
        return learner.threshold or self.threshold

    def is_tuned(self, learner: LearnerSpec) -> bool:
        """Whether its fits depend on the metric that decides."""
        return bool(learner.tune) or self.threshold_of(learner) == "tuned"

    @property
    def analysis(self) -> Analysis:
        return Analysis(**{name: getattr(self, name) for name in Analysis.model_fields})


class Execution(Options):
    """Where and how a run happens. None of it changes a score."""

    store: Store = Path(DEFAULT_STORE)
    workers: int | None = Field(None, ge=1, le=1024)
    cluster: Any = None
    """A Dask scheduler's address, ``local``, or a ``distributed.Client``."""
    cluster_wait: float = Field(15, gt=0)
    """The seconds to wait while a cluster has no worker."""
    fresh: bool = False
    progress: bool = False


def table_name(source: str) -> str:
    """A data set's default name.

    >>> table_name("data/churn.csv.gz"), table_name("sklearn:iris")
    ('churn', 'iris')
    """
    path = redact_text(source).partition("?")[0] if "://" in source else source.removeprefix("sklearn:")
    file = PurePosixPath(path.replace(f"{HIDDEN}@", ""))
    if file.suffix.lower() in {".gz", ".bz2", ".xz", ".zip", ".zst"}:
        file = file.with_suffix("")
    return file.stem or "table"


def located(source: str, folder: Path) -> str:
    """A table's path from ``folder``; URLs and bundled data sets are left as they are."""
    return str(folder / Path(source).expanduser()) if is_local_path(source) else source


def is_local_path(source: str) -> bool:
    return "://" not in source and not source.lower().startswith("sklearn:")


def _learner_name(use: Any) -> str:
    return use if isinstance(use, str) else str(getattr(use, "__name__", type(use).__name__))


def _numbered(named: list[tuple[str, Any]]) -> dict[str, Any]:
    """The entries by name. A name that is already taken gets the entry's position added."""
    entries: dict[str, Any] = {}
    for position, (name, entry) in enumerate(named, start=1):
        entries[f"{name} ({position})" if name in entries else name] = entry
    return entries


def _in_full(entries: Any, main_key: str) -> Any:
    """Spell out ``name: value``, which is short for ``name: {main_key: value}``."""
    if not isinstance(entries, dict):
        return entries
    spelled = {}
    for name, entry in entries.items():
        if not isinstance(entry, dict | Options):
            entry = {main_key: name if entry is None else entry}
        if isinstance(entry, dict) and isinstance(entry.get(main_key), Path):
            entry = entry | {main_key: str(entry[main_key])}
        spelled[name] = entry
    return spelled
