import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, StackingClassifier
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LogisticRegression, LogisticRegressionCV, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from bakeoff.tasks.fit.train import train
from bakeoff.tasks.model.rows import Rows, Target

pytestmark = [
    pytest.mark.filterwarnings("error:The learner's own"),
    pytest.mark.filterwarnings("ignore::FutureWarning"),
]

RANDOM = np.random.default_rng(0)
GROUPS, TIMES = RANDOM.permutation(np.arange(180) // 6), RANDOM.permutation(np.arange(180) // 2)
Y = RANDOM.integers(0, 2, 180)
X = np.column_stack([GROUPS, TIMES, RANDOM.normal(size=180) + Y]).astype(float)
CLASSES = Target(Y, (0, 1), 1)
SEEN = []


class Spy(ClassifierMixin, BaseEstimator):
    """Records the rows that it was trained on beside those that it is asked about."""

    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y):
        self.rows_, self.classes_ = X, np.unique(y)
        return self

    def predict_proba(self, X):
        SEEN.append((self.rows_, X))
        return np.full((len(X), 2), 0.5)

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def search(cv, inner=None):
    return GridSearchCV(inner or Spy(), {} if inner else {"unused": [0, 1]}, cv=cv, error_score="raise")


WRAPPERS = {
    "search": search,
    "in a pipeline": lambda cv: make_pipeline(FunctionTransformer(), search(cv)),
    "calibrated": lambda cv: CalibratedClassifierCV(Spy(), cv=cv),
    "stacked search": lambda cv: StackingClassifier([("a", search(cv))], cv=cv),
    "three deep": lambda cv: search(cv, CalibratedClassifierCV(search(cv), cv=cv, ensemble=False)),
    "candidate": lambda cv: GridSearchCV(Pipeline([("last", Spy())]), {"last": [search(cv)]}, cv=cv),
}


@pytest.mark.parametrize("cv", [3, GroupKFold(3), KFold(3, shuffle=True, random_state=0)], ids=str)
@pytest.mark.parametrize("name", WRAPPERS)
def test_no_inner_fold_has_a_group_on_both_sides(name, cv):
    SEEN.clear()
    train(WRAPPERS[name](cv), X, Rows(CLASSES, GROUPS))
    assert len(SEEN) >= 3
    assert not any(set(trained[:, 0]) & set(tested[:, 0]) for trained, tested in SEEN)


@pytest.mark.parametrize("cv", [None, ShuffleSplit(2, random_state=0)], ids=str)
@pytest.mark.parametrize("name", ["search", "in a pipeline", "candidate"])
def test_a_search_trains_on_the_past(name, cv):
    SEEN.clear()
    train(WRAPPERS[name](cv), X, Rows(CLASSES, times=TIMES))
    assert len(SEEN) >= 4
    assert all(trained[:, 1].max() < tested[:, 1].min() for trained, tested in SEEN)


def test_stacking_holds_out_whole_blocks_of_time():
    SEEN.clear()
    train(StackingClassifier([("a", Spy())]), X, Rows(CLASSES, times=TIMES))
    assert len(SEEN) == 5
    for trained, tested in SEEN:
        assert not ((trained[:, 1] >= tested[:, 1].min()) & (trained[:, 1] <= tested[:, 1].max())).any()


@pytest.mark.parametrize(
    ("learner", "result", "cv"),
    [
        (LassoCV(), "mse_path_", None),
        (RidgeCV(), "best_score_", None),
        (LogisticRegressionCV(Cs=3, max_iter=500), "coef_", GroupKFold()),
        (RFECV(LogisticRegression(max_iter=500)), "ranking_", GroupKFold()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_estimators_that_tune_themselves_match_scikit_learn_with_group_folds(learner, result, cv):
    target = CLASSES if cv else Target(Y + GROUPS % 3.0)
    expected = clone(learner).set_params(cv=list(GroupKFold().split(X, Y, GROUPS))).fit(X, target.values)
    found = train(clone(learner).set_params(cv=cv), X, Rows(target, GROUPS)).estimator
    np.testing.assert_allclose(getattr(found, result), getattr(expected, result))


def test_a_target_encoder_does_not_encode_a_row_from_its_own_group():
    pytest.importorskip("sklearn", minversion="1.9")
    y = GROUPS % 2
    learner = make_pipeline(TargetEncoder(), Spy())
    encoded = train(learner, X[:, :1], Rows(Target(y, (0, 1), 1), GROUPS)).estimator[-1].rows_
    assert np.ptp(encoded) < 0.2


def test_a_learner_that_resamples_its_rows_still_fits_and_says_so():
    learner = OneVsOneClassifier(GridSearchCV(LogisticRegression(), {"C": [1]}))
    with pytest.warns(UserWarning, match="could not follow the groups"):
        train(learner, X[:, 2:], Rows(Target(TIMES % 3, (0, 1, 2)), GROUPS))


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_boosting_stops_early_where_it_only_memorises_groups(in_pipeline):
    random, groups = np.random.default_rng(0), np.arange(4000) // 10
    features, y = random.normal(size=(400, 3))[groups], random.normal(size=400)[groups]
    booster = HistGradientBoostingRegressor(early_stopping=True, max_iter=40, random_state=0)
    assert clone(booster).fit(features, y).n_iter_ == 40
    learner = make_pipeline(FunctionTransformer(), booster) if in_pipeline else booster
    train(learner, features, Rows(Target(y), groups))
    assert booster.n_iter_ < 25


@pytest.mark.parametrize(
    ("classes", "options", "rounds"),
    [(0, {}, 59), (0, {"scoring": "r2"}, 59), (2, {}, 49), (3, {"scoring": "accuracy"}, 13)],
)
def test_boosting_stops_where_scikit_learn_1_9_does_given_the_held_out_groups(classes, options, rounds):
    random, groups = np.random.default_rng(0), np.arange(600) // 5
    features = random.normal(size=(600, 3)).round(1)  # Releases differ in how they bin many values.
    y = features[:, 0] + random.normal(size=600) / 2
    target = Target(np.digitize(y, [0, 1][: classes - 1]), tuple(range(classes))) if classes else Target(y)
    kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
    booster = kind(early_stopping=True, max_leaf_nodes=4, random_state=0, **options)
    train(booster, features, Rows(target, groups))
    assert booster.n_iter_ == rounds


def test_a_search_leaves_the_runs_gap_before_the_rows_that_it_tests():
    SEEN.clear()
    train(GridSearchCV(Spy(), {"unused": [0]}, cv=3, refit=False), X, Rows(CLASSES, times=TIMES, gap=4))
    assert [asked[:, 1].min() - known[:, 1].max() for known, asked in SEEN] == [5, 5, 5]
