"""The five targets, each as met or missed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.calibration.cell import ALPHA
from benchmarks.calibration.trials import FLOOR, OURS

MIN_COVERED, MAX_WIDTH, MAX_ROWS = 0.93, 1.25, 0.5
ERRORS_ALLOWED = 2
"""A rate misses its target where it is on the wrong side by more than this many Monte Carlo errors."""
RATES = ["wrong_way", "covered", "width", "power", "limit_power"]
"""Cells of several learners lack these."""
FOREST_AGAINST_BOOSTING = "forest vs deeper boosting"


@dataclass(frozen=True)
class Outcome:
    is_met: bool
    figures: str
    misses: tuple[str, ...] = ()


def beside_old_rule(figures: pd.DataFrame) -> pd.DataFrame:
    """The product's figures, with those of 0.1.0 in columns that end in ``_old``."""
    figures = figures.reindex(columns=figures.columns.union(RATES))
    ours, old = (figures[figures["rule"] == rule] for rule in (OURS, FLOOR))
    return ours.merge(old, "left", on=["cell", "metric", "pair"], suffixes=("", "_old"))


def false_winners(pairs: pd.DataFrame) -> Outcome | None:
    """Between unequal learners, a winner is false if it is the worse one."""
    pairs = pairs.assign(
        rate=pairs["false"].fillna(pairs["wrong_way"]),
        rate_old=pairs["false_old"].fillna(pairs["wrong_way_old"]),
    )
    missed = pairs[pairs["rate"] > ALPHA + ERRORS_ALLOWED * np.sqrt(ALPHA * (1 - ALPHA) / pairs["trials"])]
    figures = (
        f"{len(missed)} of {len(pairs)} over; {pairs['false'].mean():.1%} on average between equal learners"
    )
    return Outcome(missed.empty, figures, _listed(missed, "rate"))


def coverage(pairs: pd.DataFrame) -> Outcome | None:
    gaps = pairs[pairs["is_default"] & pairs["covered"].notna()]
    if gaps.empty:
        return None
    # With heavy tails the target is 0.1.0's rate, which has a Monte Carlo error of its own.
    has_lower_target = gaps["is_heavy"] & (gaps["covered_old"] < MIN_COVERED)
    target = gaps["covered_old"].where(has_lower_target, MIN_COVERED)
    error = np.sqrt((1 + has_lower_target) * target * (1 - target) / gaps["trials"])
    missed, heavy = gaps[gaps["covered"] < target - ERRORS_ALLOWED * error], gaps[gaps["is_heavy"]]
    figures = (
        f"{len(missed)} of {len(gaps)} under; {gaps[~gaps['is_heavy']]['covered'].mean():.1%} on average"
    )
    if not heavy.empty:
        figures += f"; heavy tails {heavy['covered'].mean():.1%} (0.1.0: {heavy['covered_old'].mean():.1%})"
    return Outcome(missed.empty, figures, _listed(missed, "covered"))


def width(pairs: pd.DataFrame) -> Outcome | None:
    both = _compared(pairs, "width")
    ours, old = both["width"].median(), both["width_old"].median()
    return None if both.empty else Outcome(ours <= MAX_WIDTH, f"{ours:.2f} (0.1.0: {old:.2f})")


def rows_for_width(pairs: pd.DataFrame) -> Outcome | None:
    """A width falls with the square root of the rows."""
    both = _compared(pairs[pairs["pair"] == FOREST_AGAINST_BOOSTING], "width")
    rows = ((both["width"] / both["width_old"]) ** 2).median()
    return None if both.empty else Outcome(rows <= MAX_ROWS, f"{rows:.2f}")


def power(pairs: pd.DataFrame) -> Outcome | None:
    both = _compared(pairs, "power")
    ours, old, limit = (both[column].mean() for column in ("power", "power_old", "limit_power"))
    figures = f"{ours:.1%} (0.1.0: {old:.1%}; the limit: {limit:.1%})"
    return None if both.empty else Outcome(ours >= (old + limit) / 2, figures)


TARGETS: dict[str, Callable[[pd.DataFrame], Outcome | None]] = {
    "False winners: at most 5%": false_winners,
    "Gap covered: at least 93%, or with heavy tails as often as by 0.1.0": coverage,
    "Median width over the limit's: at most 1.25": width,
    "Rows for the same width, forest against boosting: at most 0.5 of 0.1.0's": rows_for_width,
    "Power on middling gaps: halfway from 0.1.0's to the limit": power,
}


def _compared(pairs: pd.DataFrame, column: str) -> pd.DataFrame:
    return pairs[pairs["is_default"] & pairs[f"{column}_old"].notna()]


def _listed(missed: pd.DataFrame, column: str) -> tuple[str, ...]:
    return tuple(
        f"{row['cell']}: {row['pair']}, by {row['metric']}: {row[column]:.1%} in {row['trials']:.0f} trials"
        + ("" if pd.isna(old := row[f"{column}_old"]) else f" (0.1.0: {old:.1%})")
        for row in missed.to_dict("records")
    )
