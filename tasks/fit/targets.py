"""Train a learner on one target or on several: with one model for all where it can, and else one for each."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.stats_core.outcomes import NamedTarget
from bakeoff.tasks.fit.train import TrainedModel, fit_estimator, numbers_for_fit, numbers_in, train
from bakeoff.tasks.learners.boosters import library_of
from bakeoff.tasks.learners.wrappers import parts_of
from bakeoff.tasks.metrics.builtin import are_labels
from bakeoff.tasks.model.messages import FitError
from bakeoff.tasks.model.metric import Needs
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.model.samples import row_count, take


@dataclass(frozen=True, eq=False)
class ModelForEach:
    estimator: Any
    """The one that the models are copies of."""
    models: list[TrainedModel]

    def predict(self, features: Any, needs: frozenset[Needs]) -> Prediction:
        return Prediction.of_several([model.predict(features, needs) for model in self.models])


@dataclass(frozen=True, eq=False)
class ModelForAll:
    """It was trained on the numbers, or on each class's position among its target's classes."""

    estimator: Any
    targets: tuple[NamedTarget, ...]
    trained_classes: list[FloatArray]

    def predict(self, features: Any, needs: frozenset[Needs]) -> Prediction:
        rows = row_count(features)
        values = numbers_in(self.estimator.predict(features), rows)
        if values.shape != (rows, len(self.targets)):
            raise FitError(
                f"predict gave shape {values.shape} for {rows} rows and {len(self.targets)} targets"
            )
        if not self.targets[0].classes:
            return Prediction(values)
        if not all(
            np.isin(cells, range(len(n.classes))).all()
            for cells, n in zip(values.T, self.targets, strict=True)
        ):
            raise FitError("predict gave values that are none of the training classes")
        if hasattr(self.estimator, "predict_proba"):
            return Prediction(values, self._by_class(self.estimator.predict_proba(features), total=1))
        if hasattr(self.estimator, "decision_function"):
            return Prediction(
                values, margins=self._by_class(self.estimator.decision_function(features), total=0)
            )
        return Prediction(values)

    def _by_class(self, scores: Any, total: int) -> FloatArray:
        """From a matrix for each target, or from one with the score of each label's second class."""
        if not isinstance(scores, list):
            second = numbers_in(scores, row_count(scores))
            if any(len(named.classes) != 2 for named in self.targets) or second.shape[1:] != (
                len(self.targets),
            ):
                raise FitError(f"class scores have shape {second.shape}, which does not fit the targets")
            return np.stack([total - second, second], axis=2).reshape(len(second), -1)
        wide = [np.zeros((len(scores[0]), len(named.classes))) for named in self.targets]
        for full, trained, found in zip(wide, self.trained_classes, scores, strict=True):
            full[:, trained.astype(int)] = found
        return np.hstack(wide)


Trained = TrainedModel | ModelForEach | ModelForAll


def train_on_targets(estimator: Any, features: Any, rows: Rows, threads: int = 1) -> Trained:
    target = rows.target
    if not target.several:
        return train(estimator, features, rows, threads)
    if _takes_all(estimator, target):
        has_whole_labels = target.task == "classification" and not np.isnan(target.values).any()
        y = target.values.astype(np.int64) if has_whole_labels else numbers_for_fit(target)
        fit_estimator(estimator, features, y, rows, threads)
        return ModelForAll(
            estimator, target.several, [np.unique(cells[~np.isnan(cells)]) for cells in target.values.T]
        )
    if type(estimator) in (MultiOutputClassifier, MultiOutputRegressor):
        estimator = estimator.estimator
    models = []
    for at, named in enumerate(target.several):
        known, alone = target.one(at)
        if not len(known):
            raise FitError("a target has no value on the training rows")
        # Most learners refuse a target with one value.
        constant = DummyClassifier() if named.classes else DummyRegressor()
        fresh = clone(estimator, safe=False) if np.ptp(alone.values) else constant
        models.append(train(fresh, take(features, known), replace(rows.take(known), target=alone), threads))
    return ModelForEach(estimator, models)


def _takes_all(estimator: Any, target: Target) -> bool:
    """The user's own class always does, with NaN for a missing cell. scikit-learn's say whether they can."""
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if library_of(last):
        return False
    if not type(last).__module__.startswith("sklearn."):
        return True
    tags = [get_tags(part) for part in parts_of(last) if hasattr(part, "predict")]
    # A search does not show in its tags that its estimator takes several targets.
    of_model = tags[1] if hasattr(last, "refit") and len(tags) > 1 else tags[0]
    takes_labels = of_model.classifier_tags is not None and of_model.classifier_tags.multi_label
    takes_them = of_model.target_tags.multi_output or (takes_labels and are_labels(target))
    return bool(takes_them and not np.isnan(target.values).any())
