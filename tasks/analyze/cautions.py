"""What the report says beside a data set's verdicts: their limits, and what was left untested."""

import math

import numpy as np

from bakeoff.stats_core.sign import smallest_sign_p
from bakeoff.tasks.analyze.designs import HOLDOUT, SUMMARY, correlation, rules_of
from bakeoff.tasks.analyze.heldout import heldout_cautions
from bakeoff.tasks.analyze.row_effects import row_effects
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.report.model import Comparison

HEAVY_KURTOSIS = 25
"""Squared errors of normal noise have a kurtosis of 15."""
LIBERAL_TEST_SHARE = 0.35
LIBERAL_TIMES_TESTED = 1.5
"""The corrected t-test is too bold where each split tests few rows, yet each row is tested repeatedly."""


def cautions(grid: ScoreGrid, comparisons: tuple[Comparison, ...], alpha: float) -> tuple[str, ...]:
    if grid.design.scheme == HOLDOUT:
        return heldout_cautions(grid)
    if grid.design.scheme == SUMMARY:
        return ()
    found = (
        _liberal_design(grid, comparisons) if comparisons else None,
        _groups_without_rows(grid, comparisons),
        _verdict_out_of_reach(grid, comparisons, alpha),
        _heavy_tails(grid),
    )
    return tuple(caution for caution in found if caution)


def notes(grid: ScoreGrid, comparisons: tuple[Comparison, ...], alpha: float) -> tuple[str, ...]:
    if grid.design.scheme == HOLDOUT or not comparisons:
        return ()
    found = (_stopped_early(grid, comparisons), _sign_out_of_reach(grid, alpha), _untimed(grid, comparisons))
    return tuple(note for note in found if note)


def _liberal_design(grid: ScoreGrid, comparisons: tuple[Comparison, ...]) -> str | None:
    splits = grid.design.splits
    share = correlation(grid, splits)
    if not rules_of(grid).has_floor or share >= LIBERAL_TEST_SHARE or splits * share <= LIBERAL_TIMES_TESTED:
        return None
    floored = any("t_floor" in pair.tests for pair in comparisons)
    return (
        "With many splits that each test few of the rows, the corrected t-test names a false winner too "
        "often: about 10% of the time at alpha 0.05 for unstable learners. "
        + ("The variance floor offsets that in the few cases measured. " if floored else "")
        + "Random splits that test 40% are safer."
    )


def _groups_without_rows(grid: ScoreGrid, comparisons: tuple[Comparison, ...]) -> str | None:
    unfloored = any(pair.interval and "t_floor" not in pair.tests for pair in comparisons)
    if not (grid.design.groups and rules_of(grid).has_floor and unfloored):
        return None
    return (
        "The rows come in groups, and there are no per-row losses to check the variance with. The corrected "
        "t-test alone then names a false winner up to about 10% of the time at alpha 0.05."
    )


def _verdict_out_of_reach(grid: ScoreGrid, comparisons: tuple[Comparison, ...], alpha: float) -> str | None:
    for pair in comparisons:
        if pair.method == "sign" and pair.verdict == "inconclusive":
            smallest = smallest_sign_p(pair.splits, correlation(grid, pair.splits)) * len(comparisons)
            if smallest >= alpha:
                return (
                    "Where a gap does not vary between splits, the sign test decides, and with these splits "
                    f"it cannot reach alpha {alpha:g} whatever the scores."
                )
    return None


def _heavy_tails(grid: ScoreGrid) -> str | None:
    if grid.metric.is_share or not any(_kurtosis(grid, name) >= HEAVY_KURTOSIS for name in grid.learners):
        return None
    return (
        f"The losses have heavy tails: a few rows carry much of the {grid.metric.name}, so a learner's own "
        "interval may be too narrow. The comparisons allow for it."
    )


def _kurtosis(grid: ScoreGrid, learner: str) -> float:
    used = np.isfinite(grid.of(learner))
    effects = row_effects(grid, used) if used.sum() > 1 else None
    return effects.rows / effects.carrying_rows(learner) if effects else 0.0


def _stopped_early(grid: ScoreGrid, comparisons: tuple[Comparison, ...]) -> str | None:
    planned = grid.planned or math.inf
    short = [pair.splits for pair in comparisons if pair.verdict != "incomplete" and pair.splits < planned]
    if not grid.design.stop_early or not grid.planned or not short:
        return None
    used = f"{min(short)}" if min(short) == max(short) else f"{min(short)} to {max(short)}"
    return f"Stopped early: verdicts that were settled at the run's own alpha use {used} of {planned} splits."


def _sign_out_of_reach(grid: ScoreGrid, alpha: float) -> str | None:
    splits = grid.design.splits
    smallest = smallest_sign_p(splits, correlation(grid, splits))
    if smallest < alpha:
        return None
    return (
        f"The sign test on scores cannot reach alpha {alpha:g} with these {splits} splits: its smallest "
        f"p-value is {smallest:.2g}."
    )


def _untimed(grid: ScoreGrid, comparisons: tuple[Comparison, ...]) -> str | None:
    if grid.fit_seconds is None or not np.isfinite(grid.fit_seconds).any():
        return None
    if all("runtime_sign" in pair.tests for pair in comparisons if pair.splits):
        return None
    return "Run times are not tested where the fits are not known to have been timed under like conditions."
