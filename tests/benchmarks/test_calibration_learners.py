import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks.calibration.learners import BINS, algorithms

RANDOM = np.random.default_rng(0)
FEATURES, TARGET = RANDOM.normal(size=(10 * BINS, 4)), RANDOM.normal(size=10 * BINS)
TRAINED = RANDOM.random((3, 10 * BINS)) < np.array([[0.1], [0.4], [0.7]])


def outputs_of(name):
    return zip(algorithms(RANDOM)[name](FEATURES, TARGET, TRAINED), TRAINED, strict=True)


@pytest.mark.parametrize(
    ("name", "peer"),
    [("stronger ridge", Ridge(5)), ("1-NN", KNeighborsRegressor(1)), ("5-NN", KNeighborsRegressor(5))],
)
def test_the_quick_learners_predict_what_scikit_learns_do(name, peer):
    for outputs, mask in outputs_of(name):
        expected = peer.fit(FEATURES[mask], TARGET[mask]).predict(FEATURES[~mask])
        assert outputs[~mask] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "peer"),
    [
        ("small tree", DecisionTreeRegressor(max_depth=5, random_state=0)),
        (
            "boosting",
            GradientBoostingRegressor(n_estimators=10, learning_rate=0.3, max_depth=2, min_samples_leaf=8),
        ),
    ],
)
def test_the_quick_trees_fit_their_training_rows_as_scikit_learns_do_on_the_same_bins(name, peer):
    bins = FEATURES.argsort(axis=0).argsort(axis=0) // 10
    for outputs, mask in outputs_of(name):
        assert outputs[mask] == pytest.approx(peer.fit(bins[mask], TARGET[mask]).predict(bins[mask]))
