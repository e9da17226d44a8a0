"""Predictions in several files, in long tables and out of fold."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.datasets import make_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import RepeatedKFold, cross_val_score

import bakeoff
from bakeoff.cli import main
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table
from tests.shared import shared_file
from tests.tasks.external.files import content_of, report_of, table_of

RANDOM = np.random.default_rng(1)
Y = RANDOM.integers(0, 2, 60)
GOOD, POOR = (
    np.clip(0.3 + 0.4 * Y + RANDOM.normal(0, noise, 60), 0.01, 0.99).round(3) for noise in (0.1, 0.3)
)
IDS = np.array([f"r{n}" for n in range(60)])
LOSSES = {"good": sk.log_loss(Y, GOOD), "poor": sk.log_loss(Y, POOR)}


def read(files, truth="y", **options):
    files = files if isinstance(files, dict) else {"results.csv": files}
    tables = {path: table_of(frame.to_csv(index=False), path.split("/")[-1]) for path, frame in files.items()}
    return read_predictions(tables, PredictionsOptions(truth=truth, **options))


def misread(name, truth, **options):
    return read_predictions(
        read_table(shared_file(f"misread/{name}")), PredictionsOptions(truth=truth, **options)
    )


def means(evidence):
    return evidence.fits.groupby("learner", sort=False)["score"].mean().to_dict()


def shuffled(**columns):
    return pd.DataFrame(columns).sample(frac=1, random_state=len(str(columns)))


@pytest.fixture(scope="module")
def out_of_fold():
    features, y = make_regression(60, 3, noise=20, random_state=0)
    cv, models = (
        RepeatedKFold(n_splits=4, n_repeats=3, random_state=0),
        {"ols": LinearRegression(), "ridge": Ridge(90)},
    )
    frame = pd.concat(
        pd.DataFrame({"row_id": test, "repeat": at // 4, "fold": at % 4, "y": y[test], "model": name}).assign(
            pred=model.fit(features[train], y[train]).predict(features[test])
        )
        for name, model in models.items()
        for at, (train, test) in enumerate(cv.split(features))
    )
    scoring = "neg_mean_squared_error"
    return frame, {
        n: -cross_val_score(m, features, y, cv=cv, scoring=scoring).mean() for n, m in models.items()
    }


LAYOUTS = {
    "long": lambda frame: frame.sample(frac=1, random_state=0),
    "wide": lambda frame: frame.pivot_table("pred", ["row_id", "repeat", "fold", "y"], "model").reset_index(),
    "folds numbered through": lambda frame: frame.assign(fold=frame.fold + 4 * frame["repeat"]).drop(
        columns="repeat"
    ),
    "caret": lambda frame: (
        frame.assign(Resample=[f"Fold{f}.Rep{r}" for f, r in zip(frame.fold, frame["repeat"], strict=True)])
        .drop(columns=["repeat", "fold"])
        .rename(columns={"row_id": "rowIndex"})
    ),
    "tidymodels": lambda frame: (
        frame.assign(id="Repeat" + frame["repeat"].astype(str), id2="Fold" + frame.fold.astype(str))
        .drop(columns=["repeat", "fold"])
        .rename(columns={"row_id": ".row", "pred": ".pred", "model": "wflow_id"})
    ),
    "a file a model": lambda frame: {
        f"{name}/oof.csv": own.drop(columns="model") for name, own in frame.groupby("model")
    },
    "the truth apart": lambda frame: {
        "train.csv": frame[["row_id", "y"]].drop_duplicates(),
        "oof.csv": frame.drop(columns="y"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_of_fold_predictions_get_scikit_learns_scores_and_the_row_method(out_of_fold, layout):
    frame, expected = out_of_fold
    evidence = read(LAYOUTS[layout](frame))
    found = report_of(evidence).datasets[0]
    assert means(evidence) == pytest.approx(expected)
    assert (found.design.scheme, found.design.folds, found.design.repeats, found.rows) == (
        "kfold",
        4,
        3,
        60,
    )
    assert found.comparisons[0].method == "rows"
    assert (
        abs(found.comparisons[0].p_value / report_of(read(frame)).datasets[0].comparisons[0].p_value - 1)
        < 1e-6
    )


def test_out_of_fold_arrays_are_stored_and_reopened(out_of_fold, tmp_path):
    wide = LAYOUTS["wide"](out_of_fold[0])
    keys = {"id": wide.row_id, "fold_column": wide.fold, "repeat_column": wide["repeat"]}
    report = bakeoff.compare_predictions(wide.y, wide[["ols", "ridge"]], store=tmp_path, **keys)
    estimates = content_of(report).datasets[0].estimates
    assert {each.learner: each.mean for each in estimates} == pytest.approx(out_of_fold[1])
    assert content_of(bakeoff.load(report.folder, alpha=0.1)).datasets[0].comparisons[0].method == "rows"


def test_folds_that_cannot_be_paired_or_told_apart_are_refused(out_of_fold):
    frame = out_of_fold[0]
    with pytest.raises(InputError, match="same folds"):
        read(frame.assign(fold=np.where(frame.model == "ols", frame.fold, (frame.fold + frame.row_id) % 4)))
    with pytest.raises(InputError, match=r"several repeats.*--id"):
        read(frame.drop(columns="row_id"))
    with pytest.raises(InputError, match="another truth"):
        read(frame[frame.model == "ols"].assign(row_id=np.tile(np.arange(60), 3)), id="row_id")


def test_repeats_on_the_same_held_out_rows_are_not_independent():
    once = pd.DataFrame({"id": IDS, "y": Y, "good": GOOD, "poor": POOR})
    thrice = pd.concat(once.assign(repeat=n) for n in range(3))
    one, three = (
        report_of(read(each, metric="log_loss")).datasets[0].comparisons[0] for each in (once, thrice)
    )
    assert three.interval == pytest.approx(one.interval)


def kaggle():
    return {
        "good.csv": shuffled(id=IDS, y=GOOD),
        "solution.csv": pd.DataFrame(
            {"id": IDS, "y": Y, "Usage": np.where(np.arange(60) % 2, "Public", "Private")}
        ),
        "poor.csv": shuffled(id=IDS, y=POOR),
    }


def test_submissions_are_joined_to_a_solution_by_id():
    evidence = read(kaggle(), metric="log_loss", by="usage")
    assert means(evidence) == pytest.approx(LOSSES) and "from solution.csv" in evidence.reading
    rows = evidence.outputs["predictions"].rows
    assert rows.segments["usage"].labels == ("Private", "Public")
    assert np.array_equal(rows.segments["usage"].of_row, np.arange(60) % 2) and np.array_equal(
        rows.target.values, Y
    )


def test_the_truths_file_is_asked_for_where_no_name_shows_it(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in kaggle().items():
        frame.to_csv(name.replace("solution", "z"), index=False)
    command = ["predictions", "good.csv", "poor.csv", "z.csv", "--truth", "y", "--metric", "log_loss"]
    assert main(command) == 2 and "--truth-file" in capsys.readouterr().err
    assert main([*command, "--truth-file", "./z.csv"]) == 0
    found = content_of(bakeoff.load(next(tmp_path.glob("*/runs/predictions/2*")))).datasets[0]
    assert {each.learner: each.mean for each in found.estimates} == pytest.approx(LOSSES)


def test_missing_repeated_and_unknown_ids_are_named():
    files = kaggle()
    poor = files["poor.csv"]
    evidence = read(files | {"poor.csv": poor.replace({"r7": "r700"})})
    assert evidence.fits["error"].dropna().tolist() == ['no prediction for 1 of 60 ids: "r7"']
    assert '"r700"' in evidence.warnings[0]
    with pytest.raises(InputError, match=r'poor.csv, line 62: ids come more than once: "r7"'):
        read(files | {"poor.csv": pd.concat([poor, poor[poor.id == "r7"]])})


def test_the_first_learner_of_a_long_table_cannot_skip_rows_either():
    long = pd.concat(pd.DataFrame({"id": IDS, "y": Y, "model": name, "p": GOOD}) for name in "ab")
    scores = read(long.iloc[1:]).fits.set_index("learner")
    assert (scores["n_rows"]["b"], scores["error"]["a"]) == (60, 'no prediction for 1 of 60 ids: "r0"')
    with pytest.raises(InputError, match='"a" lacks "r0"'):
        read(long.iloc[1:-1])


REFUSED = {
    "another order": ({"a.csv": shuffled(y=Y, p=GOOD), "b.csv": pd.DataFrame({"y": Y, "p": POOR})}, "--id"),
    "another truth": (
        {"a.csv": shuffled(id=IDS, y=Y, p=GOOD), "b.csv": shuffled(id=IDS, y=1 - Y, p=POOR)},
        r'"y" of id r\d+ differs',
    ),
    "two outputs": (shuffled(id=IDS, model="m", y=Y, p=GOOD, q=POOR), "--predictors p or --predictors q"),
    "models under another name": (
        pd.DataFrame({"variant": np.repeat(list("abc"), 60), "y": np.tile(Y, 3), "p": np.tile(GOOD, 3)}),
        "--learner-column variant",
    ),
    "features": (
        shuffled(y=GOOD, rooms=Y + 2, predicted=POOR),
        '(?s)"rooms" may be no predictions.*--predictors predicted',
    ),
    "training rows": (shuffled(set=np.repeat(["train", "test"], 30), y=Y, p=GOOD), "training rows"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_table_that_could_be_misread_is_refused(case):
    with pytest.raises(InputError, match=REFUSED[case][1]):
        read(REFUSED[case][0])


@pytest.mark.parametrize(
    "columns",
    [
        {"prob_0": 1 - GOOD, "prob_1": GOOD},
        {"0": 1 - GOOD, "1": GOOD},
        {"predict": GOOD.round(), "p0": 1 - GOOD, "p1": GOOD},
        {".pred_class": GOOD.round(), ".pred_0": 1 - GOOD, ".pred_1": GOOD},
        {"y_pred": GOOD.round(), "y_prob": GOOD},
        {"rf_pred": GOOD.round(), "rf_proba_1": GOOD},
        {"prediction_label": GOOD.round(), "prediction_score": np.maximum(GOOD, 1 - GOOD)},
    ],
    ids=",".join,
)
def test_the_columns_of_one_model_are_one_predictor(columns):
    found = means(read(pd.DataFrame({"y": Y, **columns}), metric="log_loss"))
    assert list(found.values()) == pytest.approx([LOSSES["good"]])


def test_models_that_are_numbered_like_classes_stay_apart():
    found = means(read(pd.DataFrame({"y": Y, "pred_0": GOOD, "pred_1": POOR}), metric="log_loss"))
    assert list(found.values()) == pytest.approx(list(LOSSES.values()))


@pytest.mark.parametrize("name", ["residual", "sq_err", "case_weight", "RMSE", "status", "is_correct"])
def test_a_residual_weight_metric_or_status_is_a_predictor_only_on_request(name):
    frame = pd.DataFrame({"y": GOOD, "m": POOR, name: GOOD})
    with pytest.raises(InputError, match=f'(?s)"{name}" may be no predictions.*--predictors m$'):
        read(frame)
    evidence = read(frame, predictors="m")
    assert list(means(evidence)) == ["m"] and f'Set aside: "{name}"' in evidence.reading
    assert list(means(read(frame, predictors=("m", name)))) == ["m", name]


def test_weights_reach_the_score_from_a_column_and_from_an_array(tmp_path):
    weights = np.arange(60) % 4
    expected = pytest.approx(sk.log_loss(Y, GOOD, sample_weight=weights))
    evidence = read(
        pd.DataFrame({"y": Y, "m": GOOD, "exposure": weights}), weight="exposure", metric="log_loss"
    )
    assert means(evidence) == {"m": expected} and "15 of 60" in evidence.warnings[0]
    report = bakeoff.compare_predictions(Y, {"m": GOOD}, weight=weights, metric="log_loss", store=tmp_path)
    assert content_of(report).datasets[0].estimates[0].mean == expected
    with pytest.raises(InputError, match=r"line 2.*negative"):
        read(pd.DataFrame({"y": Y, "m": GOOD, "w": weights - 1}), weight="w")


def test_metrics_come_from_scorer_names_parameters_and_files(tmp_path):
    (tmp_path / "team.py").write_text("def found(y_true, y_pred):\n    return (y_true * y_pred).sum()\n")
    metrics = ["average_precision", {"use": f"{tmp_path}/team.py:found", "higher_is_better": True}]
    scores = read(pd.DataFrame({"y": Y, "m": POOR}), metric=metrics, positive="1").fits["score"].tolist()
    assert scores == pytest.approx([sk.average_precision_score(Y, POOR), (Y * (POOR > 0.5)).sum()])
    pinball = read(
        pd.DataFrame({"y": GOOD, "m": POOR}), metric={"use": "pinball", "params": {"quantile": 0.9}}
    )
    assert means(pinball) == {"m": pytest.approx(sk.mean_pinball_loss(GOOD, POOR, alpha=0.9))}


def test_the_shared_long_table_has_two_learners():
    assert means(misread("long_pred_reg.csv", "y_true")) == pytest.approx(
        {"forest": 0.70, "linear": 35.25}, abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "truth", "predictor"),
    [
        ("residual_columns.csv", "y_true", "y_pred"),
        ("pycaret_pred.csv", "target", "prediction_label"),
        ("proba_0_1.csv", "y_true", "y_pred"),
        ("proba_underscore.csv", "truth", "prob"),
    ],
)
def test_the_shared_tables_of_one_model_have_one_predictor(name, truth, predictor):
    frame = pd.read_csv(shared_file(f"misread/{name}"))
    said = frame[predictor] if predictor in frame else frame.filter(like="prob_").idxmax(axis=1).str[5:]
    losses = (said - frame[truth]) ** 2 if "residual" in name else said != frame[truth]
    options = {"predictors": predictor} if "residual" in name else {}
    assert means(misread(name, truth, **options)) == {predictor: pytest.approx(losses.mean())}


@pytest.mark.parametrize(
    ("name", "truth", "metric", "message"),
    [
        ("oof_repeated_no_id.csv", "y_true", (), "each row several times.*--id"),
        ("truth_typo.csv", "truth", (), 'line 2: "truth" is "spma"'),
        ("one_class.csv", "truth", "log_loss", "only one class"),
    ],
)
def test_the_shared_tables_that_cannot_be_read_name_the_cause(name, truth, metric, message):
    with pytest.raises(InputError, match=message):
        misread(name, truth, metric=metric)
