"""Tables in the shapes that other tools and papers write, and tables that can be read in several ways."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB

import bakeoff
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table
from tests.shared import shared_file
from tests.tasks.external.files import report_of
from tests.tasks.external.scores.test_scores import BARE, LONG, WIDE, A, B, deciding_p, read, result

MODEL, FOLD, SCORE = LONG["model"], LONG["fold"], LONG["accuracy"]
REPEATED_FOLDS = [f"Fold{n % 5 + 1}.Rep{n // 5 + 1}" for n in range(10)]


def misread(name, **options):
    path = shared_file(f"misread/{name}.csv")
    return report_of(read_scores(read_table(str(path)), ScoresOptions(**options))), pd.read_csv(path)


def means(found):
    return {each.learner: each.mean for each in found.estimates}


def offered(refusal):
    """The options of each reading that a message lists."""
    readings = []
    for flags in re.findall(r"^  .*?: (--.*)$", str(refusal.value), re.MULTILINE):
        words = shlex.split(flags)
        given = {
            flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)
        }
        readings.append({k: v.split(",") if k.startswith("learner") else v for k, v in given.items()})
    return readings


@pytest.mark.parametrize(
    ("name", "options", "learner", "score", "metric"),
    [
        ("mlflow_search", {"metric": "accuracy"}, ["params.model"], "metrics.accuracy", "accuracy"),
        ("keras", {"metric": "accuracy"}, ["model"], "val_accuracy", "accuracy"),
        ("keras", {}, ["model"], "val_loss", "loss"),
        (
            "two_factor",
            {"learner_column": ["experiment", "model"]},
            ["experiment", "model"],
            "Accuracy",
            "accuracy",
        ),
    ],
)
def test_long_exports_give_the_means_of_the_right_column(name, options, learner, score, metric):
    report, frame = misread(name, **options)
    expected = frame[score].groupby(frame[learner].agg(" ".join, axis=1)).mean().to_dict()
    assert (report.datasets[0].metric, means(report.datasets[0])) == (metric, pytest.approx(expected))


def test_carets_other_metrics_are_no_learners():
    report, _ = misread("caret_roc", metric="auc", test_size=0.2)
    assert means(report.datasets[0]) == pytest.approx({"rf": 0.857, "glm": 0.800}, abs=5e-4)


def test_a_column_of_another_metric_is_not_offered_as_a_learner():
    with pytest.raises(InputError) as refusal:
        misread("rmse_column_wins_accuracy", metric="accuracy")
    (options,) = offered(refusal)
    report, frame = misread("rmse_column_wins_accuracy", metric="accuracy", **options)
    assert means(report.datasets[0]) == pytest.approx(
        frame[["stacked_accuracy", "ols", "knn"]].mean().to_dict()
    )


def test_learners_may_be_named_by_numbers():
    report, frame = misread("lr_learners", metric="accuracy")
    assert means(report.datasets[0]) == pytest.approx(frame[["0.01", "0.1", "0.5"]].mean().to_dict())
    assert report.datasets[0].design.folds == 5


def test_a_metric_that_a_data_set_does_not_have_is_no_failure():
    report, _ = misread("metric_absent_on_one_dataset", metric="auc")
    assert (report.fits.failed, report.overall.mean_ranks) == (0, {"A": 1, "B": 2})
    assert 'the data set "multi"' in report.reading
    report, _ = misread("metric_absent_on_one_dataset")
    assert (report.fits.failed, len(report.datasets)) == (0, 3)


def test_wekas_percent_correct_decides():
    (found,) = misread("weka_like")[0].datasets
    assert (found.metric, found.comparisons[0].a, found.comparisons[0].verdict) == (
        "accuracy",
        "weka.Net",
        "a_better",
    )


def test_tidymodels_repeats_and_folds_are_read():
    report, frame = misread("tidymodels_metrics", metric="accuracy")
    expected = frame[frame[".metric"] == "accuracy"].groupby("wflow_id")[".estimate"].mean().to_dict()
    assert means(report.datasets[0]) == pytest.approx(expected)
    assert (report.datasets[0].design.folds, report.datasets[0].comparisons[0].splits) == (5, 10)


def test_a_crashed_run_is_a_failed_fit():
    report, _ = misread("crashed")
    assert (report.fits.failed, report.datasets[0].comparisons[0].verdict) == (1, "incomplete")


def test_an_auc_of_zero_on_every_fold_is_a_failure_only_for_the_auc():
    report, _ = misread("pycaret_auc_zero", metric="auc")
    assert (report.fits.failed, report.datasets[0].comparisons[0].verdict) == (10, "incomplete")
    report, _ = misread("pycaret_auc_zero")
    assert (report.fits.failed, report.datasets[0].comparisons[0].verdict) == (0, "b_better")


EXPORTS = {
    "caret": (
        {"Resample": REPEATED_FOLDS, "a~Accuracy": A, "a~Lift": B, "b~Accuracy": B, "b~Lift": A},
        {},
        1 / 4,
    ),
    "mlr3": (
        {"nr": 1 + (MODEL == "b"), "task_id": "sonar", "learner_id": MODEL, "resampling_id": "cv"}
        | {"iteration": FOLD, "classif.acc": SCORE, "classif.ce": 1 - SCORE, "errors": 0},
        {"test_size": 0.1},
        1 / 9,
    ),
    "MLflow's download": (
        {
            "Run ID": [f"r{n}x" for n in range(20)],
            "Name": MODEL,
            "Status": "FINISHED",
            "fold": FOLD,
            "acc": SCORE,
        },
        {},
        1 / 9,
    ),
    "Weights & Biases": (
        {"Name": [f"calm-sea-{n}" for n in range(20)], "State": "finished", "Runtime": 31, "arch": MODEL}
        | {"fold": FOLD, "train/accuracy": 0.99, "val/accuracy": SCORE},
        {},
        1 / 9,
    ),
    "with a spread": (
        WIDE.assign(a=[f"{100 * x:.1f}±10.3" for x in A], b=[f"**{100 * x:.1f} (0.4)**" for x in B]),
        {},
        1 / 9,
    ),
    "one cell with a spread": (WIDE.assign(a=[f"{A[0]:.3f} +/- 0.1", *A[1:].round(3)]), {}, 1 / 9),
    "the metric first": ({"fold": WIDE["fold"], "acc_a": A, "acc_b": B, "f1_a": B, "f1_b": A}, {}, 1 / 9),
    "columns that are no learners": (
        WIDE.assign(weight=0.99, residual=0.99, a_std=0.99, a_train_accuracy=0.99, status="ok", n_trees=500),
        {},
        1 / 9,
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_each_export_gives_the_t_test_of_its_two_learners(export):
    columns, options, ratio = EXPORTS[export]
    (pair,) = result(pd.DataFrame(columns), metric="accuracy", **options).comparisons
    assert (pair.a, pair.b, pair.difference, pair.p_value) == (
        "a",
        "b",
        pytest.approx(0.016),
        pytest.approx(deciding_p(ratio)),
    )


def test_a_setting_joins_the_learners_name_only_where_it_varies():
    frame = pd.DataFrame(
        {"Key_Fold": FOLD, "Key_Scheme": "J48", "Key_Scheme_options": MODEL, "Percent_correct": SCORE}
    )
    frame = pd.concat([frame, frame[:10].assign(Key_Scheme="ZeroR")])
    assert list(means(result(frame))) == ["J48 a", "J48 b", "ZeroR"]


def test_the_sessions_of_a_subject_count_once():
    one = pd.DataFrame({"score": SCORE, "time": 0.2, "subject": FOLD, "dataset": "BNCI", "pipeline": MODEL})
    frame = pd.concat(
        [one.assign(session="0train", score=SCORE - 0.01), one.assign(session="1test", score=SCORE + 0.01)]
    )
    (pair,) = result(frame, metric="auc", independent=True).comparisons
    assert (pair.splits, pair.p_value) == (10, pytest.approx(stats.ttest_rel(A, B).pvalue))


def test_seeds_on_the_same_rows_are_averaged_and_a_missing_seed_is_a_failure():
    frame = pd.concat([LONG.assign(seed=seed) for seed in range(3)])
    assert result(frame, same_rows=True).comparisons[0].p_value == pytest.approx(deciding_p(1 / 9))
    assert result(frame[:-1], same_rows=True).estimates[1].failed == 1
    with pytest.raises(InputError, match="not independent"):
        read(frame, independent=True)
    assert result(LONG.rename(columns={"fold": "seed"}), same_rows=True).comparisons[0].method == "seeds"


def test_results_of_cross_validate_are_paired_by_split(tmp_path):
    learners = {"bayes": GaussianNB(), "dummy": DummyClassifier()}
    results = {name: cross_validate(each, *load_iris(return_X_y=True)) for name, each in learners.items()}
    joined = pd.concat(pd.DataFrame(each).assign(model=name) for name, each in results.items())
    pd.concat({name: pd.DataFrame(each) for name, each in results.items()}).to_csv(tmp_path / "keys.csv")
    for given in (results, joined, tmp_path / "keys.csv"):
        report = bakeoff.compare_scores(given, test_size=0.2, store=tmp_path / "store")
        expected = {name: each["test_score"].mean() for name, each in results.items()}
        assert report.estimates.set_index("learner")["mean"].to_dict() == pytest.approx(expected)
        assert report.comparisons["verdict"].tolist() == ["a_better"]


def test_a_column_of_scores_without_a_name_is_not_dropped():
    assert list(means(result(WIDE.rename(columns={"b": ""}), metric="auc"))) == ["a", "Unnamed: 2"]


def test_a_learner_that_failed_everywhere_is_kept():
    assert [each.failed for each in result(WIDE.assign(c="OOM"), metric="auc").estimates] == [0, 0, 10]


@pytest.mark.parametrize(
    ("column", "fine", "failed"),
    [
        ("status", "FINISHED", "KILLED"),
        ("State", "finished", "running"),
        ("success", True, False),
        ("failed", 0, 1),
        ("error", None, "MemoryError: too large"),
        ("accuracy", 0.8, "OOM"),
    ],
)
def test_a_failed_run_is_a_failed_fit_however_it_is_marked(column, fine, failed):
    assert [each.failed for each in result(LONG.assign(**{column: [fine] * 19 + [failed]})).estimates] == [
        0,
        1,
    ]


def test_a_wide_table_may_give_each_learners_status():
    found = result(WIDE.assign(b_status=["ok"] * 9 + ["timeout"]), metric="auc")
    assert [each.failed for each in found.estimates] == [0, 1]


def test_pycarets_row_of_zeros_is_a_failed_fit():
    frame = LONG.assign(
        **dict.fromkeys(["accuracy", "Prec.", "Kappa", "MCC"], SCORE.mask(LONG.index == 19, 0))
    )
    assert [each.failed for each in result(frame).estimates] == [0, 1]


def test_an_unknown_status_is_refused():
    with pytest.raises(InputError, match='line 21: "status" is "hmm"'):
        read(LONG.assign(status=["ok"] * 19 + ["hmm"]))


SETS = [f"set {letter}" for letter in "abcdefghij"]
AMBIGUOUS = {
    "rows or columns": (BARE.assign(name=SETS), [SETS, ["a", "b"]]),
    "a metric among learners": (WIDE.assign(rmse=0.99), [["a", "b"]]),
    "a count among learners": (WIDE.assign(length=range(150, 160)), [["a", "b"]]),
    "two held-out parts": (
        LONG.rename(columns={"accuracy": "val_acc"}).assign(test_acc=0.5),
        [["a", "b"]] * 2,
    ),
    "a second factor": (
        pd.concat([LONG.assign(C="x"), LONG.assign(C="y")]),
        [["a x", "b x", "a y", "b y"], ["a", "b"], ["a", "b"]],
    ),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_each_reading_that_a_refusal_lists_is_chosen_by_its_flags(case):
    frame, learners = AMBIGUOUS[case]
    with pytest.raises(InputError) as refusal:
        read(frame, metric="accuracy")
    chosen = [read(frame, **{"metric": "accuracy"} | options) for options in offered(refusal)]
    assert [each.fits["learner"].unique().tolist() for each in chosen] == learners


def test_a_result_column_that_mixes_two_metrics_does_not_decide():
    binary = LONG.rename(columns={"accuracy": "result"}).assign(task="x", auc=SCORE)
    report = report_of(read(pd.concat([binary, binary.assign(task="y", auc=None, logloss=SCORE)])))
    assert [(each.metric, each.higher_is_better) for each in report.datasets] == [
        ("auc", True),
        ("log_loss", False),
    ]


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("column", ["question", "id", "task_id", "doc_id", "text"])
def test_scores_of_single_items_are_sent_to_the_items_command(column, graded):
    scores = np.random.default_rng(0).random((500, 2)).round(2 * graded)
    wide = pd.DataFrame(scores, columns=["a", "b"]).assign(**{column: [f"q{n}" for n in range(500)]})
    for frame in (wide, wide.melt(column, var_name="model", value_name="score")):
        with pytest.raises(InputError, match="bakeoff items"):
            read(frame, metric="accuracy")


def test_one_line_says_what_was_read_and_set_aside():
    frame = pd.concat([LONG, LONG[:1].assign(fold="Mean")]).assign(host="x")
    assert read(frame).reading == (
        "Read 2 learners (a and b) on 1 data set (results), with 10 splits, by accuracy (higher is better). "
        'Set aside: the column "host"; the summary rows "Mean".'
    )


def test_keys_in_a_file_for_each_learner_keep_their_spelling(tmp_path):
    for name, last in (("a", "0,9"), ("b", "0,8")):
        (tmp_path / f"{name}.csv").write_text(f"dataset;accuracy\n3.1;0,5\n3.10;0,6\n3.2;{last}\n")
    report = bakeoff.compare_scores(sorted(tmp_path.glob("*.csv")), store=tmp_path / "store").to_dict()
    assert [each["name"] for each in report["datasets"]] == ["3.1", "3.10", "3.2"]
    assert [each["mean"] for each in report["datasets"][2]["estimates"]] == [0.9, 0.8]
