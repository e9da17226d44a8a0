"""Folds of the training rows that keep each group on one side and follow the order of time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.rows import Rows, Target

InnerFolds = list[tuple[IntArray, IntArray]]

MAX_STRATIFIED_GROUPS = 2000
"""With more groups, stratifying is slow, and chance spreads the classes well enough."""


@dataclass(frozen=True, eq=False)
class RowOrder:
    """Each row's group and time, as ranks from 0. Without groups, each row is a group of its own."""

    groups: IntArray
    times: IntArray | None
    gap: int = 0

    @staticmethod
    def of(rows: Rows) -> "RowOrder":
        return RowOrder(rows.units, None if rows.times is None else _ranks(rows.times), rows.gap)

    def __len__(self) -> int:
        return len(self.groups)

    def take(self, rows: IntArray) -> "RowOrder":
        times = None if self.times is None else _ranks(self.times[rows])
        return RowOrder(_ranks(self.groups[rows]), times, self.gap)

    def equals(self, other: "RowOrder") -> bool:
        same_times = self.times is None or other.times is None or np.array_equal(self.times, other.times)
        return same_times and np.array_equal(self.groups, other.groups)

    def group_folds(self, count: int, labels: Any = None) -> InnerFolds:
        """Folds that test each row once, stratified if there are labels. One group gives no folds."""
        groups = int(self.groups.max()) + 1
        if groups < 2:
            return []
        count = min(count, groups)
        if labels is None or groups > MAX_STRATIFIED_GROUPS:
            fold = _balanced_folds(np.bincount(self.groups), count)[self.groups]
            return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(count)]
        splitter = StratifiedGroupKFold(count)
        return [fold for fold in splitter.split(self.groups, labels, self.groups) if len(fold[1])]

    def forward_folds(self, count: int) -> InnerFolds:
        """Each block of time but the first is tested, after training on those before it, less the gap."""
        assert self.times is not None
        block = self._blocks(count + 1)
        tested = (block == at for at in range(1, block.max() + 1))
        folds = (self._fold(self.times < self.times[rows].min() - self.gap, rows) for rows in tested)
        return [fold for fold in folds if len(fold[0])]

    def block_folds(self, count: int) -> InnerFolds:
        """Each block of time is tested, after training on all the others. No folds if one cannot be."""
        block = self._blocks(count)
        folds = [self._fold(block != at, block == at) for at in range(block.max() + 1)]
        return folds if all(len(train) for train, _ in folds) else []

    def _blocks(self, count: int) -> IntArray:
        """Each row's block of time. Rows with the same time share a block."""
        assert self.times is not None
        earlier_rows = np.searchsorted(np.sort(self.times), self.times)
        return _ranks(earlier_rows * count // len(self))

    def _fold(self, may_train: Any, is_tested: Any) -> tuple[IntArray, IntArray]:
        in_tested_group = np.isin(self.groups, self.groups[is_tested])
        return np.flatnonzero(may_train & ~in_tested_group), np.flatnonzero(is_tested)


def _balanced_folds(sizes: IntArray, count: int) -> IntArray:
    """Each group's fold, as in ``GroupKFold``, whose older releases order equal sizes by the kind of CPU."""
    folds, rows = np.zeros_like(sizes), np.zeros(count, np.int64)
    for group in np.argsort(sizes, kind="stable")[::-1]:
        folds[group] = smallest = rows.argmin()
        rows[smallest] += sizes[group]
    return folds


def random_splitter(target: Target, folds: int, seed: int) -> Any:
    """For independent rows. It is stratified where a class has a row for each fold."""
    is_stratified = bool(target.classes) and target.class_counts().max() >= folds
    return (StratifiedKFold if is_stratified else KFold)(
        min(folds, len(target)), shuffle=True, random_state=seed
    )


def _ranks(values: IntArray) -> IntArray:
    return np.unique(values, return_inverse=True)[1]
