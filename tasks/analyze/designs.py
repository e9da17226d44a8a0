"""The design picks the test: one entry for each scheme whose scores come from several splits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.five_by_two import five_by_two_f, five_by_two_t
from bakeoff.tasks.analyze.figures import t_figures
from bakeoff.tasks.analyze.table import ScoreGrid
from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.report.model import Design, Figures

HOLDOUT = "holdout"
"""One split, whose rows are the evidence."""
SUMMARY = "summary"
"""One score a learner, which only counts across data sets."""


@dataclass(frozen=True)
class Rules:
    overlap: Callable[[Design, int], float | None]
    """Given the number of splits k, the term r in SE = s * sqrt(1/k + r); None where it is not known."""
    has_floor: bool = False
    """Whether each row is trained on in some splits and tested on in others."""
    takes_more_splits: bool = False
    """Whether the same rows can give more splits, and the test stay valid."""
    listed: Callable[[FloatArray], dict[str, Figures]] = lambda differences: {}
    """The tests that are listed beside the deciding one."""


def _test_to_train(design: Design, splits: int) -> float | None:
    share = design.test_share or (1 / design.folds if design.folds else None)
    return None if share is None else share / (1 - share)


def _five_by_two(differences: FloatArray) -> dict[str, Figures]:
    if len(differences) != 10 or np.allclose(differences[::2], differences[1::2], atol=0, rtol=1e-9):
        return {}
    size = np.abs(differences).max()
    f = five_by_two_f(differences.reshape(5, 2) / size)
    t = five_by_two_t(differences.reshape(5, 2) / size)
    return {
        "t_5x2": t_figures(replace(t, mean=t.mean * size, standard_error=t.standard_error * size)),
        "f_5x2": Figures(statistic=f.statistic, df=f.df, df_denominator=f.df_denominator, p_value=f.p_value),
    }


RULES = {
    "subsample": Rules(_test_to_train, has_floor=True, takes_more_splits=True),
    "kfold": Rules(_test_to_train, has_floor=True),
    "5x2": Rules(_test_to_train, has_floor=True, listed=_five_by_two),
    "disjoint": Rules(lambda design, splits: 0.0),
    "time": Rules(lambda design, splits: 1 / splits),
}


def rules_of(grid: ScoreGrid) -> Rules:
    scheme = grid.design.scheme
    if scheme not in RULES:
        raise InputError(
            f'The scores of {grid.dataset} have the scheme "{scheme}", for which no test is valid. '
            + suggest(scheme, [*RULES, HOLDOUT])
        )
    return RULES[scheme]


def overlap(grid: ScoreGrid, splits: int) -> float:
    """How much the splits' shared rows add to the variance of their mean, as a share of one split's."""
    ratio = rules_of(grid).overlap(grid.design, max(splits, 1))
    if ratio is None:
        raise InputError(
            f"The scores of {grid.dataset} do not say how far their splits overlap. Give --test-size, or "
            "--independent if the splits share no rows."
        )
    return ratio


def correlation(grid: ScoreGrid, splits: int) -> float:
    """The correlation between two splits that the overlap amounts to: n_test / n for random splits."""
    ratio = overlap(grid, splits)
    return ratio / (1 + ratio)
