"""``stop_early`` on a fixed design: when to look at the scores so far, and which learners must go on."""

import numpy as np

from bakeoff.stats_core.sequential import plausible_endings
from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.verdict import family_level, interval_verdict
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.analyze.pairs import pairs_of
from bakeoff.tasks.analyze.results import margin_of
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.schemes import SCHEMES
from bakeoff.tasks.split.splits import Splits

FIRST_LOOK = 10
MIN_STEP = 5
RISK = 0.01
"""The chance, shared among a data set's pairs, of a turn in the later splits that the rule does not see."""
GATE_DATASETS = (1, 10, 100)
"""The gate shares alpha among all data sets, and a look sees only one, so it allows for any of these."""


def looks(splits: Splits) -> tuple[int, ...]:
    """The split counts after which to look. Folds are only a fair sample in whole repeats."""
    if not SCHEMES[splits.scheme].can_stop_early:
        return ()
    step = splits.resampling.folds or MIN_STEP
    found: list[int] = []
    for done in range(step, len(splits), step):
        if done >= (found[-1] * 1.2 if found else FIRST_LOOK):
            found.append(done)
    return tuple(found)


def unsettled(grid: ScoreGrid, options: Analysis) -> dict[str, int]:
    """The learners with a verdict that more splits could change, each with the number of splits that it has.

    A learner that has stopped starts again if one of its pairs reopens.
    """
    done = {name: int(grid.finished(name).sum()) + grid.failed(name) for name in grid.learners}
    pairs = pairs_of(grid.learners, options.baseline)
    # With no pair the estimate is the result, and an earlier run's scores are not at hand to judge by.
    if not pairs or options.baseline_run is not None:
        return {name: count for name, count in done.items() if count < (grid.planned or 0)}
    method = method_for(grid)
    assert isinstance(method, SplitMethod)
    return {
        learner: shared
        for a, b in pairs
        if (shared := min(done[a], done[b])) < (grid.planned or 0)
        and not _is_settled(method, a, b, options, family=len(pairs))
        for learner in (a, b)
        if done[learner] == shared
    }


def _is_settled(method: SplitMethod, a: str, b: str, options: Analysis, family: int) -> bool:
    grid = method.grid
    if grid.failed(a) or grid.failed(b):
        return True
    tests, used = method.difference_tests(a, b), grid.finished(a, b)
    # A tie ends with the first split on which the two differ.
    if tests is None or np.array_equal(grid.of(a)[used], grid.of(b)[used]):
        return False
    done, margin = int(used.sum()), margin_of(grid, options) or 0.0
    planned = max(grid.planned or done, done)
    endings = plausible_endings(tests.deciding.wider_part(), tests.spread, done, planned, RISK / family)
    outcomes = {_outcome(grid, test, options, family, margin) for test in (tests.deciding, *endings)}
    return len(outcomes) == 1


def _outcome(
    grid: ScoreGrid, test: TTest, options: Analysis, family: int, margin: float
) -> tuple[object, ...]:
    """The verdict and, where there is a gate, whether the learner would pass it."""
    higher = grid.metric.higher_is_better
    verdict, _ = interval_verdict(test.interval(family_level(options.alpha, family)), margin, higher)
    if not (options.fail_if_worse or options.fail_unless_as_good):
        return (verdict,)
    intervals = [test.interval(family_level(options.alpha, family * count)) for count in GATE_DATASETS]
    if options.fail_unless_as_good:
        return verdict, *((low > -margin if higher else high < margin) for low, high in intervals)
    return verdict, *(interval_verdict(ends, margin, higher) == ("b_better", False) for ends in intervals)
