"""Each learner's per-row losses on splits that share rows, read once and kept as a small summary."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.jackknife import jackknife_blocks
from bakeoff.stats_core.row_summary import (
    MAX_BLOCKS,
    NoRowTestError,
    RowSummary,
    SplitLayout,
    split_layout,
    summarise,
)
from bakeoff.tasks.analyze.methods.row_values import row_values
from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.split.units import unit_of_rows

MAX_KEPT_ROWS = 16_000_000
MAX_CELLS, MIN_BLOCKS = 500_000, 64
"""A summary has a cell for each split and block, so very many splits get fewer blocks."""


class Summaries:
    def __init__(self, rows: Rows, metric: Metric, n_test: int) -> None:
        self._rows, self._metric = rows, metric
        self._tested = functools.lru_cache(max(MAX_KEPT_ROWS // n_test, 1))(rows.tested)
        self._layout = functools.cache(self._new_layout)
        self.of = functools.cache(self._summary)

    def _summary(self, learner: str, splits: tuple[int, ...]) -> RowSummary | None:
        """None where the rows allow no test, as with one group, or with a loss that is not finite."""
        try:
            layout = self._layout(splits)
            return summarise(layout, (self._values(learner, split, layout) for split in splits))
        except NoRowTestError:
            return None

    def _new_layout(self, splits: tuple[int, ...]) -> SplitLayout:
        rows = len(self._rows.sample.target)
        blocks = min(MAX_BLOCKS, max(MAX_CELLS // len(splits), MIN_BLOCKS))
        if self._metric.by_row is None:
            blocks = min(blocks, jackknife_blocks(rows))
        return split_layout(_TestRows(splits, self._tested), rows, self._units, blocks)

    @functools.cached_property
    def _units(self) -> IntArray | None:
        sample = self._rows.sample
        return None if sample.groups is None and sample.repeats is None else unit_of_rows(sample)

    def _values(self, learner: str, split: int, layout: SplitLayout) -> FloatArray:
        tested = self._tested(split)
        return row_values(self._metric, self._rows, learner, split, tested, layout.block[tested])


class _TestRows(Sequence[Any]):
    """Each split's test rows, read when asked for, so that memory does not grow with the splits."""

    def __init__(self, splits: tuple[int, ...], tested: Callable[[int], IntArray]) -> None:
        self._splits, self._tested = splits, tested

    def __len__(self) -> int:
        return len(self._splits)

    def __getitem__(self, at: Any) -> Any:
        return self._tested(self._splits[at])
