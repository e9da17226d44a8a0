"""Each learner's per-row losses on splits that share rows, read once and kept as a small summary."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.jackknife import jackknife_blocks
from bakeoff.stats_core.row_summary import (
    MAX_BLOCKS,
    NoRowTestError,
    RowSummary,
    SplitLayout,
    split_layout,
    summarise,
)
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.row_values import row_values
from bakeoff.tasks.model.evidence import Outputs

MAX_KEPT_ROWS = 16_000_000
MAX_CELLS, MIN_BLOCKS = 500_000, 64
"""A summary has a cell for each split and block, so very many splits get fewer blocks."""


class Summaries:
    def __init__(self, grid: ScoreGrid, outputs: Outputs) -> None:
        self._tested = functools.lru_cache(max(MAX_KEPT_ROWS // (grid.design.n_test or 1), 1))(outputs.tested)
        self._outputs = replace(outputs, tested=self._tested)
        self._grid = replace(grid, outputs=self._outputs)
        self._layout = functools.cache(self._new_layout)
        self.of = functools.cache(self._summary)

    def _summary(self, learner: str, splits: tuple[int, ...]) -> RowSummary | None:
        """None where the rows allow no test, as with one group, or with a loss that is not finite."""
        try:
            layout = self._layout(splits)
            return summarise(layout, row_values(self._grid, learner, splits, layout.block))
        except NoRowTestError:
            return None

    def _new_layout(self, splits: tuple[int, ...]) -> SplitLayout:
        rows = len(self._outputs.rows)
        blocks = min(MAX_BLOCKS, max(MAX_CELLS // len(splits), MIN_BLOCKS))
        if self._grid.metric.by_row is None:
            blocks = min(blocks, jackknife_blocks(rows))
        return split_layout(_TestRows(splits, self._tested), rows, self._outputs.rows.units, blocks)


class _TestRows(Sequence[Any]):
    """Each split's test rows, read when asked for, so that memory does not grow with the splits."""

    def __init__(self, splits: tuple[int, ...], tested: Callable[[int], IntArray]) -> None:
        self._splits, self._tested = splits, tested

    def __len__(self) -> int:
        return len(self._splits)

    def __getitem__(self, at: Any) -> Any:
        return self._tested(self._splits[at])
