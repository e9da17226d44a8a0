"""Train a learner on all rows, as one scikit-learn Pipeline."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from operator import itemgetter, methodcaller
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from bakeoff.tasks.fit.features import View, needs_dense, selected, view_for
from bakeoff.tasks.fit.messages import Data
from bakeoff.tasks.fit.preprocess import calling
from bakeoff.tasks.fit.targets import ModelForAll, ModelForEach, Trained
from bakeoff.tasks.fit.tuning import Training
from bakeoff.tasks.learners.factory import EstimatorFactory
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.own_code.fresh import FreshState
from bakeoff.tasks.learners.search import search_of
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.rows import Target
from bakeoff.tasks.plan.plan import data_of
from bakeoff.tasks.refit.plain_model import PlainClassifier, PlainModel, RelabelledModel, SeveralModels
from bakeoff.tasks.refit.raw_columns import converter


def refitted(learner: Learner, dataset: Dataset, seed: int) -> Pipeline:
    """Fitted with the columns, preprocessing, tuning, early stopping and weights that were evaluated.

    It takes raw columns, and predicts the user's own labels. For a built-in learner it holds
    nothing of bakeoff's.
    """
    state, data = FreshState(learner), data_of(dataset)
    with _keeping_callers_modules(state), state.entered(seed):
        factory = EstimatorFactory(learner, state.code)
        search, make = search_of(learner), functools.partial(factory.make, seed)
        estimator = make(search.candidates()[0] if search else None)
        view = view_for(learner, factory.use, estimator, data)
        steps = [] if dataset.examples is None else _from_raw_columns(data, dataset, view)
        data = selected(data, view.columns)
        encoder, features = view.fit_encoder(data, np.arange(len(data.rows)))
        steps.append(("preprocess", encoder))
        if view.form != "given" and needs_dense(features, estimator):
            steps.append(("dense", FunctionTransformer(methodcaller("toarray"))))
            features = features.toarray()
        threads = joblib.cpu_count() if learner.borrows_cores else learner.threads or 1
        model = Training(make, search, learner.threshold, seed, threads).train(estimator, features, data.rows)
    last = _with_own_labels(model.trained, data.rows.target)
    if model.threshold is not None:
        last = _with_threshold(last, model.threshold, data.rows.target)
    return Pipeline([*steps, ("model", last)])


def _with_threshold(model: Any, threshold: float, target: Target) -> Any:
    assert target.positive is not None
    if isinstance(model, PlainModel) or not is_classifier(model):
        inner = model.model if isinstance(model, PlainModel) else model
        model = PlainClassifier(inner, getattr(inner, "classes_", np.asarray(target.classes)))
    wrapper = FixedThresholdClassifier(model, threshold=threshold, pos_label=target.classes[target.positive])
    wrapper.estimator_ = model
    return wrapper


@contextlib.contextmanager
def _keeping_callers_modules(state: FreshState) -> Iterator[None]:
    """The learner uses the modules that the caller holds, but a file that it names is imported anew."""
    imported = {name: sys.modules[name] for name in state.code.sources if name in sys.modules}
    for name in imported:
        if not state.holds(name):
            del sys.modules[name]
    try:
        yield
    finally:
        sys.modules.update(imported)


def _from_raw_columns(data: Data, dataset: Dataset, view: View) -> list[tuple[str, Any]]:
    is_file, examples = data.given is data.features, dataset.examples
    if view.columns is not None:
        examples = examples.iloc[:, data.features.columns.get_indexer(view.columns)]
    data, choose = selected(data, view.columns), itemgetter(list(examples.columns))
    if view.form == "given" and not is_file:
        if isinstance(data.given, pd.DataFrame):
            return [("columns", calling(choose))]
        as_array = calling(pd.DataFrame, choose, methodcaller("to_numpy"))
        return [] if data.given.ndim == 1 else [("columns", as_array)]
    as_table = methodcaller("rename", columns=str.strip) if is_file else pd.DataFrame
    reader = converter(examples, data.features, {column.name: column for column in dataset.columns}, is_file)
    return [("columns", calling(as_table, choose)), ("read", reader)]


def _with_own_labels(model: Trained, target: Target) -> Any:
    """XGBoost is trained on class numbers. A voting classifier of one member restores the labels."""
    if isinstance(model, ModelForEach):
        ones = (target.one(at)[1] for at in range(len(target.several)))
        return SeveralModels(list(map(_with_own_labels, model.models, ones)))
    if isinstance(model, ModelForAll):
        classes = [named.classes for named in target.several]
        has_own_labels = all(labels == tuple(range(len(labels))) for labels in classes)
        return (
            _for_a_pipeline(model.estimator) if has_own_labels else RelabelledModel(model.estimator, classes)
        )
    labels = np.asarray(target.classes)[model.trained_classes]
    if not target.classes or np.array_equal(labels, model.labels):
        return _for_a_pipeline(model.estimator)
    voting = "soft" if hasattr(model.estimator, "predict_proba") else "hard"
    wrapper = VotingClassifier([("model", model.estimator)], voting=voting)
    wrapper.estimators_, wrapper.named_estimators_ = [model.estimator], Bunch(model=model.estimator)
    wrapper.le_ = LabelEncoder()
    wrapper.classes_ = wrapper.le_.classes_ = labels
    return wrapper


def _for_a_pipeline(estimator: Any) -> Any:
    """A Pipeline refuses to predict unless scikit-learn can tell that its last step is fitted."""
    try:
        check_is_fitted(estimator)
    except AttributeError:  # NotFittedError is one.
        return PlainModel(estimator)
    return estimator
