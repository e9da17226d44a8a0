"""All the verdicts on one data set, and the choice of a learner."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.choice import BestLearners, Pair, choose
from bakeoff.stats_core.multiplicity import step_down
from bakeoff.stats_core.row_summary import SplitLayout, summarise
from bakeoff.stats_core.row_variance import row_test
from bakeoff.stats_core.verdict import Decision, GapTest, decide


@dataclass(frozen=True)
class Standings:
    decisions: Mapping[Pair, Decision]
    family: int
    """Every interval in ``decisions`` has the level 1 - alpha / family."""
    choice: BestLearners


def decide_all(
    means: Mapping[str, float],
    tests: Mapping[Pair, GapTest],
    *,
    alpha: float,
    margin: float,
    higher_is_better: bool,
    baseline: str | None = None,
) -> Standings:
    """The verdicts from the tests of a minus b for every pair. With a ``baseline``, only its pairs get one.

    The chance of any false winner is at most alpha. Verdicts, adjusted p-values and intervals agree.

    >>> from bakeoff.stats_core.ttest import TTest
    >>> means = {"a": 0.9, "b": 0.879, "c": 0.6}
    >>> tests = {(a, b): TTest(means[a] - means[b], 0.01) for a, b in ("ab", "ac", "bc")}
    >>> standings = decide_all(means, tests, alpha=0.05, margin=0.01, higher_is_better=True)
    >>> standings.decisions["a", "b"].verdict, standings.family
    ('a_better', 1)
    """
    pairs = [pair for pair in tests if baseline is None or baseline in pair]
    p_values = np.array([tests[pair].p_value for pair in pairs])
    steps = step_down(p_values, alpha, len(means) if baseline is None else None)
    decisions = {
        pair: replace(
            decide(
                tests[pair],
                alpha=alpha,
                family=steps.family,
                margin=margin,
                higher_is_better=higher_is_better,
            ),
            p_adjusted=float(adjusted),
        )
        for pair, adjusted in zip(pairs, steps.p_adjusted, strict=True)
    }
    # A baseline's family says nothing of the pairs among the other learners.
    family = steps.family if baseline is None else None
    choice = choose(means, tests, alpha=alpha, higher_is_better=higher_is_better, family=family)
    return Standings(decisions, steps.family, choice)


def compare_losses(
    losses: Mapping[str, Iterable[FloatArray]],
    layout: SplitLayout,
    *,
    alpha: float = 0.05,
    margin: float = 0.0,
    higher_is_better: bool = False,
    bounded: bool = False,
    step: float = 0.0,
) -> Standings:
    """The default verdicts from per-row losses: for each learner, an array for each split of ``layout``.

    The number of splits must have been fixed in advance; ``allow_for_looks`` allows for stopping early.
    ``bounded`` and ``step`` are those of ``row_test``.

    >>> from bakeoff.stats_core.row_summary import split_layout
    >>> rng = np.random.default_rng(0)
    >>> folds = [fold for _ in range(10) for fold in np.split(rng.permutation(300), 3)]
    >>> rows = {"forest": rng.exponential(1.0, 300), "linear": rng.exponential(2.0, 300)}
    >>> losses = {name: [loss[fold] for fold in folds] for name, loss in rows.items()}
    >>> standings = compare_losses(losses, split_layout(folds, rows=300))
    >>> standings.decisions["forest", "linear"].verdict, standings.choice.could_be_best
    ('a_better', ('forest',))
    """
    summaries = {name: summarise(layout, of_learner) for name, of_learner in losses.items()}
    means = {name: float(summary.scores.mean()) for name, summary in summaries.items()}
    tests = {
        (a, b): row_test(summaries[a].minus(summaries[b]), bounded=bounded, step=step)
        for a, b in itertools.combinations(summaries, 2)
    }
    return decide_all(means, tests, alpha=alpha, margin=margin, higher_is_better=higher_is_better)
