import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.model.evidence import Score, scores_table
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table, table_from_frame
from tests.tasks.analyze.score_tables import widened
from tests.tasks.external.files import csv_of, report_of, table_of

A = np.array([0.82, 0.81, 0.83, 0.80, 0.82, 0.79, 0.84, 0.82, 0.81, 0.82]) + np.arange(10) / 200
B = A - np.array([0.02, 0.01, 0.03, 0, 0.02, -0.01, 0.04, 0.02, 0.01, 0.02])
WIDE = pd.DataFrame({"fold": range(1, 11), "a": A.round(3), "b": B.round(3)})
LONG = WIDE.melt("fold", var_name="model", value_name="accuracy")
BARE = WIDE.drop(columns="fold")


def read(frame, **options):
    return read_scores(csv_of(frame), ScoresOptions(**options))


def result(frame, **options):
    return report_of(read(frame, **options)).datasets[0]


def deciding_p(test_to_train):
    variance = 1 / 10 + widened(test_to_train)
    return 2 * stats.t.sf((A - B).mean() / (A - B).std(ddof=1) / np.sqrt(variance), 9)


def with_last_row(frame, **cells):
    return pd.concat([frame, pd.DataFrame([cells])])


SHAPES = {
    "long": LONG,
    "wide": WIDE,
    "capitals": LONG.rename(columns=str.upper),
    "other names": LONG.set_axis(["Fold ID", "Classifier_Name", "Test Accuracy"], axis=1),
    "unspecific score": LONG.rename(columns={"accuracy": "result"}),
    "metric column": LONG.rename(columns={"accuracy": "value"}).assign(metric="acc"),
    "unknown score column": LONG.rename(columns={"accuracy": "Treffer"}),
    "percent": LONG.assign(accuracy=(100 * LONG["accuracy"]).round(1)),
    "columns of folds": WIDE.set_index("fold")
    .T.add_prefix("Fold ")
    .assign(mean=0.8)
    .reset_index(names="model"),
    "learner and metric in one name": WIDE.rename(columns={"a": "a_accuracy", "b": "b_accuracy"}),
    "a mean below": with_last_row(WIDE, fold="Mean", a=A.mean(), b=B.mean()),
    "named folds": BARE.set_axis([f"Fold {n}" for n in range(1, 11)]).reset_index(names="which"),
    "an index": WIDE.reset_index(names="Unnamed: 0"),
    "a seed for each fit": LONG.assign(seed=range(100, 120)),
    "more columns": LONG.assign(train_accuracy=1.0, fit_time=2.5, notes="ok", error=None),
    "sizes of the data": WIDE.assign(n_samples=500, runtime=3.5),
    "training rows too": pd.concat([LONG.assign(split="train", accuracy=1.0), LONG.assign(split="test")]),
    "padded names": LONG.assign(model=LONG["model"].where(LONG["fold"] > 3, LONG["model"] + " ")),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_t_test_of_ten_folds(shape):
    found = result(SHAPES[shape], metric="accuracy")
    (pair,) = found.comparisons
    assert (found.name, found.metric, found.design.folds, pair.a, pair.b) == (
        "results",
        "accuracy",
        10,
        "a",
        "b",
    )
    assert (pair.difference, pair.p_value) == pytest.approx((0.016, deciding_p(1 / 9)))


def test_a_learner_column_of_an_unknown_name_is_asked_about():
    table = LONG.rename(columns={"model": "Verfahren"})
    with pytest.raises(InputError, match="--learner-column Verfahren"):
        read(table)
    assert result(table, learner_column="Verfahren").comparisons[0].difference == pytest.approx(0.016)


@settings(max_examples=8)
@given(st.permutations(range(20)))
def test_scores_are_paired_by_fold_whatever_the_order_of_the_rows(order):
    found = result(LONG.iloc[order], learners=("a", "b"))
    assert found.comparisons[0].p_value == pytest.approx(deciding_p(1 / 9))
    assert found.estimates[0].scores == pytest.approx(A)


def test_error_in_place_of_accuracy_gives_the_same_p_value_and_winner():
    errors = LONG.assign(error=1 - LONG["accuracy"]).drop(columns="accuracy")
    (pair,) = result(errors, independent=True).comparisons
    assert (pair.verdict, pair.p_value) == ("a_better", pytest.approx(deciding_p(0)))


@pytest.mark.parametrize(
    ("frame", "options", "scheme", "ratio"),
    [
        (BARE, {"test_size": 0.4}, "subsample", 0.4 / 0.6),
        (BARE, {"independent": True}, "disjoint", 0),
        (BARE.assign(n_train=60, n_test=40), {}, "subsample", 40 / 60),
        (BARE.assign(test_size=0.25), {}, "subsample", 1 / 3),
        (WIDE.assign(n_train=90, n_test=10), {"test_size": 0.5}, "kfold", 1),
        (BARE.assign(repeat=np.arange(10) // 5, fold=np.arange(10) % 5), {}, "kfold", 1 / 4),
        (BARE.assign(repeat=np.arange(10) // 5, fold=np.arange(10)), {}, "kfold", 1 / 4),
        (BARE.assign(split=np.arange(10), fold=np.arange(10) % 5), {}, "kfold", 1 / 4),
        (BARE.assign(seed=np.arange(10) // 2, fold=np.arange(10) % 2), {}, "5x2", 1),
    ],
)
def test_the_overlap_comes_from_flags_then_sizes_then_folds(frame, options, scheme, ratio):
    found = result(frame, metric="accuracy", **options)
    assert (found.design.scheme, found.comparisons[0].p_value) == (scheme, pytest.approx(deciding_p(ratio)))


def test_flags_name_columns_that_are_not_recognised():
    frame = LONG.set_axis(["k", "who", "hits"], axis=1).assign(where="iris", cost=3.5, site="x", r=1)
    flags = {"fold": "K", "learner": "who", "score": "hits", "dataset": "where", "repeat": "r"}
    found = result(frame, higher_is_better=True, **{f"{role}_column": name for role, name in flags.items()})
    assert (found.name, found.comparisons[0].p_value) == ("iris", pytest.approx(deciding_p(1 / 9)))


def test_one_score_for_each_data_set_is_compared_across_them_either_way_round():
    by_row = BARE.set_axis([f"set {letter}" for letter in "abcdefghij"])
    for frame in (by_row.reset_index(names="corpus"), by_row.T.reset_index(names="method")):
        report = report_of(read(frame, metric="auc"))
        assert [each.design.scheme for each in report.datasets] == ["summary"] * 10
        assert report.overall.comparisons[0].tests["sign"].wins == 8


@pytest.mark.parametrize("cell", ["", "NaN", "inf"])
def test_a_cell_with_no_score_is_a_failed_fit_and_never_a_zero(cell):
    frame = WIDE.astype(object)
    frame.loc[2, "b"] = cell
    found = result(frame, metric="accuracy", independent=True)
    assert (found.comparisons[0].verdict, found.comparisons[0].splits) == ("incomplete", 9)
    assert (found.estimates[1].mean, found.estimates[1].failed) == (None, 1)
    assert found.estimates[1].mean_finished == pytest.approx(np.delete(B, 2).mean())


def test_a_row_marked_as_failed_has_no_score_whatever_it_holds():
    frame = LONG.assign(status=["OK"] * 19 + ["Timeout"], accuracy=[*LONG["accuracy"][:19], 0])
    (failure,) = result(frame).estimates[1].failures
    assert (failure.status, failure.count) == ("timeout", 1)


def test_learners_that_cover_different_folds_are_paired_on_those_they_share():
    (pair,) = result(LONG.drop([0, 19])).comparisons
    assert (pair.verdict, pair.splits) == ("incomplete", 8)
    assert pair.difference == pytest.approx((A - B)[1:9].mean())


def test_a_learner_absent_from_a_data_set_has_failed_there():
    frame = pd.concat([LONG.assign(dataset="x"), LONG[:10].assign(dataset="y")])
    assert report_of(read(frame)).fits.failed == 10


def test_the_first_of_several_metrics_decides_unless_one_is_asked_for():
    frame = LONG.assign(log_loss=1 - LONG["accuracy"])
    first, asked = result(frame), result(frame, metric="logloss")
    assert (first.metric, first.other_metrics[0].metric) == ("accuracy", "log_loss")
    assert (asked.metric, asked.higher_is_better, asked.other_metrics[0].metric) == (
        "log_loss",
        False,
        "accuracy",
    )


def test_data_sets_without_the_metric_that_is_asked_for_are_left_out_and_named():
    scores = LONG.rename(columns={"accuracy": "score"})
    evidence = read(
        pd.concat([scores.assign(task="x", metric="auc"), scores.assign(task="y", metric="f1")]), metric="f1"
    )
    assert set(evidence.fits["dataset"]) == {"y"} and '"x"' in evidence.warnings[0]


def test_an_error_is_in_percent_only_if_its_name_or_the_user_says_so():
    frame = WIDE.assign(a=A, b=B + 1)
    with pytest.raises(InputError, match="--metric error_percent"):
        result(frame, metric="error")
    assert result(frame, metric="error_percent").estimates[0].mean == pytest.approx(A.mean() / 100)
    small = LONG.rename(columns={"accuracy": "Error (%)"})
    assert result(small).estimates[0].mean == pytest.approx(A.mean() / 100)


def test_negated_losses_are_higher_is_better():
    found = result(
        LONG.assign(mse=-LONG["accuracy"]).drop(columns="accuracy"),
        metric="neg_mean_squared_error",
        independent=True,
    )
    assert (found.metric, found.higher_is_better, found.comparisons[0].verdict) == (
        "neg_mse",
        True,
        "b_better",
    )


def test_a_direction_flag_overrides_the_name_and_says_so():
    evidence = read(LONG, higher_is_better=False)
    assert not evidence.fits["higher_is_better"].any() and "overrides" in evidence.warnings[0]


def typo(cell):
    return WIDE.astype({"b": object}).assign(b=lambda frame: frame["b"].mask(frame["fold"] == 3, cell))


REFUSED = {
    "no direction": (WIDE, {}, "--higher-is-better or --lower-is-better"),
    "no overlap": (BARE, {"metric": "auc"}, "(?s)--test-size.*--independent"),
    "splits are not folds": (LONG.rename(columns={"fold": "split"}), {}, "(?s)--test-size.*--independent"),
    "both overlaps": (LONG, {"test_size": 0.2, "independent": True}, "Give one"),
    "a repeated row": (pd.concat([LONG, LONG[3:4]]), {}, 'line 5 and line 22 .*"a".*fold 4'),
    "another column tells": (pd.concat([LONG.assign(C=1), LONG.assign(C=2)]), {}, 'differ in "C"'),
    "no fold in a long table": (LONG.drop(columns="fold"), {"test_size": 0.1}, "never by the order"),
    "a data set twice": (BARE.assign(dataset=list("abcdefghia")), {"metric": "auc"}, "line 2 and line 11"),
    "a mistyped cell": (typo("0.8x"), {"metric": "auc"}, "line 4"),
    "one percentage": (typo(80.5), {"metric": "auc"}, "may mix.*line 4"),
    "a learner in percent": (WIDE.assign(b=100 * B), {"metric": "auc"}, "may mix"),
    "a code for failure": (typo(-1), {"metric": "auc"}, "line 4 has -1"),
    "negated": (WIDE.assign(a=-A, b=-B), {"metric": "mse"}, "--metric neg_mse"),
    "another metric": (LONG, {"metric": "auc"}, 'no scores on "auc", only on "accuracy"'),
    "metrics are no learners": (WIDE.set_axis(["fold", "auc", "f1"], axis=1), {}, "--learner-column"),
    "which column": (LONG.rename(columns={"accuracy": "x"}).assign(y=0.5), {}, "--score-column"),
    "a nameless row": (
        LONG.assign(model=LONG["model"].mask(LONG.index == 4)),
        {},
        'line 6.*"model" is empty',
    ),
    "one split": (LONG[LONG["fold"] == 1], {}, "allows no test"),
    "an unknown learner": (LONG, {"learners": ("a", "bb")}, 'Did you mean "b"'),
    "no rows in a split": (WIDE.assign(n_train=0, n_test=5), {"metric": "auc"}, "line 2: n_train is 0"),
    "too many learners": (pd.DataFrame({"model": range(201), "fold": 1, "auc": 0.5}), {}, "at most 200"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_unknown_or_wrong_is_refused_with_its_place_or_flag(case):
    frame, options, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(frame, **options)


def test_a_wide_table_may_call_a_learner_model():
    found = result(WIDE.rename(columns={"a": "model", "b": "baseline"}), metric="auc")
    assert [each.learner for each in found.estimates] == ["model", "baseline"]


def test_learners_named_like_numbers_or_missing_values_keep_their_names():
    table = table_of("""
        model,fold,auc
        None,1,0.5
        None,2,0.6
        0.1,1,0.7
        0.1,2,0.9
    """)
    assert read_scores(table, ScoresOptions()).fits["learner"].unique().tolist() == ["None", "0.1"]


def own_scores():
    return scores_table(
        Score(
            dataset="iris",
            learner=learner,
            scheme="time",
            split=split,
            n_train=100 + split,
            n_test=10,
            metric=metric,
            higher_is_better=metric == "mine",
            score=None if (learner, split) == ("b", 9) else scores[split],
            status="timeout" if (learner, split) == ("b", 9) else "ok",
            decides=metric == "mine",
            data_key="0123abcd",
        )
        for learner, scores in {"a": A, "b": B}.items()
        for split in range(10)
        for metric in ("error", "mine")
    )


def test_our_own_scores_come_back_as_they_were(tmp_path):
    own_scores().assign(benchmark="x", run="1").to_parquet(tmp_path / "scores.parquet")
    evidence = read_scores(read_table(str(tmp_path / "scores.parquet")), ScoresOptions())
    pd.testing.assert_frame_equal(evidence.fits, own_scores())


def test_our_own_scores_as_csv_can_be_judged_by_their_other_metric():
    found = result(own_scores().dropna(axis=1, how="all"), metric="error")
    assert (found.metric, found.design.scheme, found.estimates[1].failures[0].status) == (
        "error",
        "time",
        "timeout",
    )


def test_two_of_our_runs_in_one_table_are_refused():
    with pytest.raises(InputError, match='differ in "run"'):
        read_scores(
            table_from_frame(pd.concat([own_scores().assign(run=run) for run in "xy"]), "all"),
            ScoresOptions(),
        )
