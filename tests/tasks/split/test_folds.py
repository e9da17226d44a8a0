"""Splits that come with the data: a test file, or a fold column."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import PredefinedSplit

import bakeoff
from bakeoff.tasks.config.dataset import DatasetSpec, Resampling
from bakeoff.tasks.load.prepare import load_dataset
from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.split.choose import choose_splits
from bakeoff.tasks.store.parquet import read_rows, read_scores
from tests.tasks.load.tables import drifting, independent, loaded, visits
from tests.tasks.split.samples import as_lists

TABLE = independent(120)
TRAIN, TEST = TABLE[:80], TABLE[80:]
ROWS = np.arange(120)


def from_files(folder, train, test, suffix="csv", **options):
    train.to_csv(folder / "train.csv", index=False)
    getattr(test, f"to_{suffix}")(folder / f"test.{suffix}", index=False)
    spec = DatasetSpec(path=str(folder / "train.csv"), test=folder / f"test.{suffix}", target="y", **options)
    return load_dataset("t", spec)


def splits_of(dataset, **resampling):
    return choose_splits(dataset, Resampling(**resampling), METRICS["mse"])


def test_a_test_file_is_the_one_test_set_whatever_the_order_and_case_of_its_columns(tmp_path):
    dataset = from_files(tmp_path, TRAIN, TEST.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1))
    splits = splits_of(dataset, seed=3)
    assert (splits.scheme, as_lists(splits)) == ("holdout", [(list(range(80)), list(range(80, 120)))])
    assert dataset.features.to_numpy() == pytest.approx(TABLE.drop(columns="y").to_numpy())
    assert splits_of(dataset, **splits.resampling.model_dump()).resampling.seed == 3


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_column_has_one_kind_in_both_files(tmp_path, suffix):
    days = pd.Series(pd.date_range("2024-01-01", periods=120))
    train = TRAIN.assign(
        id=range(80),
        size=["1", "2", "S", "XL"] * 20,
        price=["1,5", "2,25"] * 40,
        day=days.dt.strftime("%d/%m/%Y"),
    )
    test = TEST.assign(id=range(40), size=[1, 2] * 20, price=[1.5, 2.25] * 20, day=days)
    features = from_files(tmp_path, train, test, suffix, independent_rows=True).features
    assert "id" not in features
    assert set(features["size"][80:]) == {"1", "2"} < set(features["size"][:80])
    assert features["price"].tolist() == [1.5, 2.25] * 60
    assert features["day"].tolist() == days.tolist()


def test_a_dropped_column_may_be_absent_from_the_test_file(tmp_path):
    assert "x1" not in from_files(tmp_path, TRAIN, TEST.drop(columns="x1"), drop="x1").features


@pytest.mark.parametrize(
    ("train", "test", "options", "message"),
    [
        (TRAIN, TEST.drop(columns="y"), {}, 'test.csv has no column "y", so its rows cannot be scored'),
        (TRAIN, TEST.drop(columns="x1"), {}, 'does not have "x1".*--drop'),
        (TRAIN, TEST.assign(y=np.nan), {}, "no test row has a target"),
        (TRAIN.assign(w=1), TEST.assign(w=-1), {"weight": "w"}, "line 2 of test.csv"),
        (TRAIN.assign(y=["a", "b"] * 40), TEST.assign(y=["a.", "b."] * 20), {}, "Spell the classes"),
        (TRAIN.assign(g=ROWS[:80] % 9), TEST.assign(g=1), {"group": "g"}, "group on both sides.*--test"),
        (TRAIN.assign(t=ROWS[:80]), TEST.assign(t=ROWS[:40]), {"time": "t"}, "no earlier than.*--test"),
        (visits()[:300], visits()[300:], {}, "--group mouse"),
        (drifting()[:300], drifting()[300:], {}, 'order of "day".*--independent-rows'),
        (TRAIN, TEST, {"fold_column": "x1"}, "Leave one out"),
    ],
)
def test_a_test_file_that_leaks_or_does_not_match_is_refused(tmp_path, train, test, options, message):
    with pytest.raises(InputError, match=message):
        splits_of(from_files(tmp_path, train, test, **options))


def test_copies_of_training_rows_in_the_test_file_are_warned_of(tmp_path):
    splits = splits_of(from_files(tmp_path, TRAIN, TABLE[60:]))
    assert "--test put identical rows on both sides" in splits.warnings[0]


@pytest.mark.parametrize(
    ("folds", "scheme"), [(ROWS % 4, "kfold"), (ROWS % 4 - 1, "subsample"), (ROWS % 2 - 1, "holdout")]
)
def test_a_fold_column_gives_the_splits_of_predefined_split(folds, scheme):
    dataset = loaded(TABLE.assign(fold=folds), fold_column="fold")
    splits = splits_of(dataset)
    assert splits.scheme == scheme and "fold" not in dataset.features
    assert as_lists(splits) == [(a.tolist(), b.tolist()) for a, b in PredefinedSplit(folds).split()]


def test_rows_marked_train_are_never_tested():
    splits = splits_of(loaded(TABLE.assign(part=np.where(ROWS < 90, "Train", "Test")), fold_column="part"))
    assert as_lists(splits) == [(list(range(90)), list(range(90, 120)))]


@pytest.mark.parametrize(
    ("folds", "resampling", "message"),
    [
        (1, {}, "only one value"),
        ([None, *ROWS[1:] % 3], {}, "row 1.*has no fold"),
        (["train", "valid", "test"] * 40, {}, "not clear which rows"),
        (ROWS % 3, {"splits": 5}, "--fold-column and --splits both say"),
    ],
)
def test_a_fold_column_that_cannot_be_used_is_refused(folds, resampling, message):
    with pytest.raises(InputError, match=message):
        splits_of(loaded(TABLE.assign(fold=folds), fold_column="fold"), **resampling)


def test_a_run_on_a_test_set_gives_scikit_learns_score_and_stores_its_weights(prefect, tmp_path):
    X, y = TABLE.drop(columns="y").assign(w=np.linspace(1, 2, 120)), TABLE["y"]
    learners = {"plain": LinearRegression(), "dummy": "dummy"}
    options = {"weight": "w", "metric": "mse", "store": tmp_path, "workers": 1, "progress": False}
    bakeoff.compare(learners, X[:80], y[:80], test=(X[80:], y[80:]), **options)
    folder = next(tmp_path.rglob("scores.parquet")).parent
    scores = read_scores(folder)
    weights = X.pop("w")
    predicted = LinearRegression().fit(X[:80], y[:80], weights[:80]).predict(X[80:])
    assert read_rows(folder, scores)["data"].rows.target.weights.tolist() == weights.tolist()
    assert scores.loc[scores["learner"] == "plain", "score"].item() == pytest.approx(
        mean_squared_error(y[80:], predicted, sample_weight=weights[80:])
    )
