"""Train a learner on all rows, as one scikit-learn Pipeline."""

import functools
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder
from sklearn.utils import Bunch

from bakeoff.tasks.fit.factory import EstimatorFactory
from bakeoff.tasks.fit.features import needs_dense, selected, view_for
from bakeoff.tasks.fit.fresh import FreshState
from bakeoff.tasks.fit.train import Model, train
from bakeoff.tasks.fit.tuning import search_of
from bakeoff.tasks.fit.values import Data, Learner
from bakeoff.tasks.model.sample import Target


def refitted(learner: Learner, data: Data, seed: int) -> Pipeline:
    """Fitted with the columns, preprocessing, tuning, early stopping and weights that were evaluated.

    It takes a table with the feature columns, by name and of the types in ``data``, and predicts the user's
    own labels. For a built-in learner it holds nothing of bakeoff's.
    """
    state = FreshState(learner.recipe, learner.sources)
    with state.entered(seed):
        factory = EstimatorFactory(learner.recipe, state.code)
        search, make = search_of(learner.recipe), functools.partial(factory.make, seed)
        estimator = make(search.candidates()[0] if search else None)
        view = view_for(learner.recipe, factory.use, estimator, data)
        data = selected(data, view.columns)
        encoder, features = view.fit_encoder(data, np.arange(len(data.sample.target)))
        steps = [("preprocess", encoder)]
        table = data.given if view.form == "given" else data.features
        if isinstance(table, pd.DataFrame):
            steps.insert(0, ("columns", FunctionTransformer(itemgetter(list(table.columns)))))
        if view.form != "given" and needs_dense(features, estimator):
            steps.append(("dense", FunctionTransformer(methodcaller("toarray"))))
            features = features.toarray()
        if search:
            estimator = make(search.best(make, features, data.sample, seed))
        model = train(estimator, features, data.sample)
    return Pipeline([*steps, ("model", _with_own_labels(model, data.sample.target))])


def _with_own_labels(model: Model, target: Target) -> Any:
    """XGBoost is trained on class numbers. A voting classifier of one member restores the labels."""
    labels = np.asarray(target.classes)[model.trained_classes]
    if not target.classes or np.array_equal(labels, model.labels):
        return model.estimator
    voting = "soft" if hasattr(model.estimator, "predict_proba") else "hard"
    wrapper = VotingClassifier([("model", model.estimator)], voting=voting)
    wrapper.estimators_, wrapper.named_estimators_ = [model.estimator], Bunch(model=model.estimator)
    wrapper.le_ = LabelEncoder()
    wrapper.classes_ = wrapper.le_.classes_ = labels
    return wrapper
