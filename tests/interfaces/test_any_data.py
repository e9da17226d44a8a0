"""Any X, several targets and any y, in whole runs."""

import json
import os
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.datasets import make_multilabel_classification, make_regression
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, r2_score
from sklearn.model_selection import KFold, cross_validate
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import bakeoff
from tests.mixes.interfaces import shell

RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.normal(size=(90, 2, 3)).astype(np.float32)
CLASSES = (IMAGES[:, 0, 0] > 0).astype(int)
FOLDS = KFold(3, shuffle=True, random_state=0)
QUIET = {"progress": False, "workers": 1}


def flattened(check):
    def flatten(X):
        assert check(X)
        return np.array([np.load(row) if isinstance(row, Path) else row for row in X]).reshape(len(X), -1)

    return make_pipeline(FunctionTransformer(flatten), LogisticRegression())


def test_images_reach_the_learner_as_they_are_and_are_reused_and_refitted(prefect):
    learners = {"mine": flattened(lambda X: (X.dtype, X.ndim) == (np.float32, 3)), "dummy": "dummy"}
    report = bakeoff.compare(learners, IMAGES, CLASSES, cv=FOLDS, metric="accuracy", **QUIET)
    expected = cross_validate(learners["mine"], IMAGES, CLASSES, cv=FOLDS)["test_score"]
    assert report.scores.query("learner == 'mine'").score.tolist() == pytest.approx(expected)
    assert "X is no table, so the rows were only checked for exact copies" in " ".join(repr(report).split())
    assert (report.refit().predict(IMAGES) == CLASSES).mean() > 0.9
    assert (
        bakeoff.compare(learners, IMAGES.copy(), CLASSES, cv=FOLDS, **QUIET).to_dict()["fits"]["reused"] == 6
    )
    assert bakeoff.compare(learners, -IMAGES, CLASSES, cv=FOLDS, **QUIET).to_dict()["fits"]["reused"] == 0


def test_files_with_one_content_stay_on_one_side_and_a_changed_file_is_noticed(prefect, tmp_path):
    paths = [tmp_path / f"{number}.npy" for number in range(60)]
    for number, path in enumerate(paths):
        np.save(path, IMAGES[number % 30])
    learners = {"mine": flattened(lambda X: isinstance(X, list)), "dummy": "dummy"}
    report = bakeoff.compare(learners, paths, np.tile(CLASSES[:30], 2), rounds=1, **QUIET)
    splits = pd.read_parquet(report.folder / "splits.parquet")
    assert report.exit_code == 0
    assert not any(
        set(train % 30) & set(test % 30) for train, test in zip(splits.train, splits.test, strict=True)
    )
    np.save(paths[0], IMAGES[80])
    with pytest.raises(bakeoff.InputError, match="has changed"):
        report.refit()


class Float32(BaseEstimator):
    def fit(self, X, y):
        assert (X.dtype, y.dtype, y.ndim) == (np.float32, np.float32, 2)
        self.mean_ = y.mean()

    def predict(self, X):
        assert X.dtype == np.float32
        return np.full((len(X), 1), self.mean_)


def test_a_float32_table_stays_float32(prefect):
    X, y = pd.DataFrame(IMAGES[:, 0]).assign(kind=["a", "b"] * 45), IMAGES[:, 1, :1]
    report = bakeoff.compare({"mine": Float32(), "dummy": "dummy"}, X, y, rounds=1, **QUIET)
    assert (report.exit_code, report.refit("mine").predict(X).shape) == (0, (90, 1))


def test_several_labels_score_as_in_scikit_learn_whatever_the_learner_takes(prefect):
    X, y = make_multilabel_classification(150, 8, n_classes=3, random_state=0)
    tree = DecisionTreeClassifier(random_state=0)
    scorers = ["f1_samples", "f1_micro", "f1_macro", "accuracy", "roc_auc"]
    learners = {
        "linear": "linear",
        "tree": tree,
        "lightgbm": {"use": "lightgbm", "params": {"n_estimators": 5}},
    }
    report = bakeoff.compare(learners, X, y, cv=FOLDS, metric=scorers, **QUIET)
    assert report.exit_code == 0
    for name, model in {
        "linear": MultiOutputClassifier(LogisticRegression(max_iter=1000)),
        "tree": tree,
    }.items():
        expected = cross_validate(make_pipeline(StandardScaler(), model), X, y, cv=FOLDS, scoring=scorers)
        found = report.scores[report.scores.learner == name].groupby("metric", sort=False).score.mean()
        assert found.tolist() == pytest.approx([expected[f"test_{scorer}"].mean() for scorer in scorers])
    result = report.to_dict()["datasets"][0]
    assert [(part["name"], part["metric"]) for part in result["targets"]] == [
        (f"y{at}", "f1") for at in range(3)
    ]
    assert bakeoff.load(report.folder, sigma=1).to_dict()["datasets"][0]["targets"] == result["targets"]
    assert [report.refit(name).predict(X).shape for name in learners] == [y.shape] * 3


def test_targets_with_gaps_in_a_table_get_a_verdict_that_no_unit_decides(prefect):
    X, y = make_regression(200, 4, n_targets=2, noise=20, random_state=0)
    table = pd.DataFrame(X).add_prefix("x").assign(a=y[:, 0], b=np.where(np.arange(200) % 4, y[:, 1], np.nan))
    reports = []
    for scale in (1, 1e6):
        table.assign(b=table.b * scale).to_csv("t.csv", index=False)
        options = "--learners", "linear,knn", "--rounds", 1, "--workers", 1
        reports.append(shell("compare", "t.csv", "--target", "A", "--target", "b", *options)[1])
    plain, scaled = (report["datasets"][0] for report in reports)
    assert scaled["comparisons"][0]["interval"] == pytest.approx(plain["comparisons"][0]["interval"])
    assert [(part["name"], part["rows"]) for part in plain["targets"]] == [("a", 200), ("b", 150)]
    split = pd.read_parquet(Path(reports[0]["files"]["folder"], "splits.parquet")).iloc[0]
    scaler = StandardScaler().fit(X[split.train])
    train, test = (rows[rows % 4 > 0] for rows in (split.train, split.test))
    said = Ridge().fit(scaler.transform(X[train]), y[train, 1]).predict(scaler.transform(X[test]))
    assert plain["targets"][1]["estimates"][0]["scores"][0] == pytest.approx(r2_score(y[test, 1], said))
    assert shell("refit", reports[1]["files"]["folder"], "--output", "model.joblib")[0] == 0
    assert joblib.load("model.joblib").predict(table).shape == (200, 2)


def test_predictions_of_several_labels_are_read_from_a_wide_or_long_file_or_from_arrays(prefect):
    truth = pd.DataFrame(RANDOM.random((200, 2)) < 0.4, columns=["rate", "heart_rate"]).astype(int)
    said = {
        name: (skill * truth + RANDOM.random((200, 2))) / (skill + 1)
        for name, skill in [("good", 0.8), ("poor", 0.1)]
    }
    wide = pd.concat([truth, *(cells.add_prefix(f"{name}_") for name, cells in said.items())], axis=1)
    long = pd.concat(
        truth.join(cells.add_prefix("pred:")).assign(model=name, id=range(200))
        for name, cells in said.items()
    )
    found = [bakeoff.compare_predictions(truth, said, metric="f1_micro").to_dict()]
    for table in (wide, long.sample(frac=1, random_state=0)):
        table.to_csv("p.csv", index=False)
        found.append(
            shell("predictions", "p.csv", "--truth", "rate", "--truth", "heart_rate", "--metric", "f1_micro")[
                1
            ]
        )
    for result in (report["datasets"][0] for report in found):
        means = {estimate["learner"]: estimate["mean"] for estimate in result["estimates"]}
        assert means == pytest.approx(
            {name: f1_score(truth, cells > 0.5, average="micro") for name, cells in said.items()}
        )
        assert [part["choice"]["could_be_best"] for part in result["targets"]] == [["good"]] * 2
    wide.drop(columns="poor_rate").to_csv("p.csv", index=False)
    assert (
        'but no "poor:rate"' in shell("predictions", "p.csv", "--truth", "rate", "--truth", "heart_rate")[1]
    )


class Columns(BaseEstimator):
    def __init__(self, count=2):
        self.count = count

    def fit(self, X, y):
        self.kind_ = y.dtype

    def predict(self, X):
        return X[:, : self.count]


SURVIVAL = np.array(
    list(zip(CLASSES, IMAGES[:, 0, 0], strict=True)), dtype=[("event", bool), ("time", float)]
)


@pytest.mark.parametrize(
    ("y", "first"),
    [
        (SURVIVAL, lambda y: y["time"]),
        (IMAGES, lambda y: y[:, 0, 0]),
        (
            [[float(row[0, 0])] * (1 + at % 3) for at, row in enumerate(IMAGES)],
            lambda y: np.array([row[0] for row in y]),
        ),
    ],
    ids=["structured", "three axes", "ragged"],
)
def test_any_y_and_predictions_with_columns_pass_through_and_are_stored(prefect, y, first):
    def miss(truth, said):
        return np.abs(first(truth) - said[:, -1]).mean()

    learners = {f"{count} columns": {"use": Columns(count), "preprocess": "none"} for count in (2, 3)}
    X = IMAGES[:, 0, [1, 0, 2]]
    test = {"test": (X[60:], y[60:])} if isinstance(y, np.ndarray) else {"rounds": 1}
    report = bakeoff.compare(learners, X[:60], y[:60], metric=miss, higher_is_better=False, **test, **QUIET)
    assert (report.choice.could_be_best, report.estimates["mean"][0]) == (("2 columns",), 0)
    assert len(pd.read_parquet(report.folder / "predictions.parquet")["values"].iloc[-1]) == 3
    assert (
        len(pd.read_parquet(report.folder / "columns-1.parquet")) == report.to_dict()["datasets"][0]["rows"]
    )


@pytest.mark.parametrize(
    ("learners", "X", "y", "message"),
    [
        (
            ["dummy", "forest"],
            IMAGES,
            CLASSES,
            r"forest needs a table, but X has float32 rows of shape \(2, 3\)",
        ),
        (["dummy", "tree"], IMAGES, CLASSES[1:], "y has 89 rows, but X has 90"),
        (["dummy", "tree"], IMAGES[:, 0], SURVIVAL, "mse cannot score this y"),
        (
            ["dummy", "tree"],
            IMAGES[:, 0],
            pd.DataFrame({"a": ["x", "y"] * 45, "b": IMAGES[:, 1, 0]}),
            "all be numbers",
        ),
        (
            ["dummy", "tree"],
            [(row for row in IMAGES) for _ in range(90)],
            CLASSES,
            "cannot be sent to a worker",
        ),
    ],
)
def test_what_cannot_work_is_refused(learners, X, y, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare(learners, X, y)


def test_a_prediction_of_the_wrong_shape_fails_the_fit_in_plain_words(prefect):
    report = bakeoff.compare({"wide": Columns(), "dummy": "dummy"}, IMAGES[:, 0], IMAGES[:, 1, 0], **QUIET)
    assert (
        report.scores.error[0]
        == "predict gave shape (30, 2) for 30 rows, but mse needs one value for each row"
    )


class Recording(DummyClassifier):
    def __init__(self, diary=""):
        super().__init__()
        self.diary = diary

    def fit(self, X, y):
        started = time.time()
        time.sleep(0.3)
        with Path(self.diary).open("a") as diary:
            print(
                json.dumps([os.environ["CUDA_VISIBLE_DEVICES"], os.getpid(), started, time.time()]),
                file=diary,
            )
        return super().fit(X, y)


@pytest.mark.parametrize("cluster", [None, "local"])
def test_each_fit_has_a_gpu_to_itself_while_other_learners_run_beside_it(
    prefect, tmp_path, monkeypatch, cluster
):
    diary = tmp_path / "diary"
    learners = {"a": {"use": Recording(str(diary)), "gpu": True}, "on cores": Recording(str(diary))}
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(bakeoff.InputError, match="no GPU is visible"):
        bakeoff.compare(learners, "sklearn:iris", cluster=cluster)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    assert bakeoff.compare(learners, "sklearn:iris", rounds=3, workers=3, cluster=cluster).exit_code == 0
    fits = pd.read_json(diary, lines=True, dtype=False).set_axis(["gpu", "process", "start", "end"], axis=1)
    assert (set(fits.gpu), (fits.gpu == "").sum()) == ({"3", "5", ""}, 9)
    for _, on_gpu in fits[fits.gpu != ""].sort_values("start").groupby("gpu"):
        assert on_gpu.process.nunique() == 1
        assert (on_gpu.start[1:].to_numpy() >= on_gpu.end[:-1].to_numpy()).all()
