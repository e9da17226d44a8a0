"""False winners, power and coverage in one cell, beside the textbook tests and the 5x2 tests."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core import paired_differences
from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.methods.overlapping import FiveByTwo
from bakeoff.tasks.analyze.pairs import compare_pair
from bakeoff.tasks.analyze.results import estimate
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.report import Figures, Interval
from benchmarks.calibration_cells import HEAVY_TAILED, Cell
from benchmarks.calibration_results import ALPHA, ERRORS_ALLOWED, Result, has_winner, known

DIFFERENCE_COVERED, SCORE_COVERED = 0.93, 0.90
DEFAULT_SCHEME = "subsample"
PEERS = {"Corrected t": "t", "Textbook t": "t_uncorrected", "Textbook sign": "sign_uncorrected"}
PEERS_5X2 = {"5x2 t": "t_5x2", "5x2 F": "f_5x2"}

WithEnds = tuple[float | None, float, float]


def measure_verdicts(cell: Cell, trials: int, seed: int) -> Result:
    seen = defaultdict(list)
    for trial in range(trials):
        for key, value in _trial(cell, seed, trial).items():
            seen[key].append(value)
    found = {key: np.array(values) for key, values in seen.items()}
    result = Result(cell.labels)
    # Two different learners are never exactly equal, so there a false winner is an interval that misses.
    false = ~_covers(found["equal"]) if cell.rival else found["false"]
    result.add("False winners", false, at_most=ALPHA)
    result.add("Gap covered", _covers(found["gap"]), at_least=DIFFERENCE_COVERED)
    result.add(
        "Score covered", _covers(found["own"]), at_least=None if cell.world in HEAVY_TAILED else SCORE_COVERED
    )
    result.add("Power", found["found"])
    if cell.scheme == DEFAULT_SCHEME:
        _against_5x2(result, found)
    for peer in () if cell.rival else (*PEERS, *PEERS_5X2):
        if peer in found:
            result.add(peer, found[peer] < ALPHA)
    return result


def measure_liberal(cell: Cell, trials: int, seed: int) -> Result:
    grids = (cell.grid((1, 1), seed, trial) for trial in range(trials))
    pairs = [
        compare_pair(method_for(grid), *grid.learners, alpha=ALPHA, family=1, margin=0) for grid in grids
    ]
    result = Result({"Design": cell.design} | cell.labels)
    result.add("False winners", [has_winner(pair) for pair in pairs])
    for peer, key in PEERS.items():
        result.add(peer, [known(pair.tests[key].p_value) < ALPHA for pair in pairs])
    return result


def _trial(cell: Cell, seed: int, trial: int) -> dict[str, float | WithEnds]:
    strengths = (1,) * cell.copies + (cell.weak,)
    grid = cell.grid(strengths, seed, trial)
    *equals, worse = grid.learners
    pairs = list(itertools.combinations(equals, 2))
    *nulls, gap = (
        compare_pair(method_for(grid), a, b, alpha=ALPHA, family=len(pairs), margin=0)
        for a, b in [*pairs, (equals[0], worse)]
    )
    own = estimate(method_for(grid), equals[0], Analysis(alpha=ALPHA))
    found: dict[str, float | WithEnds] = {
        "false": any(map(has_winner, nulls)),
        "found": gap.verdict == "a_better",
        "equal": _with_ends(nulls[0].difference, nulls[0].interval),
        "gap": _with_ends(gap.difference, gap.interval),
        "own": _with_ends(own.mean, own.interval),
    }
    if cell.scheme != "holdout":
        found |= {peer: _smallest_p([pair.tests for pair in nulls], key) for peer, key in PEERS.items()}
    if cell.scheme in (DEFAULT_SCHEME, "5x2"):
        halves = grid if cell.scheme == "5x2" else cell.grid(strengths, seed, trial, "5x2")
        *of_nulls, of_gap = (
            FiveByTwo(halves).other_tests(paired_differences(halves.of(pair.a), halves.of(pair.b)))
            for pair in (*nulls, gap)
        )
        found |= {peer: _smallest_p(of_nulls, key) for peer, key in PEERS_5X2.items()}
        right_way = (
            "t_5x2" in of_gap and (known(of_gap["t_5x2"].statistic) > 0) == grid.metric.higher_is_better
        )
        found["5x2 t on the gap"] = known(of_gap["t_5x2"].p_value) * len(pairs) if right_way else np.inf
    return found


def _smallest_p(tests_by_pair: Sequence[Mapping[str, Figures]], key: str) -> float:
    """With Bonferroni's allowance, as the product's own verdicts have."""
    return len(tests_by_pair) * min(
        known(tests[key].p_value) if key in tests else 1 for tests in tests_by_pair
    )


def _with_ends(value: float | None, interval: Interval | None) -> WithEnds:
    return value, *(interval or (np.nan, np.nan))


def _covers(intervals: FloatArray) -> NDArray[np.bool_]:
    """The true value is the mean over all trials. A trial with no interval does not cover it."""
    values, low, high = intervals.T
    return np.asarray((low <= values.mean()) & (values.mean() <= high))


def _against_5x2(result: Result, found: Mapping[str, NDArray[np.bool_ | np.float64]]) -> None:
    theirs = found["5x2 t on the gap"] < ALPHA
    result.add("5x2 t power", theirs)
    lead = found["found"].astype(float) - theirs
    if lead.mean() < -ERRORS_ALLOWED * lead.std() / len(lead) ** 0.5:
        held = np.mean(found["5x2 t on the gap"] < np.quantile(found["5x2 t"], ALPHA))
        result.miss(
            "Power",
            f"{found['found'].mean():.1%} against {theirs.mean():.1%} for the 5x2 t-test, which names "
            f"{np.mean(found['5x2 t'] < ALPHA):.1%} false winners, and has {held:.1%} once held to alpha",
        )
