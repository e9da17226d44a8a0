"""Does stopping early give the full run's verdicts, and how many splits does it take?"""

from dataclasses import dataclass, replace

import numpy as np

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair, pairs_of
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.analyze.stopping import looks, unsettled_in
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.report import Comparison
from bakeoff.tasks.split.draw import draw_splits
from benchmarks.calibration_cells import Cell
from benchmarks.calibration_results import ALPHA, Result, has_winner, known

SAME_VERDICTS = 0.99
CLEAR_SPLITS, CLEAR_STOPS = 10, 0.95


@dataclass(frozen=True)
class StoppingCell:
    cell: Cell
    gap: str
    strengths: tuple[float, ...]
    margin: float | None = None

    @property
    def name(self) -> str:
        return f"{self.cell.name} | {self.gap}"


def _cell(
    world: str, rows: int, learner: str, metric: str, gap: str, copies: int = 2, margin: float | None = None
) -> StoppingCell:
    cell = Cell("subsample", world, rows, learner, metric, copies)
    weakest = {"none": 1, "borderline": cell.weak, "clear": 0}[gap]
    return StoppingCell(cell, gap, tuple(np.linspace(1, weakest, copies).tolist()), margin)


STOPPING_CELLS = [
    *(
        _cell(*row, gap)
        for row in (
            ("two classes", 300, "linear", "error"),
            ("two classes", 300, "1-NN", "error"),
            ("real, outliers", 200, "linear", "mae"),
            ("groups of 10", 300, "linear", "error"),
        )
        for gap in ("none", "borderline")
    ),
    _cell("two classes", 1000, "linear", "error", "none", margin=0.05),
    _cell("two classes", 300, "linear", "error", "none", copies=5),
    _cell("two classes", 300, "linear", "error", "clear", copies=5),
    _cell("two classes", 1000, "linear", "error", "clear"),
    _cell("regression", 1000, "1-NN", "mse", "clear"),
]


def measure_stopping(stopping: StoppingCell, trials: int, seed: int) -> Result:
    options = Analysis(alpha=ALPHA, margin=stopping.margin)
    same, winners, splits = [], [], []
    for trial in range(trials):
        full = stopping.cell.grid(stopping.strengths, seed, trial)
        stopped = stop_early(full, options)
        ours, theirs = _comparisons(stopped, options), _comparisons(full, options)
        same.append([pair.verdict for pair in ours] == [pair.verdict for pair in theirs])
        winners.append(any(map(has_winner, ours)))
        splits.append(np.isfinite(stopped.scores).sum(axis=1).mean())
    gap = stopping.gap + (f", margin {stopping.margin}" if stopping.margin else "")
    result = Result(stopping.cell.labels | {"Gap": gap})
    result.add("Same verdicts", same, at_least=SAME_VERDICTS)
    result.add("Winners", winners, at_most=ALPHA if stopping.gap == "none" else None)
    all_clear = stopping.gap == "clear" and stopping.cell.copies == 2
    result.add(
        f"Stopped by {CLEAR_SPLITS}",
        np.less_equal(splits, CLEAR_SPLITS),
        at_least=CLEAR_STOPS if all_clear else None,
    )
    result.row["Mean splits"] = f"{np.mean(splits):.1f}"
    return result


def stop_early(full: ScoreGrid, options: Analysis) -> ScoreGrid:
    """The grid that a run would have left, had it stopped each learner when the product says so."""
    assert full.rows is not None
    design, scores = full.design.model_copy(update={"stop_early": True}), full.scores.copy()
    for done in looks(draw_splits(full.rows.sample, Resampling(), full.metric)):
        so_far = replace(full, design=design, splits=full.splits[:done], scores=scores[:, :done])
        going_on = unsettled_in(so_far, options, done)
        scores[[learner not in going_on for learner in full.learners], done:] = np.nan
        if not going_on:
            break
    return replace(full, design=design, scores=scores)


def _comparisons(grid: ScoreGrid, options: Analysis) -> list[Comparison]:
    pairs, margin = pairs_of(grid.learners, None), known(margin_of(grid, options))
    return [
        compare_pair(method_for(grid), a, b, alpha=ALPHA, family=len(pairs), margin=margin) for a, b in pairs
    ]
