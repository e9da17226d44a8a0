import sys

import cloudpickle
import pytest

from bakeoff.tasks.fit.describe import describe
from bakeoff.tasks.fit.values import Recipe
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


def described(use, *search_path):
    return describe(Recipe(cloudpickle.dumps((use, {})), "regression", True, tuple(map(str, search_path))))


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
    monkeypatch.setattr("bakeoff.tasks.fit.libraries._providers", lambda: {"fancy": ["fancy"]})
    learners = []
    for version in ("1.0", "1.1"):
        write(site / "fancy.dist-info/METADATA", f"Name: fancy\nVersion: {version}\n")
        learners.append(described("fancy.Model"))
    del sys.modules["fancy"]
    assert [learner.versions["fancy"] for learner in learners] == ["1.0", "1.1"]
    assert learners[0].libraries_key != learners[1].libraries_key


def test_files_of_one_name_in_two_folders_are_kept_apart(tmp_path):
    for name in ("Ridge", "Lasso"):
        write(tmp_path / name / "models.py", "from choice import Model")
        write(tmp_path / name / "choice.py", f"from sklearn.linear_model import {name} as Model")
    built = [described(f"{name}/models.py:Model", tmp_path).description for name in ("Ridge", "Lasso")]
    assert [description.rpartition(".")[2] for description in built] == ["Ridge", "Lasso"]
