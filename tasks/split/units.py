"""Units: the sets of rows that stay on one side of a split: a group, identical rows, or one row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.rows import Rows


@dataclass(frozen=True, eq=False)
class Units:
    rows: Rows

    @cached_property
    def count(self) -> int:
        return int(self.rows.units.max()) + 1

    @cached_property
    def shared_rows(self) -> int:
        """How many rows have a copy in another unit."""
        repeats = self.rows.repeats
        if repeats is None or self.rows.groups is None:
            return 0
        unit_of_one_copy = np.zeros(int(repeats.max()) + 1, np.int64)
        unit_of_one_copy[repeats] = self.rows.units
        return int(np.isin(repeats, repeats[unit_of_one_copy[repeats] != self.rows.units]).sum())

    @property
    def noun(self) -> str:
        if self.rows.groups is not None:
            return "groups"
        return "rows" if self.rows.repeats is None else "distinct rows"

    @cached_property
    def holders(self) -> list[IntArray]:
        """For each class, the units that hold a row of it."""
        target = self.rows.target
        if not target.classes:
            return []
        # With counts, NumPy sorts. Without, it hashes, which is far slower on a million distinct values.
        pairs = np.unique(target.values * np.int64(self.count) + self.rows.units, return_counts=True)[0]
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
        return part_of[self.rows.units]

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
        if self.count == len(self.rows):
            return False
        labels = np.unique(self.rows.target.values[self.rows.units == unit])
        shared = (self.holders[label] for label in labels if len(self.holders[label]) > 1)
        return any((part_of[holders] == part_of[unit]).sum() == 1 for holders in shared)
