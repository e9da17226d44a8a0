"""The figures are those of the README beside the files, counted with other tools."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory, load_dataset
from tests.shared import shared_file


def load(file, target, **options):
    return load_dataset(file, DatasetSpec(path=str(shared_file(f"tables/{file}")), target=target, **options))


@pytest.mark.parametrize(
    ("file", "target", "rows", "columns", "missing", "classes", "smallest", "dropped", "warnings"),
    [
        ("credit-g.arff", "class", 1000, 21, 0, 2, 300, [], 0),
        ("vote.arff", "Class", 435, 17, 392, 2, 168, [], 0),
        ("labor.arff", "class", 57, 17, 326, 2, 20, [], 0),
        ("soybean.arff", "class", 683, 36, 2337, 19, 8, [], 0),
        ("airline.arff", "passenger_numbers", 144, 2, 0, 0, None, [], 0),
        ("zoo.arff", "type", 101, 18, 0, 7, 4, ["animal"], 0),
        ("australian_sparse.arff", "Y", 85, 15, 0, 2, 38, [], 0),
        ("titanic.csv", "Survived", 891, 12, 866, 2, 342, ["PassengerId"], 0),
        ("bank.csv", "y", 4521, 17, 0, 2, 521, [], 0),
        ("winequality-red.csv", "quality", 1599, 12, 0, 0, None, [], 0),
        ("adult_first5000.data", "15", 5000, 15, 759, 2, 1221, [], 0),
        ("Telco-Customer-Churn.csv", "Churn", 7043, 21, 11, 2, 1869, ["customerID"], 0),
        ("penguins.csv", "species", 344, 8, 19, 3, 68, [], 0),
        ("concrete.csv", "strength", 1030, 9, 0, 0, None, [], 0),
        ("parkinsons_updrs.csv.gz", "total_UPDRS", 5875, 22, 0, 0, None, [], 1),
        ("bike_sharing_day.csv", "cnt", 731, 16, 0, 0, None, ["instant"], 1),
    ],
)
def test_a_real_file_needs_only_its_target(
    file, target, rows, columns, missing, classes, smallest, dropped, warnings
):
    data = load(file, target)
    assert (len(data.features), len(data.columns)) == (rows, columns)
    assert sum(column.missing for column in data.columns) == missing
    assert len(data.rows.target.classes) == classes
    assert (data.rows.target.class_counts().min() if classes else None) == smallest
    assert [column.name for column in data.columns if column.dropped] == dropped
    assert len(data.warnings) == warnings
    assert (data.stop is not None) == file.startswith("parkinsons")
    assert data.found_time == {"airline.arff": "Date", "bike_sharing_day.csv": "dteday"}.get(file)


@pytest.mark.parametrize(
    ("file", "target", "repeated"),
    [("winequality-red.csv", "quality", 240), ("concrete.csv", "strength", 25)],
)
def test_repeated_rows_are_tied_together(file, target, repeated):
    repeats = load(file, target).rows.repeats
    assert len(repeats) - len(set(repeats)) == repeated


def test_the_messages_on_repeated_subjects_and_a_leak_end_with_their_remedies():
    data = load("parkinsons_updrs.csv.gz", "total_UPDRS")
    assert "--group 'subject#'" in data.stop.problem and "--drop motor_UPDRS" in data.warnings[0]
    data = load("parkinsons_updrs.csv.gz", "total_UPDRS", group="subject#", drop=["motor_UPDRS"])
    assert not data.warnings and not data.stop
    assert data.rows.groups.max() + 1 == 42
    assert "subject#" not in data.features


def test_the_warning_on_a_sum_ends_with_its_remedy():
    said = " ".join(load("bike_sharing_day.csv", "cnt").warnings)
    assert "--drop casual,registered" in said
    data = load("bike_sharing_day.csv", "cnt", drop=["casual", "registered"])
    assert not data.warnings
    assert data.rows.times.tolist() == list(range(731))


def test_arff_cells_equal_those_that_scipy_reads():
    from scipy.io import arff

    theirs = pd.DataFrame(arff.loadarff(shared_file("tables/labor.arff"))[0])
    for name, cells in load("labor.arff", "class").features.items():
        if cells.dtype.kind in "if":
            np.testing.assert_array_equal(cells, theirs[name])
        else:
            assert cells.fillna("?").tolist() == theirs[name].str.decode("ascii").tolist()


@pytest.mark.parametrize(
    ("file", "target"), [("Telco-Customer-Churn.csv", "Churn"), ("titanic.csv", "Survived")]
)
def test_a_file_read_by_pandas_first_gives_the_same_data_set(file, target):
    frame = pd.read_csv(shared_file(f"tables/{file}"))
    ours, theirs = (
        load(file, target),
        dataset_from_memory("t", frame, None, DatasetSpec(path="", target=target)),
    )
    pd.testing.assert_frame_equal(ours.features, theirs.features, check_exact=True)
    assert ours.rows.target.values.tolist() == theirs.rows.target.values.tolist()


def test_na_is_no_class_where_the_file_writes_it_for_missing_numbers():
    data = load("penguins.csv", "sex")
    assert data.rows.target.classes == ("female", "male")
    assert len(data.features) == 344 - 11
