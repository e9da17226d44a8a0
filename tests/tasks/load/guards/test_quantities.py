import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_iris, make_classification

from tests.tasks.load.tables import independent, loaded


@pytest.mark.parametrize("effect", [0, 0.15, 0.6])
def test_counts_are_numbers(effect):
    table = independent(600)
    counts = np.random.default_rng(1).poisson(np.exp(0.3 + effect * table["x0"])).clip(0, 9)
    data = loaded(table.assign(y=counts))
    assert data.rows.target.task == "regression" and "--task classification" in data.notes[0]
    assert loaded(table.assign(y=counts), task="classification").rows.target.classes


def test_equally_common_ratings_are_numbers_unless_declared_categories():
    table = independent(600)
    X, stars = table.drop(columns="y"), pd.qcut(table["y"], 5, labels=False) + 1
    assert loaded(X, stars).rows.target.task == "regression"
    assert loaded(sparse.csr_matrix(X), stars).rows.target.task == "regression"
    assert loaded(X, stars.astype("category")).rows.target.task == "classification"


@pytest.mark.parametrize(
    "data",
    [
        load_digits(return_X_y=True),
        load_iris(return_X_y=True),
        make_classification(600, n_informative=5, n_classes=4, random_state=0),
        make_classification(
            600, n_informative=5, n_classes=5, weights=[0.5, 0.25, 0.12, 0.08], random_state=0
        ),
    ],
)
def test_class_codes_stay_classes(data):
    assert loaded(*data).rows.target.task == "classification"
