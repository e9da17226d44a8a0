"""Find a date column that the target drifts with. Random splits would then train on the future."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.load.guards.signals import (
    encoded,
    has_trend,
    level_means,
    sampled_rows,
    share_between,
    target_signals,
)
from bakeoff.tasks.load.time_columns import MIN_FILLED, MIN_TIMESTAMPS, Dates
from bakeoff.tasks.model.messages import option, quoted
from bakeoff.tasks.model.rows import Target

MIN_SHARE = 0.1
"""Of the target's variance, the share that carries over from one period to the next."""
MIN_Z = 3.5
MIN_T_OF_TREND = 5
PERIODS = (25, 100)
"""A slow drift under much noise shows only when timestamps are merged into a few periods."""
MAX_ROWS_FITTED = 5_000
MIN_SHARE_IN_ONE_PERIOD = 0.9


def ordering_date(
    dates: Dates, features: pd.DataFrame, target: Target, groups: IntArray | None
) -> tuple[str, ...] | None:
    """The columns of the date that the target follows most closely, if it clearly follows any."""
    filled = {names: cells for names, cells in dates.items() if cells.notna().mean() >= MIN_FILLED}
    if not filled:
        return None
    signals = target_signals(target)
    # Other features can hide a drift. It then shows in the residuals of a linear fit on them.
    rows = sampled_rows(len(target), MAX_ROWS_FITTED)
    others = features.drop(columns=[name for names in dates for name in names], errors="ignore")
    left = _unexplained(signals[rows], encoded(others, rows))
    shares = {}
    for names, cells in filled.items():
        times = cells.factorize(sort=True)[0]
        if groups is not None:
            if not lie_in_own_periods(groups, times):
                continue
            # The rows of a group are alike at any time, so each group counts once.
            times = pd.Series(times).groupby(groups).transform("max").to_numpy()
        shares[names] = _carried_share(signals, times) or _carried_share(left, times[rows])
    # Numbers such as a year may be taken from a date beside them, which gives the order more exactly.
    followed = [names for names, share in shares.items() if share]
    return max(followed, key=lambda names: (dates[names].dtype.kind not in "if", shares[names]), default=None)


def lie_in_own_periods(groups: IntArray, times: IntArray) -> bool:
    """Whether each group covers a short period, so that a split by time cuts through few groups."""
    return share_between(times[:, None].astype(np.float64), groups) >= MIN_SHARE_IN_ONE_PERIOD


def _unexplained(signals: FloatArray, cells: FloatArray) -> FloatArray:
    if not 0 < cells.shape[1] < len(cells) / 5:
        return signals
    left: FloatArray = signals - cells @ np.linalg.lstsq(cells, signals - signals.mean(axis=0))[0]
    return left / max(np.sqrt(left.var(axis=0).sum()), 0.1)


def _carried_share(signals: FloatArray, times: IntArray) -> float:
    """The covariance of the mean signal in one period and the next, or 0 if it is small or may be chance."""
    signals, times = signals[times >= 0], times[times >= 0]
    times = (np.cumsum(np.bincount(times) > 0) - 1)[times]
    count = int(times.max()) + 1
    if count < MIN_TIMESTAMPS:
        return 0.0
    shares = [0.0]
    for periods in (count, *(periods for periods in PERIODS if periods < count)):
        period = times * periods // count
        means = level_means(signals - signals.mean(axis=0), period)
        sizes = np.bincount(period)
        weights = np.sqrt(sizes[1:] * sizes[:-1])
        products = weights * (means[1:] * means[:-1]).sum(axis=1)
        # With no order, the correlation of neighbouring periods has a standard error of 1 / sqrt(periods).
        is_smooth = products.sum() > MIN_Z * (sizes @ (means**2).sum(axis=1)) / np.sqrt(periods)
        # A trend shows with fewer periods than smoothness does.
        if is_smooth or has_trend(means, MIN_T_OF_TREND):
            shares.append(float(products.sum() / weights.sum()))
    return max(shares) if max(shares) >= MIN_SHARE else 0.0


def date_warnings(names: list[str]) -> list[str]:
    if not names:
        return []
    return [
        f"{quoted(names)} {'holds' if len(names) == 1 else 'hold'} dates, but the rows are not split by "
        f"time. If the model is to predict later rows from earlier ones, pass {option('time', names[0])}."
    ]
