"""Units: the sets of rows that stay on one side of a split: a group, identical rows, or one row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.sample import Sample


def unit_of_rows(sample: Sample) -> IntArray:
    """Each row's unit, numbered from 0. Groups that are copies of each other are one unit."""
    if sample.groups is not None and sample.repeats is not None:
        return _joined(sample.groups, sample.repeats)
    ties = sample.ties
    return np.arange(len(sample.target)) if ties is None else np.unique(ties, return_inverse=True)[1]


def _joined(groups: IntArray, repeats: IntArray) -> IntArray:
    """Join the groups that hold the same rows. One shared row is not enough: that would join most groups."""
    size = int(repeats.max()) + 1
    group, row = np.divmod(np.unique(groups * np.int64(size) + repeats), size)
    contents = np.zeros(int(groups.max()) + 1, np.uint64)
    np.add.at(contents, group, np.random.default_rng(0).integers(2**64, size=size, dtype=np.uint64)[row])
    _, first_alike, alike = np.unique(contents, return_index=True, return_inverse=True)
    return np.unique(first_alike[alike][groups], return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Units:
    sample: Sample

    @cached_property
    def of_row(self) -> IntArray:
        return unit_of_rows(self.sample)

    @cached_property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @cached_property
    def shared_rows(self) -> int:
        """How many rows have a copy in another unit."""
        repeats = self.sample.repeats
        if repeats is None or self.sample.groups is None:
            return 0
        unit_of_one_copy = np.zeros(int(repeats.max()) + 1, np.int64)
        unit_of_one_copy[repeats] = self.of_row
        return int(np.isin(repeats, repeats[unit_of_one_copy[repeats] != self.of_row]).sum())

    @property
    def noun(self) -> str:
        if self.sample.groups is not None:
            return "groups"
        return "rows" if self.sample.repeats is None else "distinct rows"

    @cached_property
    def holders(self) -> list[IntArray]:
        """For each class, the units that hold a row of it."""
        target = self.sample.target
        if not target.classes:
            return []
        # With counts, NumPy sorts. Without, it hashes, which is far slower on a million distinct values.
        pairs = np.unique(target.values * np.int64(self.count) + self.of_row, return_counts=True)[0]
        labels, units = np.divmod(pairs, self.count)
        return np.split(units, np.searchsorted(labels, np.arange(1, len(target.classes))))

    def deal(self, sizes: IntArray, rng: np.random.Generator) -> IntArray:
        """Each row's part, after dividing the units at random into parts of these sizes.

        The parts are not stratified, which would hide the variance of the class shares. But a part
        that lacks a class gets one unit of it, from a part that has several.
        """
        part_of = np.repeat(np.arange(len(sizes)), sizes)
        rng.shuffle(part_of)
        for holders in self.holders:
            held = np.bincount(part_of[holders], minlength=len(sizes))
            if not held.all():
                self._spread(holders, held, part_of, rng)
        return part_of[self.of_row]

    def _spread(self, holders: IntArray, held: IntArray, part_of: IntArray, rng: np.random.Generator) -> None:
        lacking = list(rng.permutation(np.flatnonzero(held == 0)))
        for unit in rng.permutation(holders):
            if not lacking:
                return
            if held[part_of[unit]] > 1 and not self._is_last_of_a_class(unit, part_of):
                held[part_of[unit]] -= 1
                part_of[unit] = lacking.pop()

    def _is_last_of_a_class(self, unit: int, part_of: IntArray) -> bool:
        """Whether moving a unit of several classes would leave its part without one of them."""
        if self.count == len(self.of_row):
            return False
        labels = np.unique(self.sample.target.values[self.of_row == unit])
        shared = (self.holders[label] for label in labels if len(self.holders[label]) > 1)
        return any((part_of[holders] == part_of[unit]).sum() == 1 for holders in shared)
