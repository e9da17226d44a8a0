"""Choose a learner's parameters by cross-validation inside its training rows."""

import json
import pickle
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils import _safe_indexing

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.config.learner import Range
from bakeoff.tasks.fit.folds import Folds, Layout, random_splitter
from bakeoff.tasks.fit.inner_cv import DEFAULT_FOLDS, InnerSplitter, rows_are_dependent
from bakeoff.tasks.fit.train import train
from bakeoff.tasks.fit.values import Recipe
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.model.parameters import public_label
from bakeoff.tasks.model.sample import Sample

RANDOM_CANDIDATES = 20

Candidate = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """Each candidate is trained as the final model is, with weights, early stopping and inner folds.

    ``GridSearchCV`` cannot do that: it gives a candidate neither its groups nor validation rows.
    """

    space: Mapping[str, Any]
    """For each parameter, a list of values or the fields of a ``Range``."""
    metric: Metric | None
    """None until the data set is known."""

    def candidates(self) -> list[Candidate]:
        """The same for every split, so that the report can count how often each was chosen."""
        ranges = {name: Range(**own) for name, own in self.space.items() if isinstance(own, dict)}
        if not ranges:
            return list(ParameterGrid(dict(self.space)))
        space = {**self.space, **{name: _distribution(own) for name, own in ranges.items()}}
        drawn = [
            candidate | {name: _rounded(candidate[name], own) for name, own in ranges.items()}
            for candidate in ParameterSampler(space, RANDOM_CANDIDATES, random_state=0)
        ]
        return list({self.label(candidate): candidate for candidate in drawn}.values())

    def label(self, candidate: Candidate) -> str:
        """The candidate as JSON that a report may show."""

        def position(name: str) -> int:
            return next((at for at, own in enumerate(self.space[name], 1) if own is candidate[name]), 0)

        shown = {name: public_label(name, candidate[name], position(name)) for name in self.space}
        # Numbers drawn from a range are no secrets, whatever the parameter is called.
        drawn = {name: str(candidate[name]) for name, own in self.space.items() if isinstance(own, dict)}
        return json.dumps(shown | drawn)

    def best(self, make: Callable[[Candidate], Any], features: Any, sample: Sample, seed: int) -> Candidate:
        """The candidate with the best mean score over the folds. The first one wins a tie."""
        assert self.metric is not None
        folds, candidates = _folds(features, sample, seed), self.candidates()
        scores: dict[int, FloatArray] = {}
        for at, candidate in enumerate(candidates):
            try:
                scores[at] = self._scores(make, candidate, features, sample, folds)
            except Exception as error:
                if not scores and candidate is candidates[-1]:
                    raise
                print(f"The candidate {self.label(candidate)} raised {error!r}", flush=True)
                warnings.warn("Tuning left out a candidate that failed. See output.log.", stacklevel=1)
        table = np.array(list(scores.values())) * (1 if self.metric.higher_is_better else -1)
        # A metric may be undefined on a fold, as AUC is where the fold has one class.
        table = table[:, np.isfinite(table).any(axis=0)]
        if not table.size:
            raise ValueError("tuning failed, because the metric is undefined on every inner fold")
        means = np.where(np.isfinite(table), table, -np.inf).mean(axis=1)
        return candidates[list(scores)[int(means.argmax())]]

    def _scores(
        self,
        make: Callable[[Candidate], Any],
        candidate: Candidate,
        features: Any,
        sample: Sample,
        folds: Folds,
    ) -> FloatArray:
        assert self.metric is not None
        scores = []
        for known, held_out in folds:
            model = train(make(candidate), _safe_indexing(features, known), sample.take(known))
            prediction = model.predict(_safe_indexing(features, held_out), frozenset({self.metric.needs}))
            with np.errstate(all="ignore"):
                scores.append(self.metric.score(sample.target.take(held_out), prediction))
        return np.array(scores, dtype=np.float64)


def search_of(recipe: Recipe) -> Search | None:
    """Call it only while the learner's code is importable."""
    if recipe.tuning is None:
        return None
    metric, space = pickle.loads(recipe.tuning)
    return Search(space, metric)


def _folds(features: Any, sample: Sample, seed: int) -> Folds:
    splitter = random_splitter(sample.target, DEFAULT_FOLDS, seed)
    if rows_are_dependent(sample):
        layouts = {len(sample.target): Layout.of(sample)}
        has_classes = bool(sample.target.classes)
        splitter = InnerSplitter(splitter, layouts, has_classes, tests_every_row=False, has_nested=False)
    return list(splitter.split(features, sample.target.values))


def _distribution(ends: Range) -> Any:
    if ends.log:
        return stats.loguniform(ends.low, ends.high)
    if ends.is_whole:
        return stats.randint(int(ends.low), int(ends.high) + 1)
    return stats.uniform(ends.low, ends.high - ends.low)


def _rounded(value: float, ends: Range) -> float:
    """Short enough to read in a report, and to copy into ``params``."""
    if ends.is_whole:
        return round(float(value))
    scale = value if ends.log else ends.high - ends.low
    return float(np.clip(round(float(value), 2 - int(np.floor(np.log10(scale)))), ends.low, ends.high))
