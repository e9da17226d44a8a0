import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bakeoff.api.stacking import with_test_rows
from bakeoff.tasks.model.messages import InputError

X, Y = np.arange(12.0).reshape(6, 2), np.arange(6)


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, pd.DataFrame, sparse.csr_matrix])
def test_test_rows_follow_the_training_rows_in_the_callers_container(container):
    both, y, start = with_test_rows(container(X[:4]), Y[:4], (container(X[4:]), Y[4:]))
    assert type(both) is type(container(X))
    assert np.array_equal(both.toarray() if sparse.issparse(both) else both, X)
    assert (y.tolist(), start) == (Y.tolist(), 4)


def test_categories_stay_categories_with_their_order():
    train = pd.DataFrame({"size": pd.Categorical(["S", "L"], ["S", "L"], ordered=True)})
    both, _, _ = with_test_rows(train, None, pd.DataFrame({"size": ["XL", "S"]}))
    assert both["size"].tolist() == ["S", "L", "XL", "S"]
    assert both["size"].cat.ordered and both["size"].cat.categories.tolist() == ["S", "L", "XL"]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("test.csv", "same form as the training data"),
        ((X[:, :1], Y), "different numbers of columns"),
        ((X, Y[:3]), "y_test has 3 rows"),
        ((pd.DataFrame(X), Y), "same type"),
    ],
)
def test_a_test_set_that_does_not_match_is_refused(test, message):
    with pytest.raises(InputError, match=message):
        with_test_rows(X, Y, test)
