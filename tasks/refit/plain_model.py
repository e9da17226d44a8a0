"""Last steps for a Pipeline, around models that cannot be one. It imports nothing of bakeoff's."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if


class PlainModel(BaseEstimator):  # type: ignore[misc]
    """A trained object with only ``fit`` and ``predict``."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any) -> "PlainModel":
        self.model.fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        return self.model.predict(X)

    @available_if(lambda self: hasattr(self.model, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.model.predict_proba(X)


class PlainClassifier(ClassifierMixin, PlainModel):  # type: ignore[misc]
    def __init__(self, model: Any, classes_: Any) -> None:
        self.model, self.classes_ = model, classes_

    def decision_function(self, X: Any) -> Any:
        return self.model.decision_function(X)


class RelabelledModel(PlainModel):
    """A model of several targets that predicts each class's position."""

    def __init__(self, model: Any, classes: list[Any]) -> None:
        self.model, self.classes = model, classes

    def predict(self, X: Any) -> Any:
        columns = zip(self.classes, np.asarray(self.model.predict(X), dtype=int).T, strict=True)
        return np.column_stack([np.array(labels, dtype=object)[positions] for labels, positions in columns])


class SeveralModels(PlainModel):
    """``model`` is a list, with a trained model for each target."""

    def predict(self, X: Any) -> Any:
        return pd.DataFrame(dict(enumerate(model.predict(X) for model in self.model))).to_numpy()

    @available_if(lambda self: all(hasattr(model, "predict_proba") for model in self.model))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return [model.predict_proba(X) for model in self.model]
