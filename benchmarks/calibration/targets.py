"""The five targets, each as met or missed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.calibration.cell import ALPHA
from benchmarks.calibration.rivals import CORRECTED
from benchmarks.calibration.trials import OURS, TEN_ROUNDS

MIN_COVERED, MAX_WIDTH, MIN_POWER, MAX_STEADY_WIDTH = 0.93, 1.35, 0.52, 1.1
ERRORS_ALLOWED = 2
"""A rate misses its target where it is on the wrong side by more than this many Monte Carlo errors."""
RATES = ["wrong_way", "covered", "width", "power", "limit_power", "is_steady"]
"""Cells of several learners lack these."""


@dataclass(frozen=True)
class Outcome:
    is_met: bool
    figures: str
    misses: tuple[str, ...] = ()


def side_by_side(figures: pd.DataFrame) -> pd.DataFrame:
    """The product's figures. Columns that end in ``_t`` are the corrected t-test's, and in ``_ten`` those
    after ten rounds."""
    figures = figures.reindex(columns=figures.columns.union(RATES))
    found = figures[figures["rule"] == OURS]
    for rule, suffix in ((CORRECTED, "_t"), (TEN_ROUNDS, "_ten")):
        other = figures[figures["rule"] == rule]
        found = found.merge(other, "left", on=["cell", "metric", "pair"], suffixes=("", suffix))
    return found


def false_winners(pairs: pd.DataFrame) -> Outcome | None:
    """Between unequal learners, a winner is false if it is the worse one."""
    pairs = pairs.assign(rate=pairs["false"].fillna(pairs["wrong_way"]))
    missed = pairs[pairs["rate"] > ALPHA + ERRORS_ALLOWED * np.sqrt(ALPHA * (1 - ALPHA) / pairs["trials"])]
    figures = (
        f"{len(missed)} of {len(pairs)} over; {pairs['false'].mean():.1%} on average between equal learners"
    )
    return Outcome(missed.empty, figures, _listed(missed, "rate"))


def coverage(pairs: pd.DataFrame) -> Outcome | None:
    gaps = pairs[pairs["is_default"] & pairs["covered"].notna()]
    if gaps.empty:
        return None
    # With heavy tails the target is the corrected t-test's rate, which has a Monte Carlo error of its own.
    has_lower_target = gaps["is_heavy"] & (gaps["covered_t"] < MIN_COVERED)
    target = gaps["covered_t"].where(has_lower_target, MIN_COVERED)
    error = np.sqrt((1 + has_lower_target) * target * (1 - target) / gaps["trials"])
    missed, heavy = gaps[gaps["covered"] < target - ERRORS_ALLOWED * error], gaps[gaps["is_heavy"]]
    figures = (
        f"{len(missed)} of {len(gaps)} under; {gaps[~gaps['is_heavy']]['covered'].mean():.1%} on average"
    )
    if not heavy.empty:
        figures += (
            f"; heavy tails {heavy['covered'].mean():.1%} (corrected t: {heavy['covered_t'].mean():.1%})"
        )
    return Outcome(missed.empty, figures, _listed(missed, "covered"))


def width(pairs: pd.DataFrame) -> Outcome | None:
    found = pairs["width_ten"].dropna()
    return None if found.empty else Outcome(found.median() <= MAX_WIDTH, f"{found.median():.2f}")


def steady_width(pairs: pd.DataFrame) -> Outcome | None:
    is_valid = (pairs["false_t"] <= ALPHA) | (pairs["covered_t"] >= 1 - ALPHA)
    found = (pairs["width_ten"] / pairs["width_t"])[is_valid & pairs["is_steady"].eq(True)].dropna()
    figures = f"{found.median():.2f} in the median; {(found > MAX_STEADY_WIDTH).sum()} of {len(found)} over"
    return None if found.empty else Outcome(found.median() <= MAX_STEADY_WIDTH, figures)


def power(pairs: pd.DataFrame) -> Outcome | None:
    found = pairs[pairs["is_default"] & pairs["power"].notna()]
    ours, limit = found["power"].mean(), found["limit_power"].mean()
    return None if found.empty else Outcome(ours >= MIN_POWER, f"{ours:.1%} (the limit: {limit:.1%})")


TARGETS: dict[str, Callable[[pd.DataFrame], Outcome | None]] = {
    "False winners: at most 5%": false_winners,
    "Gap covered: at least 93%, or with heavy tails as often as by the corrected t-test": coverage,
    "Median width after ten rounds: at most 1.35": width,
    "Steady learners: at most 1.1 times as wide as the corrected t-test, where that is valid": steady_width,
    "Power on middling gaps: at least 52%": power,
}


def _listed(missed: pd.DataFrame, column: str) -> tuple[str, ...]:
    return tuple(
        f"{row['cell']}: {row['pair']}, by {row['metric']}: {row[column]:.1%} in {row['trials']:.0f} trials"
        for row in missed.to_dict("records")
    )
