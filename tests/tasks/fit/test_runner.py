import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.fit.messages import Data, FitRequest, RunData
from bakeoff.tasks.fit.preprocess import preprocessed
from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.learners.builtin import BUILTIN
from bakeoff.tasks.learners.describe import describe
from bakeoff.tasks.learners.factory import EstimatorFactory
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.learners.own_code.user_code import UserCode
from bakeoff.tasks.learners.wrappers import parts_of
from bakeoff.tasks.load.prepare import dataset_from_memory

TRAIN, TEST = np.arange(0, 120, 2), np.arange(1, 120, 2)
SEEN = []


def mixed_table():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": np.where(random.random(120) < 0.2, np.nan, random.normal(size=120)),
            "colour": random.choice(["red", "green", "blue"], 120),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 40, 120), "D"),
            "remark": [" ".join(random.choice(list("abcdefgh"), 9)) + " and so on" for _ in range(120)],
        }
    )


def data_of(X, y, **spec):
    dataset = dataset_from_memory("d", X, y, DatasetSpec(path="-", **spec))
    return Data(dataset.features, dataset.kinds, dataset.given, dataset.rows)


def fit(use, data, seed=0, preprocess=True, train=TRAIN, test=TEST, **params):
    recipe = Learner(cloudpickle.dumps((use, params)), data.rows.target.task, preprocess, ())
    order = FitRequest("d", "l", 0, train, test, np.arange(2), seed, frozenset({"values"}), None)
    outcome = FitRunner(RunData({"d": data}, {("d", "l"): describe(recipe)})).fit(order)
    assert outcome.status == "ok", outcome.error
    return outcome.prediction.take(slice(len(test)))


def labels(table):
    return np.where(table.colour == "red", "hot", "cold")


def test_preprocessing_never_sees_a_test_row():
    table = mixed_table()
    spoiled, others = table.copy(), TEST[1:]
    spoiled.loc[others, "size"] = 1e9
    spoiled.loc[others, "colour"] = "mauve"
    spoiled.loc[others, "day"] = pd.Timestamp("1900-01-01")
    spoiled.loc[others, "remark"] += " unheard of words"
    clean, dirty = (data_of(rows, labels(table), keep=list(table)) for rows in (table, spoiled))
    assert clean.kinds == dirty.kinds == ("number", "category", "date", "text")
    (train, test), (same_train, other_test) = (preprocessed(data, TRAIN, TEST) for data in (clean, dirty))
    np.testing.assert_array_equal(train, same_train)
    np.testing.assert_array_equal(test[0], other_test[0])
    assert not np.array_equal(test[1], other_test[1])


@pytest.mark.parametrize(("name", "task"), [(name, task) for name in BUILTIN for task in BUILTIN[name]])
def test_every_built_in_takes_a_category_only_in_the_test_rows_and_a_column_empty_in_training(name, task):
    table = mixed_table()
    y = labels(table) if task == "classification" else np.sin(np.arange(120))
    table.loc[TEST[:5], "colour"] = "mauve"
    table.loc[TRAIN, "size"] = np.nan
    assert len(fit(name, data_of(table, y)).values) == len(TEST)


def test_probability_columns_stay_matched_where_training_lacks_a_class():
    table = mixed_table()[["colour"]]
    y = labels(table).astype(object)
    y[TEST[0]] = "frozen"
    data = data_of(table, y)
    chances = pd.DataFrame(fit("tree", data).probabilities, columns=data.rows.target.classes)
    assert not chances.frozen.any()
    assert list(chances.hot == 1) == list(table.colour[TEST] == "red")


def watch(rows):
    SEEN.append(rows)
    return rows[["size"]]


@pytest.mark.parametrize("inside_search", [False, True])
def test_a_pipeline_gets_the_feature_columns_as_a_frame_and_nothing_else(inside_search):
    table = mixed_table().assign(y=labels, patient=np.arange(120) // 3)
    learner = make_pipeline(FunctionTransformer(watch), DecisionTreeClassifier())
    if inside_search:
        learner = GridSearchCV(learner, {"decisiontreeclassifier__max_depth": [1, 2]}, cv=2)
    SEEN.clear()
    fit(learner, data_of(table, None, target="y", group="patient", drop=["day", "remark"]))
    assert {tuple(rows.columns) for rows in SEEN} == {("size", "colour")}
    assert SEEN[0]["size"].isna().any()


def test_a_fit_follows_the_runs_seed_unless_the_user_fixed_its_own():
    data = data_of(mixed_table()[["size"]], labels(mixed_table()))

    def chances(seed, **params):
        return fit("forest", data, seed, n_estimators=3, **params).probabilities.tolist()

    assert chances(1) == chances(1) != chances(2)
    assert chances(1, random_state=5) == chances(2, random_state=5)


@pytest.mark.parametrize(
    "learner", [SVC(), KNeighborsClassifier(4), RandomForestClassifier(4, random_state=0)]
)
def test_labels_taken_from_class_scores_are_those_that_predict_gives(learner):
    random = np.random.default_rng(1)
    X, y = random.normal(size=(120, 3)), random.integers(0, 2, 120)
    expected = make_pipeline(StandardScaler(), learner).fit(X[TRAIN], y[TRAIN]).predict(X[TEST])
    np.testing.assert_array_equal(fit(learner, data_of(X, y)).values, expected)


@pytest.mark.parametrize("use", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
def test_boosting_libraries_work_by_import_path_with_text_labels(use):
    iris = load_iris()
    data = data_of(iris.data, iris.target_names[iris.target])
    train, test = np.arange(0, 150, 2), np.arange(1, 150, 2)
    said = fit(use, data, train=train, test=test, n_estimators=20, n_jobs=1)
    assert (said.values == data.rows.target.values[test]).mean() > 0.85


@pytest.mark.parametrize("name", ["linear", "naive_bayes", "boosting"])
def test_a_sparse_matrix_serves_learners_that_need_a_dense_one_too(name):
    y = np.arange(120) // 2 % 2
    X = sparse.hstack([sparse.random(120, 30, 0.1, random_state=0), sparse.csr_array(y[:, None] * 1.0)])
    assert (fit(name, data_of(X, y)).values == y[TEST]).mean() > 0.9


def test_nested_estimators_get_seeds_of_their_own_and_a_lone_one_gets_the_fits_seed():
    def seeds(learner):
        factory = EstimatorFactory(
            Learner(cloudpickle.dumps((learner, {})), "classification", True, ()), UserCode((), {})
        )
        return [part.random_state for part in parts_of(factory.make(7)) if hasattr(part, "random_state")]

    tree = DecisionTreeClassifier()
    voting = VotingClassifier([(name, tree) for name in "abc"])
    assert seeds(tree) == seeds(make_pipeline(StandardScaler(), tree)) == [7]
    assert len(set(seeds(voting))) == 3
    assert seeds(voting) == seeds(voting)


class HidesItsSVC:
    def fit(self, X, y):
        self.inner = SVC(decision_function_shape="ovo").fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)

    def decision_function(self, X):
        return self.inner.decision_function(X)


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize(
    "learner",
    [
        SVC(),
        SVC(decision_function_shape="ovo"),
        GridSearchCV(make_pipeline(SVC()), {"svc__decision_function_shape": ["ovo"]}, cv=2),
        HidesItsSVC(),
    ],
)
def test_scores_for_pairs_of_classes_become_one_column_a_class(learner, classes):
    X, y = make_blobs(120, centers=classes, cluster_std=2, random_state=0)
    margins = fit(learner, data_of(X, y), preprocess=False).margins
    np.testing.assert_allclose(margins, SVC().fit(X[TRAIN], y[TRAIN]).decision_function(X[TEST]))
