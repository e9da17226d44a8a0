import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff.tasks.report import wording
from bakeoff.tasks.report.answers import answers
from bakeoff.tasks.report.method import method_paragraph
from bakeoff.tasks.report.terminal import summary_text
from tests.tasks.report.reports import KINDS, example, many, report_of, scores


def headline(report):
    return str(answers(report)[0].finding)


@pytest.mark.parametrize(
    ("kind", "start"),
    [
        ("winner", "forest is better than linear on churn: its error is lower by 0.050 (95% interval 0.0"),
        ("negligible", "forest is better than linear on churn, but by too little to matter:"),
        ("equivalent", "forest and linear are equivalent on churn:"),
        ("tied", "linear and copy are tied on churn:"),
        ("inconclusive", "The data cannot tell whether forest or linear is better on churn:"),
        ("all failed", "The comparison of a and b on churn is incomplete, so there is no verdict"),
        ("failed", "boosting is the best of the learners that finished on churn:"),
        ("field", "forest has the lowest error on churn, but is not shown to be better than boosting:"),
        ("gate", "forest and boosting are better than the baseline on churn: linear is worse than"),
        ("one predictor", "The error of model on test is 0.30: the 95% interval is 0.18 to 0.45."),
        ("mcnemar", "new is better than old on test: its error is lower by 0.20"),
        ("large", "dummy has the best mean rank across the 54 data sets"),
    ],
)
def test_the_headline_states_the_verdict(kind, start):
    assert headline(example(kind)).startswith(start)


@settings(max_examples=15)
@given(st.floats(0.1, 0.9), st.floats(0.1, 0.9), st.sampled_from(["error", "accuracy"]))
def test_the_headline_never_names_the_loser_as_the_winner(a, b, metric):
    text = headline(report_of(scores({"A": a, "B": b}, metric=metric)))
    winner, loser = ("A", "B") if (a > b) == (metric == "accuracy") else ("B", "A")
    assert f"{loser} is better than" not in text
    assert "by -" not in text
    if abs(a - b) > 0.05:
        side = "higher" if metric == "accuracy" else "lower"
        assert text.startswith(f"{winner} is better than {loser} on churn: its {metric} is {side} by ")


def test_the_headline_does_not_depend_on_the_order_of_the_learners():
    linear, forest = list(scores({"linear": 0.21}, seed=1)), list(scores({"forest": 0.16}, seed=2))
    assert headline(report_of(linear, forest)) == headline(report_of(forest, linear))


@pytest.mark.parametrize("kind", ["inconclusive", "field", "summary", "earlier"])
def test_inconclusive_is_never_worded_as_the_same(kind):
    text = summary_text(example(kind))
    assert "inconclusive" in text
    assert not re.search(r"the same|equivalent|equal|no difference|as good|tied", text)


def test_an_inconclusive_answer_says_what_would_settle_it():
    report = example("inconclusive")
    rows = report.datasets[0].comparisons[0].advice.rows_needed
    assert f"would take roughly {rows:,} rows" in answers(report)[0].advice[0]


def test_the_textbook_sentence_stands_only_where_that_test_disagrees():
    assert "textbook t-test would have named a winner" in summary_text(example("inconclusive"))
    assert "splits that share rows" in summary_text(example("inconclusive"))
    assert "textbook" not in summary_text(example("winner"))


@pytest.mark.parametrize(
    ("kind", "size"),
    [
        ("winner", "trained on 600 of the 1,000 rows"),
        ("large", "trained on 60%"),
        ("mcnemar", "40 held-out rows"),
    ],
)
def test_the_answer_states_the_training_size(kind, size):
    assert size in " ".join(answers(example(kind))[0].remarks)


def test_held_out_rows_judge_predictors_and_the_summary_says_so():
    text = summary_text(example("mcnemar"))
    assert re.search(r"not the (learning )?algorithms", text)
    assert "it was old on 1 row and new on 9 (exact McNemar test, p = 0.021)" in text


def test_a_single_pair_gets_its_sign_test_on_run_times():
    assert "linear was faster on 30 of 30" in summary_text(example("winner"))


def test_a_few_data_sets_get_an_answer_each_and_many_share_one():
    few, several = (report_of(*many(["a", "b"], count)) for count in (3, 4))
    assert [answer.result and answer.result.name for answer in answers(few)] == [
        "table-1",
        "table-2",
        "table-3",
        None,
    ]
    [shared] = answers(several)
    assert all(f"table-{number}" in str(finding) for number, finding in enumerate(shared.details, 1))
    assert len(shared.details) == 4


def test_every_test_that_the_analysis_reports_has_a_name():
    reports = [*map(example, KINDS), report_of(scores({"a": 0.2, "b": 0.3}, scheme="5x2", splits=10))]
    keys = {
        key
        for report in reports
        for result in report.datasets
        for pair in result.comparisons
        for key in pair.tests
    }
    assert {"t", "bayes", "mcnemar", "f_5x2"} <= keys <= set(wording.TEST_NAMES)


@pytest.mark.parametrize("scheme", ["subsample", "kfold", "5x2", "disjoint", "time"])
def test_the_method_names_the_test_of_each_scheme(scheme):
    paragraph = method_paragraph(report_of(scores({"a": 0.2, "b": 0.3}, scheme=scheme, splits=10)))
    assert ("Nadeau and Bengio" in paragraph) == (scheme not in ("disjoint", "time"))
    assert "t-test" in paragraph
    assert "The design was 10 splits" not in paragraph


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("winner", "30 random splits into training and test rows (600 rows to train and 400 to test)"),
        ("winner", "bakeoff 0.1.0, with seed 7"),
        ("field", "6 pairs (Shaffer's step-down method)"),
        ("gate", "Each was compared with linear"),
        ("mcnemar", "McNemar's exact test"),
        ("one predictor", "95% intervals (Wilson)"),
        ("stopped early", "stopped early"),
        ("summary", "Wilcoxon signed-rank test at alpha 0.05, with Holm's adjustment"),
    ],
)
def test_the_method_says_what_was_done(kind, words):
    assert words in method_paragraph(example(kind))
