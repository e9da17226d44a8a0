"""The adaptive scheme: how many rounds of three folds to fit, and which learners need another.

Everything here depends only on the schedule and the stored fits. So a report that is made again from the
store agrees with the stop, whatever the number of workers, and whether or not a budget ended the run.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.two_part import TwoPartTest, as_two_part
from bakeoff.stats_core.verdict import interval_verdict

FOLDS = 3
MIN_ROWS_TO_STOP_EARLY = 5_000
MIN_ROWS_OF_LARGE_TABLE = 20_000
LOOK_WIDENING = 1.1
"""The allowance for looking after every round, on the part of the test that comes from the rows."""
FIRST_FIT_WIDENING = 1.35
LATER_FIT_WIDENING = 1.6
"""The same for the part from the fits. The first round gets most of alpha, so that clear gaps stop there."""
PLAUSIBLE_MOVE = 1.28
"""In standard deviations. A pair goes on while the remaining rounds have a 10% chance to settle it."""

PairState = Literal["open", "settled", "cannot_be_settled", "neither_can_be_best"]


@dataclass(frozen=True)
class Schedule:
    max_rounds: int
    stops_early: bool


def schedule_for(rows: int, *, gate: bool = False) -> Schedule:
    """Small tables and gates get ten rounds, and then need no allowance for looks. Others stop early.

    >>> schedule_for(569), schedule_for(50_000)
    (Schedule(max_rounds=10, stops_early=False), Schedule(max_rounds=5, stops_early=True))
    """
    if gate or rows < MIN_ROWS_TO_STOP_EARLY:
        return Schedule(10, stops_early=False)
    return Schedule(8 if rows < MIN_ROWS_OF_LARGE_TABLE else 5, stops_early=True)


def allow_for_looks(test: TTest, rounds: int) -> TwoPartTest:
    """Widen the test after so many ``rounds``, so that it holds however the run came to stop there.

    >>> allow_for_looks(TwoPartTest(mean=3.0, standard_error=1.0), rounds=2).standard_error
    1.1
    """
    widening = FIRST_FIT_WIDENING if rounds == 1 else LATER_FIT_WIDENING
    error = LOOK_WIDENING * test.standard_error
    return replace(as_two_part(test), standard_error=error, fit_widening=widening)


def pair_state(
    test: TTest | None,
    rounds: int,
    schedule: Schedule,
    *,
    has_verdict: bool,
    matters: bool,
    level: float,
    margin: float,
) -> PairState:
    """Whether a pair needs another round, after the ``rounds`` that both learners have.

    A pair ``matters`` if one of the two could be the best, or is the baseline.

    >>> close = TwoPartTest(mean=0.1, standard_error=1.0, fit_error=0.2, fit_df=4)
    >>> pair_state(close, 2, schedule_for(50_000), has_verdict=False, matters=True, level=0.95, margin=0)
    'cannot_be_settled'
    """
    if not schedule.stops_early and rounds < schedule.max_rounds:
        return "open"
    if has_verdict:
        return "settled"
    if not matters:
        return "neither_can_be_best"
    if rounds >= schedule.max_rounds:
        return "cannot_be_settled"
    # One round cannot tell the noise that averages out from the variance that stays.
    if rounds == 1 or not isinstance(test, TwoPartTest):
        return "open"
    return "open" if could_settle(test, schedule.max_rounds / rounds, level, margin) else "cannot_be_settled"


def could_settle(test: TwoPartTest, factor: float, level: float, margin: float) -> bool:
    """Whether ``factor`` times as many splits could plausibly give a verdict.

    >>> could_settle(TwoPartTest(mean=1.8, standard_error=1.0, fit_error=0.5), 5, level=0.95, margin=0)
    True
    """
    last, gaps = test.with_more_splits(factor), (test.mean, test.mean + test.drift)
    move = PLAUSIBLE_MOVE * test.fit_error * math.sqrt(1 - 1 / factor)
    low, high = min(gaps) - move, max(gaps) + move
    endings = (replace(last, mean=gap) for gap in (low, high, min(max(low, 0.0), high)))
    return any(interval_verdict(end.interval(level), margin, True)[0] != "inconclusive" for end in endings)
