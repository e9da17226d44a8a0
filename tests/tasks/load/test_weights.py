import numpy as np
import pytest
from scipy import sparse

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.inspection import inspect_table
from bakeoff.tasks.load.prepare import dataset_from_memory, load_dataset, with_classes
from bakeoff.tasks.model.messages import InputError
from tests.tasks.load.tables import independent, loaded

WEIGHTS = np.linspace(0.5, 3, 60)
TABLE = independent(60)


def saved(table, folder, **options):
    table.to_csv(folder / "claims.csv", index=False)
    return DatasetSpec(path=str(folder / "claims.csv"), **{"target": "y", "weight": "w"} | options)


def test_the_weight_column_is_no_feature(tmp_path):
    spec = saved(TABLE.assign(w=WEIGHTS), tmp_path)
    dataset = load_dataset("claims", spec)
    assert dataset.rows.target.weights == pytest.approx(WEIGHTS)
    assert "w" not in dataset.features
    assert inspect_table(spec).weight == "w"


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, lambda frame: frame])
def test_weights_may_be_an_array(container):
    X = container(TABLE.drop(columns="y"))
    dataset = dataset_from_memory("t", X, TABLE["y"], DatasetSpec(path=""), weights=list(WEIGHTS))
    assert dataset.rows.target.weights.tolist() == WEIGHTS.tolist()
    assert dataset.given.shape == dataset.features.shape == (60, 5)


def test_rows_of_weight_0_are_dropped_with_their_class():
    table = TABLE.assign(y=["c"] * 2 + ["a", "b"] * 29, w=[0, 0, *WEIGHTS[2:]])
    dataset = loaded(table, weight="w")
    assert dataset.source_rows.tolist() == list(range(2, 60))
    assert dataset.rows.target.classes == ("a", "b")
    assert "Dropped 2 rows with a weight of 0." in dataset.notes
    assert all(column.missing == 0 for column in dataset.columns)


@pytest.mark.parametrize(
    ("cell", "problem"),
    [(-1, "negative"), (None, "missing"), ("heavy", "not a number"), (np.inf, "infinite")],
)
def test_a_bad_weight_is_refused_with_its_place(tmp_path, cell, problem):
    spec = saved(TABLE.assign(w=[*WEIGHTS[:9], cell, *WEIGHTS[10:]]), tmp_path)
    with pytest.raises(InputError, match=rf'claims.csv, line 11: .*"w" is {problem}'):
        load_dataset("claims", spec)


def test_the_fingerprint_follows_the_weights():
    plain = loaded(TABLE).fingerprint
    one, other = (loaded(TABLE.assign(w=w), weight="w").fingerprint for w in (WEIGHTS, WEIGHTS[::-1]))
    assert len({plain, one, other}) == 3


def test_ratings_keep_their_weights_as_classes():
    dataset = loaded(TABLE.assign(y=np.arange(60) % 4, w=WEIGHTS), weight="w", task="regression")
    assert with_classes(dataset).rows.target.weights.tolist() == WEIGHTS.tolist()
