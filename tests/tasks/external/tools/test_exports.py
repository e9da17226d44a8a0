"""Files as other tools write them, read through the shell and through Python."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, RepeatedKFold, TimeSeriesSplit

import bakeoff
from bakeoff.cli import main
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.model.messages import InputError
from tests.shared import shared_file
from tests.tasks.external.files import content_of, csv_of, report_of
from tests.tasks.external.scores.test_scores import LONG, A, B, deciding_p, result


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(command):
        monkeypatch.chdir(shared_file("failing"))
        words = [str(p) for w in shlex.split(command) for p in (sorted(Path().glob(w)) if "*" in w else [w])]
        code = main([*words, "--json", *["--store", str(tmp_path)] * (words[0] != "inspect")])
        return code, capsys.readouterr()

    return run


def means(result):
    return {each.learner: each.mean for each in content_of(result).datasets[0].estimates}


READ = {
    "items versions.csv --id id --score-column correct": {"3.1": 0.9, "3.10": 0.2, "3.2": 0.6},
    "predictions first_class.csv --truth late --metric auc": {"better": 0.574, "worse": 0.463},
    "items harness_two_filters --filter 2": ["new", "old"],
    "scores apostrophe.csv": ["knn", "ridge"],
    "scores tune_grid.csv": ["pre0_mod1_post0", "pre0_mod2_post0", "pre0_mod3_post0"],
    "predictions workflow_set.csv --truth late --metric auc": ["all_glm", "all_tree"],
    "predictions caret/*.csv --truth obs --metric auc": ["glm", "tree"],
    "scores test_fold.csv": ["a", "b"],
    "predictions paths/classif.*.csv --truth truth": ["classif.featureless", "classif.rpart"],
    "predictions paths/*/summary/oof.csv --truth truth": ["glm", "tree"],
}


@pytest.mark.parametrize("command", READ)
def test_each_learner_of_an_export_is_found_under_its_own_name(run, command):
    code, shown = run(command)
    found = {each["learner"]: each["mean"] for each in json.loads(shown.out)["datasets"][0]["estimates"]}
    assert (code, sorted(found)) == (0, sorted(READ[command]))
    if isinstance(READ[command], dict):
        assert found == pytest.approx(READ[command], abs=0.001)


@pytest.mark.parametrize(
    ("command", "metric", "best"),
    [
        ("scores training_loss.csv", "mae", "shallow"),
        ("items harness_perplexity --lower-is-better", "nll", "good"),
        ("items harness_perplexity", "nll", "good"),
    ],
)
def test_the_held_out_loss_decides(run, command, metric, best):
    (found,) = json.loads(run(command)[1].out)["datasets"]
    assert (found["metric"], found["choice"]["learner"]) == (metric, best)


def test_a_tools_header_may_be_in_capitals():
    frame = pd.read_csv(shared_file("failing/workflow_set.csv"))
    scores = [
        read_predictions(csv_of(table), PredictionsOptions(truth="late", metric="auc")).fits["score"].tolist()
        for table in (frame, frame.rename(columns=str.upper))
    ]
    assert scores[0] == scores[1]


def test_leave_one_out_is_one_pass_over_the_rows(run):
    (found,) = json.loads(run("predictions leave_one_out.csv --truth truth")[1].out)["datasets"]
    assert (found["rows"], found["design"]["repeats"]) == (30, 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect mixed_units.csv --target y", "different units"),
        ("items harness_two_filters", "Choose one with --filter"),
        ("scores two_readings.csv --metric accuracy", '--learner-column name\n  "name" names the data sets'),
        ("items indented.json", "valid JSON, but not a table"),
        ("predictions one_truth_differs.csv --truth truth", '"truth" of id 1 differs'),
        ("predictions empty_truth.csv --truth truth", '"truth" is empty'),
        ("scores one_score_each.csv", "one score for each run"),
    ],
)
def test_a_refusal_names_its_cause(run, command, cause):
    code, shown = run(command)
    assert code == 2 and cause in shown.err


def test_equal_models_on_tidymodels_bootstraps_seldom_get_a_winner():
    def has_winner(seed):
        random = np.random.default_rng(seed)
        truth = random.normal(size=80)
        own_errors = random.normal(size=(2, 80))
        parts = [
            pd.DataFrame({"id": f"Bootstrap{draw:02}", ".row": rows + 1, "y": truth[rows]}).assign(
                **{".pred": truth[rows] + own_errors[model, rows], ".config": "pre0", "wflow_id": "ab"[model]}
            )
            for draw in range(1, 16)
            for rows in [np.setdiff1d(np.arange(80), random.integers(80, size=80))]
            for model in (0, 1)
        ]
        evidence = read_predictions(csv_of(pd.concat(parts)), PredictionsOptions(truth="y"))
        return report_of(evidence).datasets[0].comparisons[0].p_value < 0.05

    assert sum(map(has_winner, range(20))) <= stats.binom.ppf(0.99, 20, 0.05)


@pytest.mark.parametrize("columns", [["fold", "accuracy"], ["accuracy"]])
def test_several_score_files_are_one_for_each_learner(tmp_path, columns):
    for model, scores in LONG.groupby("model"):
        ordered = scores[::-1] if model == "b" and "fold" in columns else scores
        ordered[columns].to_csv(tmp_path / f"{model}.csv", index=False)
    report = bakeoff.compare_scores([tmp_path / "a.csv", tmp_path / "b.csv"], test_size=0.1)
    (pair,) = content_of(report).datasets[0].comparisons
    assert (pair.a, pair.b, pair.p_value) == ("a", "b", pytest.approx(deciding_p(1 / 9)))


def search(cv):
    candidates = GridSearchCV(Ridge(), {"alpha": [0.1, 10]}, cv=cv, scoring="neg_mean_absolute_error")
    return candidates.fit(*load_diabetes(return_X_y=True))


@pytest.mark.parametrize(("cv", "tested"), [(None, 0.2), (RepeatedKFold(n_splits=4, n_repeats=2), 0.25)])
def test_a_fitted_search_says_how_it_split_the_rows(cv, tested):
    fitted = search(cv)
    by_hand = bakeoff.compare_scores(fitted.cv_results_, test_size=tested)
    assert content_of(bakeoff.compare_scores(fitted)).datasets == content_of(by_hand).datasets


def test_a_search_with_another_splitter_asks_for_the_share():
    with pytest.raises(InputError, match="test_size"):
        bakeoff.compare_scores(search(TimeSeriesSplit()))


def test_mlflow_runs_are_read_without_their_parents_and_a_parameter_is_no_metric():
    children = LONG.set_axis(["params.fold", "params.model", "metrics.accuracy"], axis=1)
    children["tags.mlflow.parentRunId"] = children["params.model"].map({"a": "r20", "b": "r21"})
    runs = pd.concat([children, pd.DataFrame({"params.model": ["a", "b"]})], ignore_index=True)
    runs = runs.assign(run_id=[f"r{n}" for n in range(22)], status="FINISHED", **{"params.metric": "cosine"})
    assert means(bakeoff.compare_scores(runs)) == pytest.approx({"a": A.mean(), "b": B.mean()})


def test_a_comma_between_wekas_quotes_separates_nothing(tmp_path):
    options = {"a": "'-L 0.3 -H 5'", "b": r"'-L 0.3 -H \"10,5\"'"}
    rows = [
        f"iris,1,{fold},weka.Net,{options[model]},{100 * score}"
        for model, fold, score in LONG[["model", "fold", "accuracy"]].to_numpy()
    ]
    header = "Key_Dataset,Key_Run,Key_Fold,Key_Scheme,Key_Scheme_options,Percent_correct"
    (path := tmp_path / "weka.csv").write_text("\n".join([header, *rows]))
    assert means(bakeoff.compare_scores(path, store=tmp_path)) == pytest.approx(
        {"weka.Net -L 0.3 -H 5": np.mean(A), 'weka.Net -L 0.3 -H "10,5"': np.mean(B)}
    )


@pytest.mark.parametrize(("other", "metric"), [("F", "pr_auc"), ("Kappa", "auc")])
def test_carets_auc_is_of_precision_and_recall_where_it_comes_with_f(tmp_path, other, metric):
    columns = {f"{model}~{name}": scores for model, scores in (("a", A), ("b", B)) for name in ("AUC", other)}
    table = pd.DataFrame({"Resample": [f"Fold{at}" for at in range(len(A))], **columns})
    assert set(bakeoff.compare_scores(table, store=tmp_path).estimates["metric"]) == {metric}


def test_wekas_quotes_are_no_part_of_a_name():
    weka = pd.DataFrame(
        {
            "Key_Dataset": "'my data'",
            "Key_Run": 1,
            "Key_Fold": LONG["fold"],
            "Key_Scheme": "weka.classifiers.trees.J48",
            "Key_Scheme_options": LONG["model"].map({"a": "'-C 0.25'", "b": "'-C 0.5'"}),
            "Percent_correct": 100 * LONG["accuracy"],
        }
    )
    report = bakeoff.compare_scores(weka)
    assert content_of(report).datasets[0].name == "my data"
    assert [name.partition(" ")[2] for name in means(report)] == ["-C 0.25", "-C 0.5"]


def test_an_error_message_of_mlr3_is_a_failed_fit():
    scores = LONG.set_axis(["iteration", "learner_id", "classif.acc"], axis=1).assign(resampling_id="cv")
    scores["errors"] = ["character(0)"] * 19 + ["cannot allocate a vector"]
    assert means(bakeoff.compare_scores(scores, test_size=0.1)) == {"a": pytest.approx(A.mean()), "b": None}


def test_an_iteration_of_mlr3s_predictions_is_a_fold():
    truth = np.array(["no", "yes"] * 30)
    rows = {
        "row_ids": range(1, 61),
        "truth": truth,
        "response": np.roll(truth, 2),
        "iteration": [1, 2, 3] * 20,
    }
    evidence = read_predictions(csv_of(pd.DataFrame(rows)), PredictionsOptions(truth="truth"))
    (found,) = report_of(evidence).datasets
    assert (found.design.folds, len(found.estimates)) == (3, 1)


def test_tidymodels_apparent_rows_percent_errors_and_a_model_column_are_read():
    ids = [f"Bootstrap{n:02}" for n in range(1, 11)]
    frames = [
        pd.DataFrame(
            {
                "id": [*ids, "Apparent"],
                ".metric": "mape",
                ".estimator": "standard",
                ".estimate": [*100 * scores, 1],
            }
        ).assign(**{".config": "Preprocessor1_Model1", "model": name})
        for name, scores in (("a", A), ("b", B))
    ]
    found = result(pd.concat(frames), test_size=0.37)
    assert found.design.splits == 10 and found.means == pytest.approx({"a": A.mean(), "b": B.mean()})


def test_a_single_zero_that_pycarets_metric_cannot_have_is_a_failed_fit():
    frame = LONG.rename(columns={"accuracy": "AUC"}).assign(**{"Prec.": 0.5, "Kappa": 0.5, "MCC": 0.5})
    frame.loc[frame.index[3], "AUC"] = 0
    assert result(frame, metric="auc").comparisons[0].verdict == "incomplete"
