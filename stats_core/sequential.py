"""Stopping early: the results that the splits still to come could plausibly lead to."""

import math

from bakeoff.stats_core.ttest import TTest, critical_value

_DIRECTIONS = 16


def plausible_endings(
    test: TTest, spread: float, done: int, planned: int, risk: float, max_df: float = math.inf
) -> list[TTest]:
    """Tests on the edge of what all ``planned`` splits could give, given the first ``done``.

    The mean still moves by s * sqrt(1/done - 1/planned), and the log of the standard error by
    sqrt((1/(done - 1) - 1/(planned - 1)) / 2). The tests lie on the ellipse around those two that a
    move in any one direction passes with probability ``risk``. A verdict that they all share is settled.
    ``max_df`` is a limit on the degrees of freedom that more splits cannot lift, as with few groups.

    >>> endings = plausible_endings(TTest(5.0, 1.0, df=9), spread=1.1, done=10, planned=30, risk=0.01)
    >>> max(ending.p_value for ending in endings) < 0.05
    True
    """
    radius = critical_value(1 - 2 * risk)
    mean_move = radius * spread * math.sqrt(1 / done - 1 / planned)
    log_move = radius * math.sqrt((1 / (done - 1) - 1 / (planned - 1)) / 2)
    df = min(planned - 1, max_df)
    angles = (2 * math.pi * step / _DIRECTIONS for step in range(_DIRECTIONS))
    return [
        TTest(
            test.mean + mean_move * math.cos(angle),
            test.standard_error * math.exp(log_move * math.sin(angle)),
            df,
        )
        for angle in angles
    ]
