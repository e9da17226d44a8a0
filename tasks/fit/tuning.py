"""Train a learner, after choosing its parameters and threshold by cross-validation in its training rows."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.fit.inner_cv import InnerSplitter, rows_are_dependent
from bakeoff.tasks.fit.targets import Trained, train_on_targets
from bakeoff.tasks.learners.search import DEFAULT_FOLDS, Candidate, Search
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.messages import FitError, FitWarning
from bakeoff.tasks.model.metric import Metric, Needs
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.model.samples import take
from bakeoff.tasks.split.inner import InnerFolds, RowOrder, random_splitter

THRESHOLDS = 100


@dataclass(frozen=True, eq=False)
class TunedModel:
    trained: Trained
    chosen: str | None
    """The parameters that tuning chose, as JSON that a report may show."""
    threshold: float | None
    positive: int | None

    def predict(self, features: Any, needs: frozenset[Needs]) -> Prediction:
        if self.threshold is None or self.positive is None:
            return self.trained.predict(features, needs)
        return self.trained.predict(features, needs | {"ranking"}).at_threshold(self.threshold, self.positive)


@dataclass(frozen=True, eq=False)
class Training:
    make: Callable[[Candidate | None], Any]
    search: Search | None
    threshold: float | str | None
    """A probability, or "tuned"."""
    seed: int
    threads: int

    def train(self, estimator: Any, features: Any, rows: Rows) -> TunedModel:
        """``estimator`` is used unless there are parameters to choose."""
        threshold, chosen = self._fixed_threshold, None
        if self.search is not None:
            best, threshold = self._best(self.search, features, rows)
            estimator, chosen = self.make(best), self.search.label(best) if best else None
        trained = train_on_targets(estimator, features, rows, self.threads)
        return TunedModel(trained, chosen, threshold, rows.target.positive)

    @property
    def _fixed_threshold(self) -> float | None:
        return None if isinstance(self.threshold, str) else self.threshold

    def _best(self, search: Search, features: Any, rows: Rows) -> tuple[Candidate, float | None]:
        """The candidate with the best mean score over the folds, each at its own best threshold.

        The first one wins a tie. Each is trained as the final model is, with weights, early stopping and
        inner folds. ``GridSearchCV`` cannot do that: it gives a candidate neither groups nor validation rows.
        """
        assert search.metric is not None
        metric = for_targets(search.metric, rows.target)
        folds = _folds(rows, self.seed)
        candidates = search.candidates()
        found: dict[int, tuple[FloatArray, float | None]] = {}
        for at, candidate in enumerate(candidates):
            try:
                tested = list(self._on_folds(candidate, metric, features, rows, folds))
                with np.errstate(all="ignore"):
                    found[at] = (
                        _at_best_threshold(metric, tested)
                        if self.threshold == "tuned"
                        else (_merits(metric, tested), self._fixed_threshold)
                    )
            except Exception as error:
                if not found and candidate is candidates[-1]:
                    raise
                print(f"The candidate {search.label(candidate)} raised {error!r}", flush=True)
                warnings.warn(
                    "Tuning left out a candidate that failed. See output.log.", FitWarning, stacklevel=1
                )
        table = np.array([merits for merits, _ in found.values()])
        # A metric may be undefined on a fold, as AUC is where the fold has one class.
        table = table[:, np.isfinite(table).any(axis=0)]
        if not table.size:
            raise FitError("tuning failed, because the metric is undefined on every inner fold")
        best = list(found)[int(np.where(np.isfinite(table), table, -np.inf).mean(axis=1).argmax())]
        return candidates[best], found[best][1]

    def _on_folds(
        self, candidate: Candidate, metric: Metric, features: Any, rows: Rows, folds: InnerFolds
    ) -> Iterator[tuple[Target, Prediction]]:
        needs: frozenset[Needs] = frozenset({"ranking" if self.threshold == "tuned" else metric.needs})
        for known, held_out in folds:
            trained = train_on_targets(
                self.make(candidate), take(features, known), rows.take(known), self.threads
            )
            model = TunedModel(trained, None, self._fixed_threshold, rows.target.positive)
            yield rows.target.take(held_out), model.predict(take(features, held_out), needs)


def _merits(metric: Metric, tested: list[tuple[Target, Prediction]]) -> FloatArray:
    """The scores, with the sign by which higher is better."""
    return np.array([metric.score(*fold) for fold in tested], np.float64) * (
        1 if metric.higher_is_better else -1
    )


def _at_best_threshold(metric: Metric, tested: list[tuple[Target, Prediction]]) -> tuple[FloatArray, float]:
    """The folds' merits there, and the threshold, chosen as ``TunedThresholdClassifierCV`` does."""
    curves = []
    for truth, said in tested:
        assert said.class_scores is not None and truth.positive is not None
        scores = said.class_scores[:, truth.positive]
        tried = np.linspace(scores.min(), scores.max(), THRESHOLDS)
        curves.append(
            (tried, _merits(metric, [(truth, said.at_threshold(at, truth.positive)) for at in tried]))
        )
    shared = np.linspace(
        min(tried[0] for tried, _ in curves), max(tried[-1] for tried, _ in curves), THRESHOLDS
    )
    merits = np.array([np.interp(shared, *curve) for curve in curves])
    means = merits[np.isfinite(merits).any(axis=1)].mean(axis=0)
    best = int(np.nan_to_num(means, nan=-np.inf).argmax())
    return merits[:, best], float(shared[best])


def _folds(rows: Rows, seed: int) -> InnerFolds:
    splitter = random_splitter(rows.target, DEFAULT_FOLDS, seed)
    if rows_are_dependent(rows):
        layouts = {len(rows): RowOrder.of(rows)}
        has_classes = bool(rows.target.classes)
        splitter = InnerSplitter(splitter, layouts, has_classes, tests_every_row=False, has_nested=False)
    return list(splitter.split(np.empty(len(rows)), rows.target.values))
