"""Each learner against its own earlier self: paired where the runs share rows, and else unpaired."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bakeoff.stats_core.unpaired import unpaired_test
from bakeoff.stats_core.verdict import bonferroni, family_level, interval_verdict
from bakeoff.tasks.analyze.grid import ScoreGrid, grids
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.results import estimate, margin_of
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.counterparts import comparable_grid, match_datasets, match_names
from bakeoff.tasks.gate.pairing import NOW, THEN, paired_grid
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.report import AgainstRun, Comparison, Estimate, Figures, Reference

UNPAIRED = "unpaired"


@dataclass(frozen=True)
class Match:
    """A learner's scores on a data set, and its earlier scores."""

    learner: str
    reference: Reference
    now: ScoreGrid
    then: ScoreGrid
    margin: float

    @cached_property
    def paired(self) -> ScoreGrid | None:
        return paired_grid(self.now, self.then, self.learner, self.reference.learner)

    def compare(self, alpha: float, family: int) -> Comparison:
        if (grid := self.paired) is None:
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


def against_run(datasets: Sequence[DatasetMatches], run: str, options: Analysis) -> tuple[AgainstRun, ...]:
    """The verdict on each learner against the earlier run. A data set's learners are one family."""
    return tuple(
        AgainstRun(
            dataset=found.dataset,
            run=run,
            comparisons=tuple(
                match.compare(alpha=options.alpha, family=len(found.matches)) for match in found.matches
            ),
            unpaired=" ".join(dict.fromkeys(found.unmatched.values())) or None,
        )
        for found in datasets
    )


def match_runs(current: Sequence[ScoreGrid], earlier: Evidence, options: Analysis) -> list[DatasetMatches]:
    """Each of these grids, which are on the metrics that decide, and then the data sets that are gone."""
    before = grids(earlier)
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
