"""The adaptive scheme: how many rounds of three folds to fit, and which learners need another.

Everything here depends only on the schedule and the stored fits. So a report that is made again from the
store agrees with the stop, whatever the number of workers, and whether or not a budget ended the run.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from bakeoff.stats_core.ttest import TTest
from bakeoff.stats_core.two_part import FIT_WIDENING, TwoPartTest, as_two_part
from bakeoff.stats_core.verdict import interval_verdict

FOLDS = 3
LOOKS = (1, 2, 3, 5, 7, 10)
"""The numbers of rounds after which a run may stop."""
MIN_ROWS_TO_GIVE_UP = 5_000
"""Giving up on a close pair costs power and width. It pays only where a fit trains on so many rows."""

EARLY_WIDENING, LAST_WIDENING = 1.3, 1.02
"""The allowance for the looks, on the part of the test that comes from the rows. It turns an alpha of 0.05
into 0.011 at an early look, and into 0.045 at the last. With 0.02 at the early looks, equal learners that
select features got a winner in 6% of trials."""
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
    gives_up: bool = True
    """Whether a pair stops without a verdict, where more rounds are unlikely to give one."""


def schedule_for(rows: int, *, gate: bool = False, inner_fits: int = 1) -> Schedule:
    """A gate gets every round. ``inner_fits`` is how many models a tuned learner trains for one fit.

    >>> schedule_for(569), schedule_for(569, inner_fits=21).gives_up
    (Schedule(max_rounds=10, stops_early=True, gives_up=False), True)
    """
    return Schedule(LOOKS[-1], not gate, gives_up=not gate and rows * inner_fits >= MIN_ROWS_TO_GIVE_UP)


def allow_for_looks(test: TTest, rounds: int, *, is_last: bool = False) -> TwoPartTest:
    """Widen the test after so many ``rounds``, so that it holds however the run came to stop there.

    >>> allow_for_looks(TwoPartTest(mean=3.0, standard_error=1.0), rounds=2).standard_error
    1.3
    """
    of_fits = FIT_WIDENING if is_last else FIRST_FIT_WIDENING if rounds == 1 else LATER_FIT_WIDENING
    error = (LAST_WIDENING if is_last else EARLY_WIDENING) * test.standard_error
    # More rounds could lead to the last look, whose allowance is smaller.
    kept = (1 - as_two_part(test).allowance) * (1 if is_last else LAST_WIDENING / EARLY_WIDENING)
    return replace(as_two_part(test), standard_error=error, fit_widening=of_fits, allowance=1 - kept)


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
    if not matters and schedule.gives_up:
        return "neither_can_be_best"
    if rounds >= schedule.max_rounds:
        return "cannot_be_settled"
    # One round cannot tell the noise that averages out from the variance that stays.
    if rounds == 1 or not schedule.gives_up or not isinstance(test, TwoPartTest):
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
