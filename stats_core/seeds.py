"""The test of a mean score that varies both with the test rows and with each learner's own seeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.power import detectable_gap
from bakeoff.stats_core.ttest import TTest, standard_deviation
from bakeoff.stats_core.two_part import TwoPartTest, as_two_part

SEEDS_TO_SUGGEST = (5, 10, 20, 30, 50, 100)
LOOKS_WIDENING = 1.25
"""On the seeds' part, where a run may stop after 3, 5 or 10 seeds."""


@dataclass(frozen=True)
class SeededMean:
    """One learner's mean score over seeds, or the difference of two. Seeds are not paired.

    With R the variance from the rows and S that from the seeds, SE^2 = R + max(S - I, 0). I is what both
    hold: how a single row's loss varies from seed to seed. The mean must also pass a t-test on S alone.

    >>> scores = [np.array([0.80, 0.84, 0.82]), np.array([0.70])]
    >>> round(SeededMean(TTest(0.12, 0.02), scores).test().standard_error, 3)
    0.023
    """

    of_rows: TTest
    """The test of the rows' losses, each averaged over the seeds."""
    scores: Sequence[FloatArray]
    """For each learner, its score under each seed. One at least has several."""
    shared_error: float = 0.0
    """The root of I."""
    widening: float = 1.0

    @property
    def seeds(self) -> int:
        """Of the learner that has fewest, if it has several."""
        return min(len(scores) for scores in self.scores if len(scores) > 1)

    def of_seeds(self) -> TTest:
        """Welch's t-test, made safer for skewed scores where one learner has fewer seeds than the other.

        Few seeds may all miss the rare bad fits. So their variance is at least that of the other learner.
        """
        several = sorted((scores for scores in self.scores if len(scores) > 1), key=len)
        spreads = [standard_deviation(scores) for scores in several]
        if len(several[0]) < len(several[-1]) and spreads[0]:
            spreads[0] = max(spreads)
        errors = np.array([spread / math.sqrt(len(s)) for spread, s in zip(spreads, several, strict=True)])
        return TTest(self.of_rows.mean, math.hypot(*errors), _welch_df(errors, [len(s) - 1 for s in several]))

    def test(self, row_growth: float = 1.0, seed_growth: float = 1.0) -> TwoPartTest:
        """As it is, or as it would be with so many times the rows and the seeds."""
        rows, seeds = self.of_rows.wider_part(), self.of_seeds()
        shared = min(self.shared_error, rows.standard_error, seeds.standard_error)
        errors = np.array(
            [
                _without(rows.standard_error, shared) / math.sqrt(row_growth),
                _without(seeds.standard_error, shared) / math.sqrt(seed_growth),
                shared / math.sqrt(row_growth * seed_growth),
            ]
        )
        seed_df = (seeds.df + 1) * seed_growth - 1
        return replace(
            as_two_part(self.of_rows),
            standard_error=math.hypot(*errors),
            df=_welch_df(errors, [rows.df, seed_df, rows.df]),
            fit_error=math.hypot(*errors[1:]),
            fit_df=seed_df,
            fit_widening=self.widening,
            allowance=0.0,
        )

    def needed(self, gap: float, level: float) -> tuple[float | None, int | None]:
        """The growth of the rows and the number of seeds that find this gap. Seeds are tried first."""

        def finds(row_growth: float, seeds: int) -> bool:
            return detectable_gap(self.test(row_growth, seeds / self.seeds).wider_part(level), level) <= gap

        counts = [self.seeds, *(count for count in SEEDS_TO_SUGGEST if count > self.seeds)]
        growths = 1.25 ** np.arange(62)
        # Of the ways that work, take the one with the fewest predictions to make.
        ways = [(next((g for g in growths if finds(g, count)), math.inf), count) for count in counts]
        growth, seeds = min(ways, key=lambda way: (way[0] > 1, way[0] * way[1]))
        if math.isinf(growth):
            return None, None
        return float(growth) if growth > 1 else None, seeds if seeds > self.seeds else None


def shared_error(losses: FloatArray, units: IntArray) -> float:
    """The root of I for one learner, from its losses as seeds by rows, and each row's independent unit.

    >>> shared_error(np.array([[1.0, 0.0], [0.0, 1.0]]), units=np.arange(2))
    0.3535533905932738
    """
    seeds, rows = losses.shape
    left = losses - losses.mean(axis=0) - losses.mean(axis=1, keepdims=True) + losses.mean()
    size = float(np.abs(left).max())
    if seeds < 2 or not size:
        return 0.0
    squares = sum(float(np.square(np.bincount(units, of_seed / size)).sum()) for of_seed in left)
    return float(size * math.sqrt(squares / (seeds * (seeds - 1))) / rows)


def _without(error: float, part: float) -> float:
    return math.sqrt(error - part) * math.sqrt(error + part)


def _welch_df(errors: FloatArray, dfs: Sequence[float]) -> float:
    if not errors.any():
        return min(dfs)
    shares = np.square(errors / math.hypot(*errors))
    return 1 / max(float(np.square(shares) @ (1 / np.array(dfs))), 1e-12)
