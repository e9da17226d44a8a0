"""Learners compared within segments of the rows, and on each of several targets."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.verdict import bonferroni
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.method import Method
from bakeoff.tasks.analyze.results import metric_result
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import MetricResult, Segment, TargetResult
from bakeoff.tasks.model.rows import Prediction

MAX_TARGETS_JUDGED = 50
MAX_KEPT_ROWS = 6_000_000
"""Every segment needs every prediction, so as many as fit in this are kept in memory."""


@dataclass(frozen=True)
class SegmentMethod:
    column: str
    value: str
    method: Method
    is_target: bool = False

    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}"


def segment_methods(grid: ScoreGrid) -> list[SegmentMethod]:
    """One for each segment, and for each of several targets, in which the metric has a value."""
    if grid.outputs is None or not (grid.outputs.rows.segments or grid.outputs.rows.target.several):
        return []
    if grid.metric.score is unknown_score and grid.outputs.rows.segments:
        raise InputError(
            f"Segments need the code of the metric {grid.metric.name}, which a stored run does not hold. Run "
            f"the benchmark again with {option('by')} and these options: its fits are reused."
        )
    kept = functools.lru_cache(MAX_KEPT_ROWS // (grid.design.n_test or 1))
    outputs = replace(grid.outputs, tested=kept(grid.outputs.tested), predicted=kept(grid.outputs.predicted))
    parts = (
        (column, label, grid.scored_on(_within(outputs, segments.of_row == at)))
        for column, segments in outputs.rows.segments.items()
        for at, label in enumerate(segments.labels)
    )
    found = [SegmentMethod(column, label, method_for(part)) for column, label, part in parts if part]
    of_one = replace(grid, metric=grid.metric.of_one or grid.metric)
    for at, named in enumerate(outputs.rows.target.several[:MAX_TARGETS_JUDGED]):
        if part := of_one.scored_on(_of_target(outputs, at)):
            found.append(SegmentMethod("target", named.name, method_for(part), is_target=True))
    return found


def of_a_segment(options: Analysis, segments: int) -> Analysis:
    """The segments share alpha equally."""
    return options.model_copy(update={"alpha": options.alpha / segments})


def segment_results(
    segments: Sequence[SegmentMethod], options: Analysis
) -> dict[str, tuple[MetricResult, ...]]:
    """The ``segments`` and the ``targets`` of a data set's result."""
    found: list[MetricResult] = []
    for segment in segments:
        result = metric_result(segment.method, of_a_segment(options, len(segments)))
        comparisons = tuple(
            pair.model_copy(
                update={"p_adjusted": pair.p_adjusted and bonferroni(pair.p_adjusted, len(segments))}
            )
            for pair in result.comparisons
        )
        fields = dict(result) | {"comparisons": comparisons, "rows": len(segment.method.grid.tested_rows())}
        found.append(
            TargetResult(**fields, name=segment.value)
            if segment.is_target
            else Segment(**fields, column=segment.column, value=segment.value)
        )
    kinds = {"segments": Segment, "targets": TargetResult}
    return {key: tuple(part for part in found if isinstance(part, kind)) for key, kind in kinds.items()}


def _of_target(outputs: Outputs, at: int) -> Outputs:
    target = outputs.rows.target
    known = _within(outputs, ~np.isnan(target.values[:, at]))
    rows = replace(known.rows, target=target.one(at)[1])
    return Outputs(rows, known.tested, lambda learner, split: known.predicted(learner, split).one(target, at))


def _within(outputs: Outputs, is_inside: np.ndarray) -> Outputs:
    position = np.cumsum(is_inside) - 1

    @functools.lru_cache(MAX_KEPT_ROWS // len(is_inside) + 1)
    def among_tested(split: int) -> IntArray:
        return np.flatnonzero(is_inside[outputs.tested(split)])

    def tested(split: int) -> IntArray:
        return np.asarray(position[outputs.tested(split)[among_tested(split)]])

    def predicted(learner: str, split: int) -> Prediction:
        return outputs.predicted(learner, split).take(among_tested(split))

    return Outputs(outputs.rows.take(np.flatnonzero(is_inside)), tested, predicted, outputs.are_scores)
