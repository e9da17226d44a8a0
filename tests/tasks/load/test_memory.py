import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory
from bakeoff.tasks.model.messages import InputError

X = np.random.default_rng(0).normal(size=(30, 3))
Y = np.arange(30) % 2


def passed(X, y, groups=None, times=None, **options):
    return dataset_from_memory("t", X, y, DatasetSpec(path="", **options), groups=groups, times=times)


def test_a_frame_gives_the_data_set_of_its_file(orders, load):
    from_file = load(orders)
    for data in (passed(orders, None, target="label"), passed(orders.drop(columns="label"), orders["label"])):
        pd.testing.assert_frame_equal(data.features, from_file.features, check_exact=True)
        assert data.rows.target.values.tolist() == from_file.rows.target.values.tolist()
        assert (data.target_name, data.notes) == ("label", from_file.notes)


def test_learners_are_given_the_callers_types_without_target_group_or_id(orders):
    frame = orders.astype({"city": "category", "price": "float32"}).assign(
        id=range(60), shop=list("abc") * 20
    )
    frame = frame.set_axis([7] * 60)
    frame.iloc[0, frame.columns.get_loc("label")] = None
    before = frame.copy()
    data = passed(frame, None, target="label", group="shop")
    pd.testing.assert_frame_equal(data.given, before.drop(columns=["label", "shop", "id"]).iloc[1:])
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "names", [[0, 1, 2], ["a", "a", "target"], pd.MultiIndex.from_product([["a"], list("xyz")])]
)
def test_column_names_become_distinct_text_and_stay_the_callers_in_given(names):
    data = passed(pd.DataFrame(X, columns=names), Y)
    assert len({name for name in data.features if isinstance(name, str)}) == 3
    assert list(data.given.columns) == list(names)
    np.testing.assert_array_equal(data.features, X)


@pytest.mark.parametrize(
    "y", [Y, list(Y), Y[:, None], pd.Series(Y), pd.DataFrame(Y), pd.Categorical(Y), Y * 1.0]
)
@pytest.mark.parametrize("rows", [X, X.tolist()])
def test_arrays_and_lists_give_the_same_data_set(rows, y):
    data = passed(rows, y)
    np.testing.assert_array_equal(data.given, X)
    assert data.fingerprint == passed(X, Y).fingerprint


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_documents_are_given_in_one_dimension(container):
    documents = [f"word{n}" for n in range(30)]
    data = passed(container(documents), Y)
    assert (data.given.tolist(), data.features.shape) == (documents, (30, 1))


def test_a_column_of_lists_is_warned_of():
    assert 'Lists in "vector"' in passed(pd.DataFrame({"vector": list(X)}), Y).warnings[0]


def test_a_list_may_mix_numbers_and_words():
    data = passed([[1.5, "a"], [2.5, "b"], [None, "a"]], ["p", "q", "p"])
    assert data.kinds == ("number", "category")
    assert data.given[0, 0] == 1.5


@pytest.mark.parametrize("labels", [("0", "1"), (False, True), ("NA", "other"), (" no", " yes")])
def test_classes_are_the_callers_own(labels):
    assert repr(passed(X, np.array(labels * 15)).rows.target.classes) == repr(labels)


@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_stays_sparse_and_unchanged(container):
    dense = np.vstack([np.where(X > -1, X, 0), X[:1], X[:1]]).astype(np.float32)
    dense[1, 1] = np.inf
    matrix = container(dense)
    data = passed(matrix, [None, *Y[1:], 1, 1])
    assert (data.features.format, data.kinds, data.given.dtype) == ("csr", (), np.float32)
    np.testing.assert_array_equal(data.features.toarray(), np.where(np.isinf(dense), np.nan, dense)[1:])
    np.testing.assert_array_equal(matrix.toarray(), dense)
    assert data.rows.repeats.tolist() == [*range(30), 29]


def test_groups_and_times_may_be_arrays():
    data = passed(X, Y, groups=list("abc") * 10, times=pd.date_range("2024", periods=30)[::-1])
    assert data.features.shape == data.given.shape == X.shape
    assert data.rows.groups.tolist() == [0, 1, 2] * 10
    assert data.rows.times.tolist() == list(range(29, -1, -1))


def test_the_fingerprint_covers_what_only_given_shows():
    frame = pd.DataFrame({"x": Y * 2, "word": ["a", "b", "c"] * 10})
    forms = [
        frame,
        frame.astype({"x": "int8"}),
        frame.astype({"word": "category"}),
        frame.astype({"word": pd.CategoricalDtype(list("cba"))}),
        frame.replace({"a": "a "}),
        frame.set_axis(range(1, 31)),
        frame.to_numpy(),
        sparse.csr_array(X),
        sparse.csr_array(np.where(X[0, 0] == X, 0, X)),
    ]
    assert len({passed(form, Y).fingerprint for form in forms}) == len(forms)


@pytest.mark.parametrize(
    ("rows", "y", "options", "said"),
    [
        (X, Y[1:], {}, "y has 29 rows, but X has 30"),
        (X, None, {}, "no target"),
        (X, Y, {"target": "1"}, "both y and a target column"),
        (X, Y, {"groups": [1, 2]}, "groups has 2"),
        (sparse.csr_array(X), Y, {"drop": ["1"]}, "no named columns"),
        (X[:0], [], {}, "y is empty"),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(rows, y, options, said):
    with pytest.raises(InputError, match=said):
        passed(rows, y, **options)
