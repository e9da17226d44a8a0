"""Learners compared within segments of the rows, from the stored predictions."""

import functools
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.verdict import bonferroni
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.metrics import unknown_score
from bakeoff.tasks.analyze.pooling import pooled_scores, score_or_nan
from bakeoff.tasks.analyze.results import metric_result
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.pools import lacks_a_second_class, pools_of
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.evidence import Rows
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.report import Segment
from bakeoff.tasks.model.sample import Prediction
from bakeoff.tasks.split.units import unit_of_rows

MAX_KEPT_ROWS = 6_000_000
"""Every segment needs every prediction, so as many as fit in this are kept in memory."""


@dataclass(frozen=True)
class SegmentMethod:
    column: str
    value: str
    method: Method

    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}"


def segment_methods(grid: ScoreGrid) -> list[SegmentMethod]:
    """One for each segment in which the metric has a value."""
    if grid.rows is None or not grid.rows.segments:
        return []
    if grid.metric.score is unknown_score:
        raise InputError(
            f"Segments need the code of the metric {grid.metric.name}, which a stored run does not hold. Run "
            f"the benchmark again with {option('by')} and these options: its fits are reused."
        )
    kept = functools.lru_cache(MAX_KEPT_ROWS // (grid.design.n_test or 1))
    rows = replace(grid.rows, tested=kept(grid.rows.tested), predicted=kept(grid.rows.predicted))
    parts = (
        (column, label, _within(grid, rows, segments.of_row == at))
        for column, segments in rows.segments.items()
        for at, label in enumerate(segments.labels)
    )
    return [SegmentMethod(column, label, method_for(part)) for column, label, part in parts if part]


def segment_results(segments: Sequence[SegmentMethod], options: Analysis) -> Iterator[Segment]:
    """They share alpha equally."""
    for segment in segments:
        result = metric_result(
            segment.method, options.model_copy(update={"alpha": options.alpha / len(segments)})
        )
        comparisons = tuple(
            pair.model_copy(
                update={"p_adjusted": pair.p_adjusted and bonferroni(pair.p_adjusted, len(segments))}
            )
            for pair in result.comparisons
        )
        yield Segment(
            **dict(result) | {"comparisons": comparisons},
            column=segment.column,
            value=segment.value,
            rows=_tested_rows(segment.method.grid).sum(),
        )


def _within(grid: ScoreGrid, rows: Rows, is_inside: np.ndarray) -> ScoreGrid | None:
    """The grid of some of the rows, on the splits that test any of them and give the metric a value."""
    sample, position = rows.sample.take(np.flatnonzero(is_inside)), np.cumsum(is_inside) - 1

    @functools.lru_cache(MAX_KEPT_ROWS // len(is_inside) + 1)
    def among_tested(split: int) -> IntArray:
        return np.flatnonzero(is_inside[rows.tested(split)])

    def tested(split: int) -> IntArray:
        return np.asarray(position[rows.tested(split)[among_tested(split)]])

    def predicted(learner: str, split: int) -> Prediction:
        return rows.predicted(learner, split).take(among_tested(split))

    part = Rows(sample, tested, predicted)
    sizes = np.array([len(among_tested(split)) for split in grid.splits.tolist()])
    scores = _scores(grid, part, sizes > 0)
    used = (np.isfinite(scores) == np.isfinite(grid.scores)).all(axis=0) & (sizes > 0)
    if not used.any():
        return None
    groups = grid.design.groups and len(np.unique(unit_of_rows(sample)))
    counts = sample.target.class_counts() if sample.target.classes else None
    within = replace(
        grid,
        splits=grid.splits[used],
        scores=scores[:, used],
        design=grid.design.model_copy(
            update={"splits": int(used.sum()), "n_test": round(sizes[used].mean()), "groups": groups}
        ),
        rows=part,
        planned=grid.planned and grid.planned - int((~used).sum()),
        n_rows=len(sample.target),
        n_rarest=None if counts is None else int(counts[counts > 0].min()),
        train_scores=None,
        fit_seconds=None,
        timings=None,
        chosen={},
    )
    truth = sample.target.take(np.flatnonzero(_tested_rows(within)))
    return None if lacks_a_second_class(grid.metric, truth) else within


def _scores(grid: ScoreGrid, part: Rows, has_rows: np.ndarray) -> FloatArray:
    """The grid's scores on a part of its rows. ``has_rows`` says which splits test any of them."""
    repeats = {split: grid.repeats.get(split, 0) for split in grid.splits[has_rows].tolist()}
    pools = pools_of(grid.metric, part.sample.target, repeats, part.tested)
    is_pooled, scores = np.isin(grid.splits, list(pools)), np.full(grid.scores.shape, np.nan)
    for learner, of_learner in zip(grid.learners, scores, strict=True):
        together, alone = (grid.finished(learner) & has_rows & (is_pooled == side) for side in (True, False))
        of_learner[together] = pooled_scores(
            grid.metric, part, learner, grid.splits[together].tolist(), pools
        )
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            of_learner[alone] = [
                score_or_nan(
                    grid.metric, part.sample.target.take(part.tested(split)), part.predicted(learner, split)
                )
                for split in grid.splits[alone].tolist()
            ]
    return scores


def _tested_rows(grid: ScoreGrid) -> np.ndarray:
    """For each row, whether some split tests it."""
    assert grid.rows is not None
    is_tested = np.zeros(len(grid.rows.sample.target), dtype=bool)
    for split in grid.splits.tolist():
        is_tested[grid.rows.tested(split)] = True
    return is_tested
