import io

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_iris

from bakeoff.tasks.model.messages import InputError


@pytest.mark.parametrize("zero_based", [True, False])
def test_what_scikit_learn_writes_is_read_without_a_suffix_or_a_target(load, zero_based):
    X, y = load_iris(return_X_y=True)
    X[X < 1] = 0
    file = io.BytesIO()
    dump_svmlight_file(X, y, file, zero_based=zero_based, comment="iris")
    dataset = load(file.getvalue(), "iris", target=None)
    np.testing.assert_allclose(dataset.features, X)
    np.testing.assert_array_equal(dataset.rows.target.values, y)


def test_query_ids_comments_and_windows_text_are_read(read):
    table = read("\ufeff+1 qid:3 2:0.5 900000:1 # a\r\n\r\n-1 qid:4 2:1e-2 \r\n", "t.txt")
    expected = {"label": [1, -1], "qid": [3, 4], "f2": [0.5, 0.01], "f900000": [1, 0]}
    assert table.frame.to_dict("list") == expected


@pytest.mark.parametrize("bad", ["1 2:x", "1 3:1 2:1", "1,2 1:1", "1 2"])
def test_a_bad_row_is_refused_by_its_line(read, bad):
    with pytest.raises(InputError, match="line 3 is not a LIBSVM row"):
        read(f"1 1:1\n0 2:1\n{bad}\n1 1:2\n", "t.txt")
