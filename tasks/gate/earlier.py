"""Each learner against its own earlier self: paired where the splits are the same, and else unpaired."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.stats_core.unpaired import unpaired_test
from bakeoff.stats_core.verdict import bonferroni, family_level, interval_verdict
from bakeoff.tasks.analyze.grid import ScoreGrid, grids
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.results import estimate, margin_of
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.counterparts import comparable_grid, match_datasets, match_names
from bakeoff.tasks.model.evidence import Evidence, Outputs
from bakeoff.tasks.model.report import AgainstRun, Comparison, Estimate, Figures, Reference
from bakeoff.tasks.model.rows import Prediction

NOW, THEN = "now", "then"
UNPAIRED = "unpaired"


@dataclass(frozen=True)
class Match:
    """A learner's scores on a data set, and its earlier scores."""

    learner: str
    reference: Reference
    now: ScoreGrid
    then: ScoreGrid
    margin: float

    def paired_grid(self) -> ScoreGrid | None:
        """The learners ``NOW`` and ``THEN`` on the splits that both runs have, if those are enough."""
        return _side_by_side(self) if _can_pair(self.now, self.then) else None

    def compare(self, *, alpha: float, family: int) -> Comparison:
        if (grid := self.paired_grid()) is None:
            return self._unpaired(alpha, family)
        pair = compare_pair(method_for(grid), NOW, THEN, alpha=alpha, family=family, margin=self.margin)
        return pair.model_copy(update={"a": self.learner, "b": self.reference.learner})

    def earlier_estimate(self, alpha: float) -> Estimate:
        # A stored run does not hold the code of a user's metric.
        then = replace(self.then, metric=self.now.metric)
        return estimate(method_for(then), self.reference.learner, Analysis(alpha=alpha))

    def _unpaired(self, alpha: float, family: int) -> Comparison:
        a = estimate(method_for(self.now), self.learner, Analysis(alpha=alpha / family))
        b = self.earlier_estimate(alpha / family)
        untested = Comparison(
            a=a.learner,
            b=b.learner,
            difference=None,
            interval=None,
            p_value=None,
            p_adjusted=None,
            splits=a.splits,
            verdict="incomplete" if a.mean is None or b.mean is None else "inconclusive",
            method="none",
        )
        if a.mean is None or b.mean is None or a.interval is None or b.interval is None:
            return untested
        test = unpaired_test(a.mean, a.interval, b.mean, b.interval, family_level(alpha, family))
        verdict, negligible = interval_verdict(test.interval, self.margin, self.now.metric.higher_is_better)
        return untested.model_copy(
            update={
                "difference": test.difference,
                "interval": test.interval,
                "p_value": test.p_value,
                "p_adjusted": bonferroni(test.p_value, family),
                "negligible": negligible,
                "verdict": verdict,
                "method": UNPAIRED,
                "tests": {UNPAIRED: Figures(p_value=test.p_value)},
            }
        )


@dataclass(frozen=True)
class DatasetMatches:
    dataset: str
    matches: tuple[Match, ...] = ()
    unmatched: dict[str, str] = field(default_factory=dict)
    """By learner of either run: why it cannot be compared."""


def against_run(evidence: Evidence, earlier: Evidence, options: Analysis) -> tuple[AgainstRun, ...]:
    """The verdict on each learner against the earlier run. A data set's learners are one family."""
    return tuple(
        AgainstRun(
            dataset=found.dataset,
            run=earlier.run,
            comparisons=tuple(
                match.compare(alpha=options.alpha, family=len(found.matches)) for match in found.matches
            ),
            unpaired=" ".join(dict.fromkeys(found.unmatched.values())) or None,
        )
        for found in match_runs(evidence, earlier, options)
    )


def match_runs(evidence: Evidence, earlier: Evidence, options: Analysis) -> list[DatasetMatches]:
    """Each data set of ``evidence`` on the metric that decides it, and then those that are gone."""
    current, before = [grid for grid in grids(evidence) if grid.decides], grids(earlier)
    names = match_datasets(current, [grid for grid in before if grid.decides])
    found = [
        _match_learners(now, [g for g in before if g.dataset == names.get(now.dataset)], earlier.run, options)
        for now in current
    ]
    return found + [
        DatasetMatches(
            then.dataset, unmatched=dict.fromkeys(then.learners, f"The data set {then.dataset} is gone.")
        )
        for then in before
        if then.decides and then.dataset not in names.values()
    ]


def _match_learners(
    now: ScoreGrid, earlier: Sequence[ScoreGrid], run: str, options: Analysis
) -> DatasetMatches:
    then = comparable_grid(now, earlier)
    if isinstance(then, str):
        return DatasetMatches(now.dataset, unmatched=dict.fromkeys(now.learners, then))
    names, margin = match_names(now.learners, then.learners), margin_of(now, options) or 0.0
    matches = (
        Match(name, Reference(run=run, dataset=then.dataset, learner=names[name]), now, then, margin)
        for name in now.learners
        if name in names
    )
    new = {name: f"{name} is not in the earlier run." for name in now.learners if name not in names}
    gone = {name: f"The learner {name} is gone." for name in then.learners if name not in names.values()}
    return DatasetMatches(now.dataset, tuple(matches), new | gone)


def _can_pair(now: ScoreGrid, then: ScoreGrid) -> bool:
    """Whether the runs tested the same rows, on at least half the splits of the shorter run."""
    if now.design.scheme != then.design.scheme:
        return False
    if not now.allows_tests:
        return True
    shared, available = len(_common_splits(now, then)[0]), min(len(now.splits), len(then.splits))
    is_enough = shared >= max(min(2, available), available / 2)
    return is_enough and (now.data_key == then.data_key or _have_same_targets(now.outputs, then.outputs))


def _have_same_targets(now: Outputs | None, then: Outputs | None) -> bool:
    """As they have where only the features changed."""
    if now is None or then is None:
        return False
    ours, theirs = now.rows.target, then.rows.target
    return ours.classes == theirs.classes and np.array_equal(ours.values, theirs.values)


def _common_splits(now: ScoreGrid, then: ScoreGrid) -> tuple[IntArray, IntArray]:
    """The columns of each grid that hold the same splits."""
    if not now.allows_tests:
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


def _side_by_side(match: Match) -> ScoreGrid:
    now, then, learner, before = match.now, match.then, match.learner, match.reference.learner
    ours, theirs = _common_splits(now, then)
    earlier_split = dict(zip(now.splits[ours].tolist(), then.splits[theirs].tolist(), strict=True))
    sides = {NOW: (now, learner), THEN: (then, before)}
    return ScoreGrid(
        dataset=now.dataset,
        metric=now.metric,
        learners=(NOW, THEN),
        splits=now.splits[ours],
        scores=np.array([now.of(learner)[ours], then.of(before)[theirs]]),
        design=now.design.model_copy(update={"splits": len(ours), "stop_early": False}),
        repeats=now.repeats,
        outputs=now.outputs
        and then.outputs
        and _both_rows(now.outputs, then.outputs, learner, before, earlier_split),
        n_rows=now.n_rows,
        n_rarest=now.n_rarest,
        failures={side: grid.failures[name] for side, (grid, name) in sides.items() if grid.failed(name)},
    )


def _both_rows(
    now: Outputs, then: Outputs, learner: str, before: str, earlier_split: dict[int, int]
) -> Outputs:
    # Predictions made elsewhere may name labels that the truth lacks, which come last among the classes.
    rows = max(now.rows, then.rows, key=lambda each: len(each.target.classes))

    def predicted(side: str, split: int) -> Prediction:
        found = now.predicted(learner, split) if side == NOW else then.predicted(before, earlier_split[split])
        if found.probabilities is None:
            return found
        lacking = len(rows.target.classes) - found.probabilities.shape[1]
        return replace(found, probabilities=np.pad(found.probabilities, ((0, 0), (0, lacking))))

    return Outputs(replace(rows, segments=now.rows.segments), now.tested, predicted, now.are_scores)
