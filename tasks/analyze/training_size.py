"""How the two leaders and their gap change with the number of training rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.row_values import row_values, units_of_values
from bakeoff.tasks.analyze.pairs import compare_all, compare_pair
from bakeoff.tasks.analyze.results import estimate, margin_of
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import of_items, unknown_score
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.report import Comparison, CurvePoint, Trend
from bakeoff.tasks.model.rows import Prediction

Fits = tuple[ScoreGrid, str]
"""A learner at one size: the grid that has its fits, and its name there."""
_GAPS = {"a_better": "growing", "b_better": "shrinking", "equivalent": "steady", "tied": "steady"}


def curve_of(full: ScoreGrid, smaller: Mapping[int, ScoreGrid], options: Analysis) -> dict[str, Any]:
    """The ``curve`` and the ``trend`` of a result. ``smaller`` has the grids by their training rows."""
    sizes = {rows: grid for rows, grid in sorted(smaller.items()) if grid.complete == grid.learners}
    if not sizes or full.metric.score is unknown_score:
        return {}
    splits, margin = next(iter(sizes.values())).splits, margin_of(full, options) or 0.0
    sizes[full.design.n_train or 0] = full
    sign = 1 if full.metric.higher_is_better else -1
    pair = sorted(next(iter(smaller.values())).learners, key=lambda name: -sign * np.nanmean(full.of(name)))
    curve = []
    for rows, grid in sizes.items():
        method = method_for(_together(full, splits, {name: (grid, name) for name in pair}))
        comparisons, choice = compare_all(
            method, alpha=options.alpha / len(sizes), baseline=None, margin=margin
        )
        estimates = tuple(estimate(method, name, options) for name in pair)
        about = {
            "metric": full.metric.name,
            "higher_is_better": full.metric.higher_is_better,
            "margin": margin,
        }
        curve.append(
            CurvePoint(**about, n_train=rows, estimates=estimates, comparisons=comparisons, choice=choice)
        )
    (leader, rival), start, half = pair, list(sizes)[-3:][0], list(sizes)[-2]

    def compared(grid: ScoreGrid) -> Comparison:
        return compare_pair(method_for(grid), *grid.learners, alpha=options.alpha, family=2, margin=margin)

    doubling = compared(_together(full, splits, {"all": (full, leader), "half": (sizes[half], leader)}))
    change = compared(_leads(full, sizes[start], splits, leader, rival))
    ends = sorted(sign * end for end in change.interval or ())
    helps = doubling.verdict == "a_better" and not doubling.negligible
    is_ruled_out = doubling.interval is not None and max(sign * end for end in doubling.interval) <= margin
    trend = Trend(
        leader=leader,
        rival=rival,
        start=start,
        change=sign * (change.difference or 0.0),
        interval=(ends[0], ends[1]) if ends else None,
        gap="steady" if change.negligible else _GAPS.get(change.verdict, "unclear"),
        more_rows_help=True if helps else False if is_ruled_out else None,
    )
    return {"curve": tuple(curve), "trend": trend}


def _together(full: ScoreGrid, splits: IntArray, fits: Mapping[str, Fits]) -> ScoreGrid:
    """One grid of these fits, on the splits that the smaller sizes have."""
    assert full.outputs is not None

    def predicted(name: str, split: int) -> Prediction:
        grid, learner = fits[name]
        assert grid.outputs is not None
        return grid.outputs.predicted(learner, split)

    scores = np.array(
        [grid.of(learner)[np.searchsorted(grid.splits, splits)] for grid, learner in fits.values()]
    )
    outputs = Outputs(full.outputs.rows, full.outputs.tested, predicted)
    unknown: dict[str, Any] = dict.fromkeys(["train_scores", "fit_seconds", "thresholds"])
    return replace(
        full,
        learners=tuple(fits),
        splits=splits,
        scores=scores,
        outputs=outputs,
        failures={},
        sweeps={},
        chosen={},
        **unknown,
    )


def _leads(full: ScoreGrid, small: ScoreGrid, splits: IntArray, leader: str, rival: str) -> ScoreGrid:
    """A grid of two entries: the leader's lead on each row at the full size, and at the small one."""
    values = {}
    for size, grid in {"full": full, "small": small}.items():
        both = _together(full, splits, {name: (grid, name) for name in (leader, rival)})
        ours, theirs = (
            list(row_values(both, name, splits[both.finished(name)].tolist())) for name in both.learners
        )
        # A learner without randomness has one fit on a test set, where the other has one for each seed.
        values[size] = [ours[at % len(ours)] - theirs[at % len(theirs)] for at in range(len(splits))]
    assert both.outputs is not None
    rows, position = both.outputs.rows, splits.tolist().index
    if full.metric.by_row is None and rows.times is None:
        rows = replace(rows, groups=units_of_values(both), repeats=None)
    outputs = Outputs(
        rows, both.outputs.tested, lambda size, split: Prediction(values[size][position(split)]), True
    )
    reach = full.metric.high - full.metric.low
    metric = replace(of_items(full.metric), low=-reach, high=reach, is_zero_one=False, weighted=None)
    scores = np.array([[of_split.mean() for of_split in of_size] for of_size in values.values()])
    return replace(both, learners=tuple(values), metric=metric, scores=scores, outputs=outputs)
