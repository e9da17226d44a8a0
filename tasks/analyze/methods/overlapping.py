"""Methods for splits in which each row is trained on in some and tested on in others."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.five_by_two import five_by_two_f, five_by_two_t
from bakeoff.stats_core.power import splits_needed
from bakeoff.stats_core.row_effects import RowContrast, RowEffects, gather_row_effects
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.figures import t_figures
from bakeoff.tasks.analyze.methods.splits import SplitMethod
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.report import Comparison, Figures
from bakeoff.tasks.model.schemes import SCHEMES
from bakeoff.tasks.split.units import unit_of_rows

HEAVY_KURTOSIS = 25
"""Squared errors of normal noise have a kurtosis of 15."""
LIBERAL_TEST_SHARE = 0.35
LIBERAL_TIMES_TESTED = 1.5
"""The corrected t-test is too bold where each split tests few rows, yet each row is tested repeatedly."""


class OverlappingSplits(SplitMethod):
    """The corrected t-test, with a floor under its variance from the per-row predictions."""

    def __init__(self, grid: ScoreGrid) -> None:
        super().__init__(grid)
        # Gathering the effects reads every prediction, so it is done once for each set of splits.
        self._effects: dict[bytes, RowEffects | None] = {}

    def overlap(self, splits: int) -> float:
        design = self.grid.design
        share = design.test_share or (1 / design.folds if design.folds else None)
        if share is None:
            raise InputError(
                f"The scores of {self.grid.dataset} do not say how far their splits overlap. Give "
                "--test-size, or --independent if the splits share no rows."
            )
        return share / (1 - share)

    def row_contrast(self, a: str, b: str | None) -> RowContrast | None:
        used = self.grid.finished(a, b or a)
        effects, learners = self._effects_on(used), self._learners_on(used)
        if effects is None:
            return None
        return effects.contrast(learners.index(a), None if b is None else learners.index(b))

    def splits_needed(self, a: str, b: str, level: float) -> int | None:
        # More repeats of folds would make the corrected t-test too bold.
        if SCHEMES[self.grid.design.scheme].splitter != "random" or not (
            tests := self.difference_tests(a, b)
        ):
            return None
        splits = int(self.grid.finished(a, b).sum())
        return splits_needed(tests.deciding, tests.spread, splits, level, tests.max_df)

    def cautions(self, comparisons: Sequence[Comparison], alpha: float) -> list[str | None]:
        return [
            self._liberal_design(comparisons),
            self._groups_without_rows(comparisons),
            *super().cautions(comparisons, alpha),
            self._heavy_tails(),
        ]

    def _learners_on(self, used: NDArray[np.bool_]) -> list[str]:
        return [learner for learner in self.grid.learners if self.grid.finished(learner)[used].all()]

    def _effects_on(self, used: NDArray[np.bool_]) -> RowEffects | None:
        if used.tobytes() not in self._effects:
            self._effects[used.tobytes()] = self._gather(
                self.grid.splits[used].tolist(), self._learners_on(used)
            )
        return self._effects[used.tobytes()]

    def _gather(self, splits: list[int], learners: list[str]) -> RowEffects | None:
        rows, values = self.grid.rows, self.grid.metric.by_row
        if rows is None or values is None:
            return None

        def losses(at: int) -> Iterator[FloatArray]:
            truth = rows.sample.target.take(rows.tested(splits[at]))
            return (values(truth, rows.predicted(learner, splits[at])) for learner in learners)

        return gather_row_effects(
            lambda at: rows.tested(splits[at]),
            losses,
            splits=len(splits),
            learners=len(learners),
            units=unit_of_rows(rows.sample),
            bounded=self.grid.metric.is_share,
        )

    def _liberal_design(self, comparisons: Sequence[Comparison]) -> str | None:
        if not comparisons:
            return None
        splits = self.grid.design.splits
        share = self.correlation(splits)
        if share >= LIBERAL_TEST_SHARE or splits * share <= LIBERAL_TIMES_TESTED:
            return None
        floored = any("t_floor" in pair.tests for pair in comparisons)
        return (
            "With many splits that each test few of the rows, the corrected t-test names a false winner too "
            "often: about 10% of the time at alpha 0.05 for unstable learners. "
            + ("The variance floor offsets that in the few cases measured. " if floored else "")
            + "Random splits that test 40% are safer."
        )

    def _groups_without_rows(self, comparisons: Sequence[Comparison]) -> str | None:
        lacks_floor = any(pair.interval and "t_floor" not in pair.tests for pair in comparisons)
        if not (self.grid.design.groups and lacks_floor):
            return None
        return (
            "The rows come in groups, and there are no per-row losses to check the variance with. The "
            "corrected t-test alone then names a false winner up to about 10% of the time at alpha 0.05."
        )

    def _heavy_tails(self) -> str | None:
        grid = self.grid
        if grid.metric.is_share or not any(self._kurtosis(name) >= HEAVY_KURTOSIS for name in grid.learners):
            return None
        return (
            f"The losses have heavy tails: a few rows carry much of the {grid.metric.name}, so a learner's "
            "own interval may be too narrow. The comparisons allow for it."
        )

    def _kurtosis(self, learner: str) -> float:
        used = self.grid.finished(learner)
        if used.sum() < 2 or (effects := self._effects_on(used)) is None:
            return 0.0
        return effects.rows / effects.contrast(self._learners_on(used).index(learner)).carrying_rows


class FiveByTwo(OverlappingSplits):
    """Also lists Dietterich's t and Alpaydin's F."""

    def other_tests(self, differences: FloatArray) -> dict[str, Figures]:
        if len(differences) != 10 or np.allclose(differences[::2], differences[1::2], atol=0, rtol=1e-9):
            return {}
        t, f = five_by_two_t(differences.reshape(5, 2)), five_by_two_f(differences.reshape(5, 2))
        f_figures = Figures(
            statistic=f.statistic, df=f.df, df_denominator=f.df_denominator, p_value=f.p_value
        )
        return {"t_5x2": t_figures(t), "f_5x2": f_figures}
