import sys

import cloudpickle
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from bakeoff import InputError
from bakeoff.tasks.learners.describe import describe
from bakeoff.tasks.learners.learner import Learner
from bakeoff.tasks.model.fingerprint import Fingerprint
from tests.running import write

CELL = """
SHIFT = 1

def shifted(x):
    return x + SHIFT

class Model:
    kinds = {"a", "b", "c"}

    def fit(self, X, y, scale=2):
        self.mean = shifted(y.mean()) * scale

    def predict(self, X):
        return [self.mean] * len(X)
"""


def described(use, *search_path, **keys):
    folders = tuple(map(str, search_path))
    return describe(Learner(cloudpickle.dumps((use, {})), "regression", True, folders, **keys))


def key_of_cell(text, file="cell"):
    names = {"__name__": "__main__"}
    exec(compile(text, file, "exec"), names)
    return described(names["Model"]()).key


def test_a_notebook_class_keeps_its_key_when_its_cell_is_run_again():
    assert key_of_cell(CELL) == key_of_cell("\n\n" + CELL, file="another cell") is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [("SHIFT = 1", "SHIFT = 2"), ("x + SHIFT", "x - SHIFT"), ("scale=2", "scale=3"), ('"c"', '"d"')],
)
def test_a_notebook_class_gets_a_new_key_when_anything_that_it_uses_changes(old, new):
    assert key_of_cell(CELL) != key_of_cell(CELL.replace(old, new))


def test_an_upgrade_of_a_library_that_the_learner_imports_changes_its_key(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    write(site / "fancy.py", "from sklearn.linear_model import Ridge as Base\nclass Model(Base): pass")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr("bakeoff.tasks.learners.libraries._providers", lambda: {"fancy": ["fancy"]})
    learners = []
    for version in ("1.0", "1.1"):
        write(site / "fancy.dist-info/METADATA", f"Name: fancy\nVersion: {version}\n")
        learners.append(described("fancy.Model"))
    del sys.modules["fancy"]
    late = "from sklearn.linear_model import Ridge\nclass Late(Ridge):\n def fit(self): __import__('fancy')"
    write(tmp_path / "late.py", late)
    assert described("late.py:Late", tmp_path).versions["fancy"] == "1.1"
    assert [learner.versions["fancy"] for learner in learners] == ["1.0", "1.1"]
    assert learners[0].libraries_key != learners[1].libraries_key


def test_files_of_one_name_in_two_folders_are_kept_apart(tmp_path):
    for name in ("Ridge", "Lasso"):
        write(tmp_path / name / "models.py", "from choice import Model")
        write(tmp_path / name / "choice.py", f"from sklearn.linear_model import {name} as Model")
    built = [described(f"{name}/models.py:Model", tmp_path).description for name in ("Ridge", "Lasso")]
    assert [description.rpartition(".")[2] for description in built] == ["Ridge", "Lasso"]


X, Y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40.0)
PLAIN = {"__name__": "__main__", "np": np}
exec(
    """
class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)
        return self

    def predict(self, X):
        return self.inner.predict(X)

class Descent:
    def __init__(self, lambda_=0.1, is_random=False):
        self.lambda_, self.is_random, self.steps_ = lambda_, is_random, 0
        self.weights = np.random.default_rng().normal(size=2) if is_random else np.zeros(2)

    def fit(self, X, y):
        self.step(X, y)
        return self

    def step(self, X, y):
        self.weights += self.lambda_ * X.T @ (y - X @ self.weights)

    def predict(self, X):
        return X @ self.weights
""",
    PLAIN,
)
Wrapper, Descent = PLAIN["Wrapper"], PLAIN["Descent"]


def factory_of(made):
    return lambda: made


TRAINED = {
    "frozen": lambda: FrozenEstimator(Ridge().fit(X, Y)),
    "frozen step": lambda: make_pipeline(FrozenEstimator(StandardScaler().fit(X)), Ridge()),
    "bound method": lambda: make_pipeline(FunctionTransformer(StandardScaler().fit(X).transform), Ridge()),
    "wrapper": lambda: Wrapper(SGDRegressor(warm_start=True, tol=None)).fit(X, Y),
    "own weights": lambda: Descent().fit(X, Y),
    "nested": lambda: VotingRegressor([("a", Ridge()), ("b", Wrapper(Descent().fit(X, Y)))]),
    "factory": lambda: factory_of(Wrapper(Ridge()).fit(X, Y)),
    "lightgbm": lambda: Wrapper(lightgbm.LGBMRegressor(n_estimators=1, n_jobs=1)).fit(X, Y),
    "xgboost": lambda: Wrapper(xgboost.XGBRegressor(n_estimators=1, n_jobs=1)).fit(X, Y),
}
UNTRAINED = {
    "reset by clone": lambda: make_pipeline(StandardScaler(), SGDRegressor(tol=None)).fit(X, Y),
    "wrapper": lambda: Wrapper(make_pipeline(FunctionTransformer(), Ridge())),
    "own weights": Descent,
    "random weights": lambda: Descent(is_random=True),
    "lightgbm": lambda: Wrapper(lightgbm.LGBMRegressor()),
    "xgboost": lambda: Wrapper(xgboost.XGBRegressor()),
}


@pytest.mark.parametrize("case", TRAINED)
def test_a_learner_that_arrives_trained_is_refused_unless_it_says_so(case):
    with pytest.raises(InputError, match=r"already trained.*pretrained: true"):
        described(TRAINED[case]())
    assert "values" in described(TRAINED[case](), pretrained=True).gives


@pytest.mark.parametrize("case", UNTRAINED)
def test_a_learner_that_is_untrained_or_can_be_reset_is_taken(case):
    assert "values" in described(UNTRAINED[case]()).gives


class Tensor:
    """Like PyTorch's, its pickle holds its address in memory."""

    def __init__(self, values):
        self._values = np.array(values)

    def __dlpack__(self, **options):
        return self._values.__dlpack__(**options)

    def data_ptr(self):
        return id(self)

    def __reduce__(self):
        return Tensor, (self._values, self.data_ptr())


def test_a_tensor_is_hashed_by_its_values():
    one, same, other = Tensor([1.0]), Tensor([1.0]), Tensor([2.0])
    assert Fingerprint().of(one) == Fingerprint().of(same) != Fingerprint().of(other)
