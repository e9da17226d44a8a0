"""Where a trial's data comes from.

A world gives a sample and one block of features for each of the ``strengths``. Blocks of one strength are
exchangeable, so copies of a learner that each see their own block are exactly equally good.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtri
from sklearn.datasets import load_breast_cancer

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.sample import Sample, Target

WIDTH = 4


class Noise(Protocol):
    def __call__(self, *shape: int) -> FloatArray: ...


@dataclass(frozen=True)
class Ties:
    """How rows depend on one another: not at all, within groups, or along time."""

    group_size: int = 0
    uneven: bool = False
    memory: float = 0.0
    """The correlation between one row's noise and the next row's."""

    def groups(self, rows: int) -> int:
        return rows // self.group_size if self.group_size else 0

    def draw(self, rng: np.random.Generator, rows: int) -> tuple[IntArray | None, Noise]:
        """Each row's group, if any, and a function that gives standard normal noise with these ties."""
        if self.memory:
            return None, lambda *shape: self._remembering(rng.normal(size=(rows, *shape)))
        if not (count := self.groups(rows)):
            return None, lambda *shape: rng.normal(size=(rows, *shape))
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
    @property
    def ties(self) -> Ties: ...

    def draw(
        self, rng: np.random.Generator, rows: int, strengths: Sequence[float]
    ) -> tuple[Sample, list[FloatArray]]: ...


@dataclass(frozen=True)
class Classes:
    """Gaussian features whose means differ between the classes."""

    shares: tuple[float, ...] = (0.5, 0.5)
    shift: float = 0.7
    ties: Ties = Ties()

    def draw(
        self, rng: np.random.Generator, rows: int, strengths: Sequence[float]
    ) -> tuple[Sample, list[FloatArray]]:
        groups, noise = self.ties.draw(rng, rows)
        cuts = ndtri(np.cumsum(self.shares)[:-1])
        labels = np.searchsorted(cuts, noise())
        while np.bincount(labels, minlength=len(self.shares)).min() < 2:
            labels = np.searchsorted(cuts, noise())
        means = self.shift * (labels[:, None] == 1 + np.arange(WIDTH) % (len(self.shares) - 1))
        target = Target(labels, tuple(range(len(self.shares))), 1 if len(self.shares) == 2 else None)
        return Sample(target, groups), [noise(WIDTH) + strength * means for strength in strengths]


@dataclass(frozen=True)
class Numbers:
    """A target that is linear in every block, plus noise: normal, or Student's t with ``tail`` degrees."""

    tail: float | None = None
    ties: Ties = Ties()
    drift: float = 0.0
    """How far each feature's weight wanders over the whole period, as a share of where it starts."""

    def draw(
        self, rng: np.random.Generator, rows: int, strengths: Sequence[float]
    ) -> tuple[Sample, list[FloatArray]]:
        groups, noise = self.ties.draw(rng, rows)
        blocks = [noise(WIDTH) for _ in strengths]
        weights = 1 + self.drift * np.linspace(-1, 1, rows)[:, None] * (-1) ** np.arange(WIDTH)
        signals = [
            strength * (block * weights).mean(axis=1)
            for strength, block in zip(strengths, blocks, strict=True)
        ]
        errors = noise() if self.tail is None else rng.standard_t(self.tail, rows)
        return Sample(Target(2 * sum(signals) + errors / 2), groups), blocks


@dataclass(frozen=True)
class RealTable:
    """Rows of a real table. A coin toss a row swaps two blocks of its columns, which makes them equal.

    A block of strength below 1 keeps that share of its rows, and has the rest shuffled among themselves.
    """

    target: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    ties = Ties()

    @functools.cached_property
    def columns(self) -> FloatArray:
        table = load_breast_cancer(as_frame=True).data[[self.target, *self.first, *self.second]]
        return np.asarray((table - table.median()) / table.std())

    def draw(
        self, rng: np.random.Generator, rows: int, strengths: Sequence[float]
    ) -> tuple[Sample, list[FloatArray]]:
        chosen = self.columns[rng.integers(len(self.columns), size=rows)]
        first, second = np.split(chosen[:, 1:], 2, axis=1)
        swapped = rng.random((rows, 1)) < 0.5
        equal, blocks = [np.where(swapped, second, first), np.where(swapped, first, second)], []
        for strength, block in zip(strengths, itertools.cycle(equal)):
            spoiled = np.flatnonzero(rng.random(rows) >= strength)
            blocks.append(block.copy())
            blocks[-1][spoiled] = block[rng.permutation(spoiled)]
        return Sample(Target(chosen[:, 0])), blocks
