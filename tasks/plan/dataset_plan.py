"""One data set with its splits, metrics and learners, and the fits that they make."""

import functools
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.metrics import Metric, check_metrics, metric_notes
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.fingerprint import Fingerprint
from bakeoff.tasks.model.messages import InputError, as_note
from bakeoff.tasks.split.parts import training_part
from bakeoff.tasks.split.splits import Split, Splits
from bakeoff.tasks.store.files import FORMAT

MAX_SCORED_TRAINING_ROWS = 1000
"""The training error is taken on at most this many training rows."""
MAX_KEPT_ROWS, MIN_KEPT_SPLITS = 30_000_000, 8


@dataclass(frozen=True, eq=False)
class PlannedSplit(Split):
    """A split, with the key and the seed that all learners share."""

    key: str
    seed: int
    train_sample: IntArray
    """The training rows that are scored too, as positions in ``train``."""


@dataclass(frozen=True, eq=False)
class DatasetPlan:
    dataset: Dataset
    splits: Splits
    metrics: tuple[Metric, ...]
    learners: Mapping[str, Learner]
    seed: int
    has_seeds: bool = False
    """Whether ``splits`` is one split again and again, each time with another seed."""
    own_values: dict[tuple[str, str, int], FloatArray] = field(default_factory=dict)
    """``Outputs.own_values``, kept from one round to the next."""

    def __post_init__(self) -> None:
        try:
            check_metrics(self.metrics, self.dataset.rows.target, len(self.tested(0)))
        except InputError as error:
            raise InputError(f"{self.dataset.name}: {error}") from None

    @functools.cached_property
    def split(self) -> Callable[..., PlannedSplit]:
        """The split at an index, with a divisor of its training rows. All are cached, or the latest."""
        all_fit = len(self.splits) * len(self.dataset.source_rows) <= MAX_KEPT_ROWS
        kept = functools.lru_cache(None if all_fit else MIN_KEPT_SPLITS)(self._split)
        return lambda index, divisor=1: kept(index, divisor)

    @functools.cached_property
    def groups(self) -> int | None:
        """The number of groups, or of distinct rows if there are few. It limits the degrees of freedom."""
        rows = self.dataset.rows
        if not rows.has_units:
            return None
        units = rows.units
        if rows.times is not None:
            # The earliest units are never tested.
            units = units[np.concatenate([split.test for split in self.splits])]
        count = len(np.unique(units))
        return count if rows.groups is not None or (count < len(self.splits) and not self.has_seeds) else None

    @property
    def fits(self) -> int:
        return sum(map(self.fits_of, self.learners))

    def fits_of(self, learner: str) -> int:
        return 1 if self.has_seeds and self.learners[learner].randomness != "possible" else len(self.splits)

    @property
    def notes(self) -> tuple[str, ...]:
        has_threshold = any(learner.threshold for learner in self.learners.values())
        of_metrics = metric_notes(self.metrics, self.dataset.rows.target, has_threshold)
        notes = (*self.dataset.notes, *self.splits.notes, *of_metrics)
        return tuple(note for note in notes if as_note(note).kind != "obvious")

    def trained(self, split: int, divisor: int = 1) -> IntArray:
        return self.split(split, divisor).train

    def tested(self, split: int) -> IntArray:
        return self.split(split).test

    def fit_key(self, learner: str, split: PlannedSplit) -> str:
        """A hash of all that decides a fit's result."""
        made = self.learners[learner]
        parts = (
            FORMAT,
            self._data_key,
            made.key,
            made.libraries_key,
            # Code can find the files beside it, so a copy in another folder is another learner.
            sorted(source.path for source in made.sources.values()),
            # A fit that only these options allow must not be reused without them.
            (made.pretrained, made.cache),
            (made.threads, made.gpu),
            self._tuning_key if made.tuning or made.threshold else None,
            split.key,
            split.seed,
            MAX_SCORED_TRAINING_ROWS,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def _split(self, index: int, divisor: int) -> PlannedSplit:
        split = self.splits[index]
        seed = int(np.random.SeedSequence([self.seed, index]).generate_state(1)[0] >> 1)
        if divisor > 1:
            split = replace(split, train=training_part(self.dataset.rows, split.train, divisor, seed))
        digest = hashlib.sha256(str(len(split.train)).encode())
        for rows in (split.train, split.test):
            digest.update(np.ascontiguousarray(rows, np.int64).data)
        train_sample = np.arange(len(split.train))
        if len(train_sample) > MAX_SCORED_TRAINING_ROWS:
            train_sample = np.sort(
                np.random.default_rng(seed).choice(len(train_sample), MAX_SCORED_TRAINING_ROWS, replace=False)
            )
        return PlannedSplit(
            split.train, split.test, split.repeat, split.fold, digest.hexdigest()[:32], seed, train_sample
        )

    @functools.cached_property
    def _data_key(self) -> str:
        """A learner's inner splits use all of the sample."""
        rows = self.dataset.rows
        fields = astuple(
            replace(rows, target=replace(rows.target, positive=None, columns={}), segments={}, keys={})
        )
        return self.dataset.fingerprint + Fingerprint().of(fields).hex()

    @functools.cached_property
    def _tuning_key(self) -> str:
        """What of the rows only a metric sees."""
        target = self.dataset.rows.target
        return (
            Fingerprint()
            .of((target.positive, [target.columns[name] for name in self.metrics[0].columns]))
            .hex()
        )
