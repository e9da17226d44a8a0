import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff.tasks.model.report import Choice, Figures, FitTotals
from bakeoff.tasks.report.formats import render
from bakeoff.tasks.report.render.terminal import summary_text
from bakeoff.tasks.report.tables import tables
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.report.text.answers import answers, dataset_answer
from bakeoff.tasks.report.text.method import method_paragraph, notes_on_tests
from bakeoff.tasks.report.text.notices import fits_line
from tests.tasks.report.reports import KINDS, example, many, report_of, scores


def headline(report):
    answer = answers(report)[0]
    return " ".join([str(answer.finding), *answer.how_sure])


def changed(report, **fields):
    """The report with other fields in its one data set."""
    return report.model_copy(update={"datasets": (report.datasets[0].model_copy(update=fields),)})


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("winner", "Use forest. It has the lowest error on churn (0.160), and is better than linear."),
        ("winner", "The error of linear is 0.050 (31%) higher."),
        ("negligible", "higher. That is too little to matter"),
        ("equivalent", "linear is equivalent: any gap is within the margin of 0.01."),
        ("tied", "It is tied with copy: they have the same error on every split."),
        ("inconclusive", "but is not a clear winner. linear could be as good, but at 95% confidence"),
        ("all failed", "There is no verdict on churn. Every learner has fits that did not finish."),
        ("failed", "Use boosting. It has the lowest error on churn (0.168) of those that finished"),
        ("failed", "There is no verdict on forest"),
        ("field", "is better than linear and dummy. boosting could be as good"),
        ("gate", "is better than linear (the baseline)."),
        ("one predictor", "The error of model on test is 0.30. The 95% interval is 0.18 to 0.45."),
        ("mcnemar", "Use new. It has the lowest error on test (0.025), and is better than old."),
        ("large", "Use dummy. It has the best mean rank across the 54 data sets"),
        ("large", "linear and forest could be as good."),
    ],
)
def test_the_answer_opens_with_the_choice(kind, words):
    assert words in headline(example(kind))


@settings(max_examples=15)
@given(st.floats(0.1, 0.9), st.floats(0.1, 0.9), st.sampled_from(["error", "accuracy"]))
def test_only_a_verdict_is_told_as_a_win_and_the_stated_loss_is_never_too_small(a, b, metric):
    report = report_of(scores({"A": a, "B": b}, metric=metric, spread=0.05))
    text, [result] = headline(report), report.datasets
    winner, loser = ("A", "B") if (a > b) == (metric == "accuracy") else ("B", "A")
    if abs(a - b) > 1e-9:
        assert text.startswith(f"Use {winner}.")
    assert (f"is better than {loser}" in text) == wording.has_winner(result.comparisons[0].verdict)
    if result.comparisons[0].verdict == "inconclusive" and result.choice.most_lost is None:
        low, high = result.comparisons[0].interval
        assert min(-low, high) > abs((metric == "accuracy") - result.means[result.choice.learner])
        assert "cannot limit the gap" in text
    elif result.comparisons[0].verdict == "inconclusive":
        stated = float(re.search(r"no more than ([\d.]+)", text)[1])
        assert stated == pytest.approx(result.choice.most_lost * 1.05, rel=0.0501 / 1.05)


def test_the_only_learner_that_finished_is_not_recommended():
    text = headline(report_of(scores({"a": 0.3, "b": 0.2}, failing=["b"])))
    assert text == "There is no verdict on churn. Only a finished all its fits."


def test_a_run_stored_without_a_choice_gets_one_from_its_verdicts_and_no_bound():
    text = headline(changed(example("field"), choice=None))
    assert text.startswith("Use forest.")
    assert "boosting could be as good, and this run cannot limit the gap." in text


@pytest.mark.parametrize(
    ("fast", "spread", "words"),
    [
        (0.203, 0.001, "If time matters, use fast: it fits 20 times faster, and is within the margin."),
        (0.203, 0.02, "fast fits 20 times faster and scored within the margin of 0.01, but its true gap"),
        (0.25, 0.001, None),
    ],
)
def test_a_much_cheaper_learner_is_named_if_it_is_within_the_margin(fast, spread, words):
    slow = scores({"slow": 0.2}, spread=spread, fit_seconds=2.0)
    text = headline(report_of(slow, scores({"fast": fast}, spread=spread, seed=1, fit_seconds=0.1)))
    assert words in text if words else "faster" not in text


@pytest.mark.parametrize(
    ("auc", "words"),
    [
        ({"a": 0.7, "b": 0.9}, "auc disagrees: by that metric, b leads and a is ruled out as the best."),
        ({"a": 0.9, "b": 0.7}, "On auc, a is clearly the best."),
        ({"a": 0.9, "b": 0.901}, None),
    ],
)
def test_the_answer_says_what_another_metric_adds(auc, words):
    text = headline(report_of(scores({"a": 0.2, "b": 0.205}), scores(auc, metric="auc", decides=False)))
    assert words in text if words else "auc" not in text


def test_a_tuned_learner_shows_what_it_chose_and_how_often():
    depths = [3] * 4 + [5] * 3 + [8, 8, 9, 10]
    fits = scores({"tree": 0.2}, splits=len(depths))
    tuned = [replace(fit, chosen=f'{{"depth": "{n}"}}') for fit, n in zip(fits, depths, strict=True)]
    told = "tree chose depth=3 in 4 fits; depth=5 in 3 fits; depth=8 in 2 fits; other values in 2 fits."
    assert told in summary_text(report_of(tuned))


def test_advice_on_time_speaks_of_periods_and_not_of_rows_or_splits():
    report = report_of(scores({"a": 0.2, "b": 0.205}, scheme="time", splits=10, spread=0.03))
    [result], [unknown] = report.datasets, answers(report)[0].advice
    [pair] = result.comparisons
    pair = pair.model_copy(update={"advice": pair.advice.model_copy(update={"periods_needed": 900})})
    design = result.design.model_copy(update={"periods": 365})
    [known] = answers(changed(report, design=design, comparisons=(pair,)))[0].advice
    assert "a longer history" in unknown
    assert "roughly 900 periods instead of 365" in known
    assert not re.search("rows|splits", known + unknown)


def test_two_learners_that_cannot_be_the_best_get_no_advice():
    report = report_of(scores({"best": 0.1, "a": 0.3, "b": 0.305, "c": 0.302}))
    assert sum(pair.advice is not None for pair in report.datasets[0].comparisons) == 3
    assert answers(report)[0].advice == ()
    assert not tables.advice(report.datasets[0], None).columns


def test_a_choice_that_can_lose_only_a_little_gets_no_advice_to_collect_rows():
    report = report_of(scores({"a": 0.2, "b": 0.215}, spread=0.007))
    assert report.datasets[0].comparisons[0].verdict == "inconclusive"
    assert "better. That is too little to matter (the margin is 0.01)." in headline(report)
    assert answers(report)[0].advice == ()


def test_the_fits_add_up():
    fits = FitTotals(total=48, computed=37, reused=6, failed=30, skipped=5)
    line = fits_line(example("winner").model_copy(update={"fits": fits}))
    assert line == "48 fits: 18 finished, 25 failed, 5 skipped. Earlier runs supplied 6 of them."


def test_counts_of_wins_show_both_sides_and_the_ties():
    [pair] = example("winner").datasets[0].comparisons
    told = wording.win_counts(pair, Figures(wins=127, losses=373, ties=1500), "scored better", "row")
    assert told == "forest scored better on 373 rows and linear on 127, with 1,500 ties"


def test_the_headline_does_not_depend_on_the_order_of_the_learners():
    linear, forest = list(scores({"linear": 0.21}, seed=1)), list(scores({"forest": 0.16}, seed=2))
    assert headline(report_of(linear, forest)) == headline(report_of(forest, linear))


@pytest.mark.parametrize("kind", ["inconclusive", "field", "summary", "earlier"])
def test_inconclusive_is_never_worded_as_the_same(kind):
    text = summary_text(example(kind))
    assert "could be as good" in text or "inconclusive" in text
    assert not re.search(r"the same|equivalent|equal|no difference|(is|are) as good|tied", text)


def test_an_inconclusive_answer_says_what_would_settle_it():
    report = example("inconclusive")
    rows = report.datasets[0].comparisons[0].advice.rows_needed
    assert f"would need roughly {rows:,} rows" in answers(report)[0].advice[0]


def test_the_textbook_test_is_noted_in_the_method_and_only_where_it_disagrees():
    assert "textbook t-test would have named a winner" in notes_on_tests(example("inconclusive"))
    assert "textbook" not in summary_text(example("inconclusive")) + notes_on_tests(example("winner"))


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
    assert "Other training rows could give another result" in text
    assert "new alone was right on 9 rows and old on 1." in text
    assert "exact McNemar test, p = 0.021." in text


def test_the_sign_test_on_fit_times_is_in_the_report_but_not_in_the_answer():
    assert "faster" not in summary_text(example("winner"))
    assert "sign test on run time" in render(example("winner"), "md")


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


def test_the_headline_shows_the_score_as_the_table_does():
    wild = scores({"net_a": 40, "net_b": 50}, metric="mse", spread=20)
    report = report_of(scores({"linear": 1.94}, metric="mse", spread=0.1), wild)
    assert "mse on churn (1.94)" in headline(report)


@pytest.mark.parametrize(
    ("design", "splits", "said", "stopped"),
    [
        (
            {"scheme": "adaptive", "n_splits": 24},
            3,
            "was 1 round of three-fold cross-validation, out of at most 8",
            True,
        ),
        ({"scheme": "subsample", "n_splits": 30}, 30, "was 30 random splits", False),
        ({"scheme": "holdout", "n_splits": 1}, 1, "was one set of held-out rows", False),
    ],
)
def test_the_method_gives_the_limit_on_rounds_and_says_stopped_only_if_it_did(design, splits, said, stopped):
    text = method_paragraph(report_of(scores({"a": 0.1, "b": 0.3}, splits=splits, stop_early=True, **design)))
    assert said in text
    assert ("stopped early" in text) == stopped


def test_rounding_a_bound_up_does_not_take_it_past_a_perfect_score():
    report = report_of(scores({"a": 0.4855, "b": 0.4856}, metric="mae"))
    (result,) = report.datasets
    best = result.ranked[0].model_copy(update={"mean": 0.4855})
    rival = result.ranked[1].model_copy(update={"mean": 0.6})
    choice = Choice(learner=best.learner, could_be_best=(best.learner, rival.learner), most_lost=0.4802)
    pair = result.comparisons[0].model_copy(update={"verdict": "inconclusive"})
    result = result.model_copy(update={"estimates": (best, rival), "choice": choice, "comparisons": (pair,)})
    assert "no more than 0.49 (100%) better" in dataset_answer(result, report).how_sure[0]
