"""Each learner against its own earlier self, paired on the same data and splits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.analyze.designs import SUMMARY
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.analyze.table import ScoreGrid, grids
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.evidence import Evidence, Rows
from bakeoff.tasks.report.model import AgainstRun, Comparison
from bakeoff.tasks.sample import Prediction

NOW, THEN = "now", "then"


@dataclass(frozen=True)
class Pairing:
    """One data set's learners, each beside its earlier self."""

    dataset: str
    margin: float
    grids: dict[str, ScoreGrid] = field(default_factory=dict)
    """By learner: a grid of the two learners ``NOW`` and ``THEN`` on the splits that both runs have."""
    unpaired: dict[str, str] = field(default_factory=dict)
    """By learner: why there is no such grid."""

    def compare(self, learner: str, *, alpha: float, family: int) -> Comparison:
        pair = compare_pair(self.grids[learner], NOW, THEN, alpha=alpha, family=family, margin=self.margin)
        return pair.model_copy(update={"a": learner, "b": learner})


def against_run(evidence: Evidence, earlier: Evidence, options: Analysis) -> tuple[AgainstRun, ...]:
    """The verdict on each learner against the earlier run. A data set's learners are one family."""
    return tuple(
        AgainstRun(
            dataset=pairing.dataset,
            run=earlier.run,
            comparisons=tuple(
                pairing.compare(learner, alpha=options.alpha, family=len(pairing.grids))
                for learner in pairing.grids
            ),
            unpaired=" ".join(dict.fromkeys(pairing.unpaired.values())) or None,
        )
        for pairing in pairings(evidence, earlier, options)
    )


def pairings(evidence: Evidence, earlier: Evidence, options: Analysis) -> list[Pairing]:
    """A pairing for each data set of ``evidence``, on the metric that decides it."""
    earlier_grids = grids(earlier)
    return [_pairing(grid, earlier_grids, options) for grid in grids(evidence) if grid.decides]


def _pairing(now: ScoreGrid, earlier: Sequence[ScoreGrid], options: Analysis) -> Pairing:
    margin, then = margin_of(now, options) or 0.0, _counterpart(now, earlier)
    if isinstance(then, str):
        return Pairing(
            now.dataset, margin, unpaired=dict.fromkeys(now.learners, f"{then}, so no pairing is possible.")
        )
    return Pairing(
        now.dataset,
        margin,
        {name: _side_by_side(now, then, name) for name in now.learners if name in then.learners},
        {name: f"{name} is not in the earlier run." for name in now.learners if name not in then.learners},
    )


def _counterpart(now: ScoreGrid, earlier: Sequence[ScoreGrid]) -> ScoreGrid | str:
    """The earlier scores that these can be paired with, or why there are none."""
    named = [grid for grid in earlier if grid.dataset == now.dataset]
    # A data set that is named after its file may be the same under another name.
    same_data = [
        grid for grid in named or earlier if grid.data_key == now.data_key and (named or now.data_key)
    ]
    if not same_data:
        return "The data has changed since the earlier run" if named else "The earlier run was on other data"
    judged_by = now.metric.name, now.metric.higher_is_better
    then = next(
        (grid for grid in same_data if (grid.metric.name, grid.metric.higher_is_better) == judged_by), None
    )
    if then is None:
        return f"The earlier run has no scores on {now.metric.name}"
    if now.metric.name == "f1" and now.rows and then.rows:
        positives = {rows.sample.target.positive for rows in (now.rows, then.rows)}
        if len(positives) > 1:
            return "The earlier run had another positive class"
    if then.design.scheme != now.design.scheme or not len(_common_splits(now, then)[0]):
        return "The earlier run has none of these splits"
    return then


def _common_splits(now: ScoreGrid, then: ScoreGrid) -> tuple[IntArray, IntArray]:
    """The columns of each grid that hold the same splits."""
    if now.design.scheme == SUMMARY:
        return np.array([0]), np.array([0])
    ours, theirs = _columns_by_key(now), _columns_by_key(then)
    shared = np.array([(ours[key], theirs[key]) for key in ours if key in theirs], dtype=np.int64).reshape(
        -1, 2
    )
    return shared[:, 0], shared[:, 1]


def _columns_by_key(grid: ScoreGrid) -> dict[tuple[str, int], int]:
    """A small data set may draw one split twice, so a key is counted as well."""
    seen: Counter[str] = Counter()
    columns = {}
    for column, key in enumerate(grid.split_keys):
        if key is not None:
            seen[key] += 1
            columns[key, seen[key]] = column
    return columns


def _side_by_side(now: ScoreGrid, then: ScoreGrid, learner: str) -> ScoreGrid:
    ours, theirs = _common_splits(now, then)
    earlier_split = dict(zip(now.splits[ours].tolist(), then.splits[theirs].tolist(), strict=True))
    sides = {NOW: now, THEN: then}
    return ScoreGrid(
        dataset=now.dataset,
        metric=now.metric,
        learners=(NOW, THEN),
        splits=now.splits[ours],
        scores=np.array([now.of(learner)[ours], then.of(learner)[theirs]]),
        design=now.design.model_copy(update={"splits": len(ours), "stop_early": False}),
        rows=now.rows and then.rows and _both_rows(now.rows, then.rows, learner, earlier_split),
        n_rows=now.n_rows,
        n_rarest=now.n_rarest,
        failures={side: grid.failures[learner] for side, grid in sides.items() if grid.failed(learner)},
    )


def _both_rows(now: Rows, then: Rows, learner: str, earlier_split: dict[int, int]) -> Rows:
    # Predictions made elsewhere may name labels that the truth lacks, which come last among the classes.
    sample = max(now.sample, then.sample, key=lambda each: len(each.target.classes))

    def predicted(side: str, split: int) -> Prediction:
        found = (
            now.predicted(learner, split) if side == NOW else then.predicted(learner, earlier_split[split])
        )
        if found.probabilities is None:
            return found
        lacking = len(sample.target.classes) - found.probabilities.shape[1]
        return replace(found, probabilities=np.pad(found.probabilities, ((0, 0), (0, lacking))))

    return Rows(sample, now.tested, predicted)
