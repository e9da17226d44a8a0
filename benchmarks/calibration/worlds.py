"""Synthetic data for a trial.

A world gives a sample, and the features that each learner sees. Blocks of features of one strength are
exchangeable, so copies of a learner that each see their own block are exactly equally good.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.rows import Rows, Target

WIDTH = 4

View = float | Literal["all", "all but one"]
"""The features that a learner sees: a block of its own with this strength, or a real table's columns."""


class Noise(Protocol):
    def __call__(self, *shape: int) -> FloatArray: ...


@dataclass(frozen=True)
class Ties:
    """How rows depend on one another: not at all, within groups, or along time."""

    group_size: int = 0
    uneven: bool = False
    memory: float = 0.0
    """The correlation between one row's noise and the next row's."""

    def draw(self, rng: np.random.Generator, rows: int) -> tuple[IntArray | None, Noise]:
        """Each row's group, if any, and a function that gives standard normal noise with these ties."""
        if self.memory:
            return None, lambda *shape: self._remembering(rng.normal(size=(rows, *shape)))
        if not self.group_size:
            return None, lambda *shape: rng.normal(size=(rows, *shape))
        count = rows // self.group_size
        shares = rng.lognormal(sigma=float(self.uneven), size=count)
        sizes = 2 + rng.multinomial(rows - 2 * count, shares / shares.sum())
        groups = np.repeat(np.arange(count), sizes)

        def noise(*shape: int) -> FloatArray:
            return (rng.normal(size=(count, *shape))[groups] + rng.normal(size=(rows, *shape))) / 2**0.5

        return groups, noise

    def _remembering(self, shocks: FloatArray) -> FloatArray:
        shocks[1:] *= (1 - self.memory**2) ** 0.5
        return lfilter([1], [1, -self.memory], shocks, axis=0)


class World(Protocol):
    def draw(
        self, rng: np.random.Generator, rows: int, views: Sequence[View]
    ) -> tuple[Rows, list[FloatArray]]: ...


@dataclass(frozen=True)
class Classes:
    """Gaussian features whose means differ between the classes."""

    shares: tuple[float, ...] = (0.5, 0.5)
    shift: float = 0.7
    ties: Ties = Ties()

    def draw(
        self, rng: np.random.Generator, rows: int, views: Sequence[View]
    ) -> tuple[Rows, list[FloatArray]]:
        groups, noise = self.ties.draw(rng, rows)
        cuts = ndtri(np.cumsum(self.shares)[:-1])
        labels = np.searchsorted(cuts, noise())
        while np.bincount(labels, minlength=len(self.shares)).min() < 2:
            labels = np.searchsorted(cuts, noise())
        means = self.shift * (labels[:, None] == 1 + np.arange(WIDTH) % (len(self.shares) - 1))
        target = Target(labels, tuple(range(len(self.shares))), 1 if len(self.shares) == 2 else None)
        return Rows(target, groups), [noise(WIDTH) + float(view) * means for view in views]


@dataclass(frozen=True)
class Numbers:
    """A target that is linear in every block, plus noise: normal, or Student's t with ``tail`` degrees."""

    tail: float | None = None
    ties: Ties = Ties()
    drift: float = 0.0
    """How far each feature's weight wanders over the whole period, as a share of where it starts."""

    def draw(
        self, rng: np.random.Generator, rows: int, views: Sequence[View]
    ) -> tuple[Rows, list[FloatArray]]:
        groups, noise = self.ties.draw(rng, rows)
        blocks = [noise(WIDTH) for _ in views]
        weights = 1 + self.drift * np.linspace(-1, 1, rows)[:, None] * (-1) ** np.arange(WIDTH)
        signals = [
            float(view) * (block * weights).mean(axis=1) for view, block in zip(views, blocks, strict=True)
        ]
        errors = noise() if self.tail is None else rng.standard_t(self.tail, rows)
        return Rows(Target(2 * sum(signals) + errors / 2), groups), blocks


@dataclass(frozen=True)
class Wide:
    """Many columns for each learner, of which few or none say anything of the target."""

    columns: int
    informative: int = 0
    strength: float = 0.0
    """The weight of an informative column, beside noise of variance 1."""
    has_classes: bool = True
    ties: Ties = Ties()
    cut: float = 0.0
    """Where the second class begins."""
    tail: float | None = None
    """The degrees of freedom of noise from Student's t."""

    def draw(
        self, rng: np.random.Generator, rows: int, views: Sequence[View]
    ) -> tuple[Rows, list[FloatArray]]:
        groups, noise = self.ties.draw(rng, rows)
        blocks = [noise(self.columns) for _ in views]
        signals = [
            float(view) * block[:, : self.informative].sum(axis=1)
            for view, block in zip(views, blocks, strict=True)
        ]
        values = self.strength * sum(signals) + (rng.standard_t(self.tail, rows) if self.tail else noise())
        target = (
            Target((values > self.cut).astype(np.int64), (0, 1), 1) if self.has_classes else Target(values)
        )
        return Rows(target, groups), blocks


@dataclass(frozen=True)
class WeakColumn:
    """The last of two columns helps least squares just as much as estimating its weight harms it.

    So with two thirds of the rows to train on, the fits with and without it are equally good.
    """

    has_classes: bool

    def draw(
        self, rng: np.random.Generator, rows: int, views: Sequence[View]
    ) -> tuple[Rows, list[FloatArray]]:
        features = rng.uniform(-(3**0.5), 3**0.5, size=(rows, 2))
        signal = features @ [0.25, (2 * rows / 3) ** -0.5]
        if self.has_classes:
            # The noise of a class has a variance of about 1 - 0.25^2, on the scale of -1 to 1.
            chances = (1 + signal * (1 - 0.25**2) ** 0.5) / 2
            target = Target((rng.random(rows) < chances).astype(np.int64), (0, 1), 1)
        else:
            target = Target(signal + rng.normal(size=rows))
        return Rows(target), [features if view == "all" else features[:, :-1] for view in views]


SYNTHETIC: dict[str, World] = {
    "two classes": Classes(),
    "three classes": Classes((0.5, 0.3, 0.2), shift=1.0),
    "10% minority": Classes((0.9, 0.1), shift=0.9),
    "3% minority": Classes((0.97, 0.03), shift=0.9),
    "four small classes": Classes((0.68, 0.08, 0.08, 0.08, 0.08), shift=1.6),
    "regression": Numbers(),
    "heavy tails": Numbers(tail=3),
    "groups of 30": Classes(ties=Ties(group_size=30)),
    "groups of 10": Classes(ties=Ties(group_size=10)),
    "uneven groups of 10": Classes(ties=Ties(group_size=10, uneven=True)),
    "regression, groups of 30": Numbers(ties=Ties(group_size=30)),
    "regression, uneven groups of 10": Numbers(ties=Ties(group_size=10, uneven=True)),
    "autocorrelated": Classes(ties=Ties(memory=0.7)),
    "regression, drifting": Numbers(ties=Ties(memory=0.7), drift=0.5),
    "regression, long memory": Numbers(ties=Ties(memory=0.95)),
    "regression, memory of a block": Numbers(ties=Ties(memory=0.985)),
    "a weak column": WeakColumn(has_classes=True),
    "regression, a weak column": WeakColumn(has_classes=False),
    "20 noise columns": Wide(20),
    "300 noise columns": Wide(300),
    "1 of 50 columns": Wide(50, 1, 0.2),
    "2 of 300 columns": Wide(300, 2, 0.7),
    "5 of 300 columns": Wide(300, 5, 0.3),
    "1 of 6 columns": Wide(6, 1, 0.15),
    "2 of 50 columns": Wide(50, 2, 0.35),
    "2 of 50 columns, 12% minority": Wide(50, 2, 0.35, cut=1.4),
    "regression, heavy tails, 1 of 50 columns": Wide(50, 1, 0.3, has_classes=False, tail=3),
    "3 weak of 100 columns": Wide(100, 3, 0.05),
    "300 noise columns, groups of 5": Wide(300, ties=Ties(group_size=5)),
    "regression, 300 noise columns": Wide(300, has_classes=False),
    "regression, 2 of 300 columns": Wide(300, 2, 0.4, has_classes=False),
    "regression, 5 of 100 columns": Wide(100, 5, 0.2, has_classes=False),
}
