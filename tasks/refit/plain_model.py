"""Lets a trained object with only ``fit`` and ``predict`` end a Pipeline. It imports nothing of bakeoff's."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if


class PlainModel(BaseEstimator):  # type: ignore[misc]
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
