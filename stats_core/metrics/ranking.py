"""Metrics of the order in which a learner puts the rows."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.metrics.formula import Formula, Weighted, ratio, row_weights
from bakeoff.stats_core.outcomes import Prediction, Target


@dataclass(frozen=True, eq=False)
class Ranking:
    """The rows by their score for one class. Rows with equal scores share a level; level 0 is the highest."""

    level: IntArray
    members: NDArray[np.bool_]

    @classmethod
    def of(cls, target: Target, prediction: Prediction, label: int) -> "Ranking":
        scores = prediction.class_scores
        assert scores is not None
        return cls(np.unique(-scores[:, label], return_inverse=True)[1], target.values == label)

    def totals(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weight at each level: of the class's rows, and of the other rows."""
        of_members = weights * self.members
        return np.asarray(np.bincount(self.level, of_members)), np.asarray(
            np.bincount(self.level, weights - of_members)
        )


class OneAgainstRest(Formula):
    """The score of the positive class. With more than two classes, the mean over those that have a score."""

    @abstractmethod
    def of_class(self, members: FloatArray, others: FloatArray) -> float:
        """One class's score from ``Ranking.totals``, or NaN."""

    @abstractmethod
    def slopes_of_class(self, members: FloatArray, others: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The derivatives of ``of_class`` with respect to its arguments."""

    def of_weights(self, target: Target, prediction: Prediction) -> Weighted:
        rankings = self._rankings(target, prediction)

        def score(weights: FloatArray) -> FloatArray:
            scores = np.array([[self.of_class(*each.totals(line)) for each in rankings] for line in weights])
            return ratio(np.nansum(scores, axis=1), np.isfinite(scores).sum(axis=1))

        return score

    def slopes(self, target: Target, prediction: Prediction, weights: FloatArray) -> FloatArray:
        rankings, total = self._rankings(target, prediction), np.zeros(len(target))
        for ranking in rankings:
            members, others = self.slopes_of_class(*ranking.totals(weights))
            total += np.where(ranking.members, members[ranking.level], others[ranking.level])
        return total / len(rankings)

    def _rankings(self, target: Target, prediction: Prediction) -> list[Ranking]:
        labels = np.flatnonzero(target.class_counts()) if target.positive is None else [target.positive]
        return [Ranking.of(target, prediction, int(label)) for label in labels]


class Auc(OneAgainstRest):
    """The chance that a row of the class ranks above another row. A tie counts half."""

    def of_class(self, members: FloatArray, others: FloatArray) -> float:
        pairs = members.sum() * others.sum()
        return min(1.0, float(others @ (members.cumsum() - members / 2) / pairs)) if pairs else math.nan

    def slopes_of_class(self, members: FloatArray, others: FloatArray) -> tuple[FloatArray, FloatArray]:
        auc = self.of_class(members, others)
        others_below = 1 - (others.cumsum() - others / 2) / others.sum()
        own_above = (members.cumsum() - members / 2) / members.sum()
        return (others_below - auc) / members.sum(), (own_above - auc) / others.sum()


class AveragePrecision(OneAgainstRest):
    """The mean, over the rows of the class, of the precision among the rows that rank at least as high."""

    def of_class(self, members: FloatArray, others: FloatArray) -> float:
        if not members.any():
            return math.nan
        return min(
            1.0, float(members @ ratio(members.cumsum(), (members + others).cumsum(), 0) / members.sum())
        )

    def slopes_of_class(self, members: FloatArray, others: FloatArray) -> tuple[FloatArray, FloatArray]:
        reached = (members + others).cumsum()
        precision = members.cumsum() / reached
        # A row changes the precision at its own level and at every lower one.
        gain = (members * (1 - precision) / reached)[::-1].cumsum()[::-1]
        loss = (members * precision / reached)[::-1].cumsum()[::-1]
        return (precision - self.of_class(members, others) + gain) / members.sum(), -loss / members.sum()


@dataclass(frozen=True)
class PrecisionAtK:
    """The weighted share of the positive class among the k rows that rank highest.

    A k below 1 is a share of the rows. Rows that tie for the last places each count in part.
    """

    k: float

    def score(self, target: Target, prediction: Prediction) -> float:
        ranking = self._ranking(target, prediction)
        chosen = _part_within(ranking, self._count(target))
        return float(np.average(ranking.members, weights=chosen * row_weights(target)))

    def by_row(self, target: Target, prediction: Prediction) -> FloatArray:
        """A new row among the first k replaces the last one. The rows near rank k estimate that loss."""
        ranking, count, weights = self._ranking(target, prediction), self._count(target), row_weights(target)
        chosen, score = _part_within(ranking, count), self.score(target, prediction)
        excess, reach = weights * (ranking.members - score), max(1.0, count ** (2 / 3))
        near_cut = _part_within(ranking, count + reach) - _part_within(ranking, count - reach)
        change = chosen * (excess - np.average(excess, weights=near_cut))
        return np.asarray(score + (change - change.mean()) / (chosen * weights).mean())

    def _count(self, target: Target) -> float:
        return self.k if self.k >= 1 else self.k * len(target)

    def _ranking(self, target: Target, prediction: Prediction) -> Ranking:
        assert target.positive is not None
        return Ranking.of(target, prediction, target.positive)


def _part_within(ranking: Ranking, count: float) -> FloatArray:
    """How much of each row, from 0 to 1, is among the first ``count`` rows."""
    sizes = np.bincount(ranking.level)
    return np.asarray(np.clip((count - (sizes.cumsum() - sizes)) / sizes, 0, 1)[ranking.level])
