import io
import json
import re

from rich.console import Console

from bakeoff.tasks.model.report import Gate
from bakeoff.tasks.report.changes import history
from bakeoff.tasks.report.history import history_html, render_history
from tests.tasks.report.reports import AWKWARD, FIELD, example, night, nights, report_of, scores

GATE = Gate(passed=True, rule="fail_if_worse", reason="", failures=(), checks=())


def changes(*reports):
    return [
        [(change.kind, change.subject) for change in run.changes] for run in history("churn", reports).runs
    ]


def printed(*reports):
    text = io.StringIO()
    Console(file=text, force_terminal=False).print(render_history(history("churn", reports)), soft_wrap=True)
    return text.getvalue()


def test_the_json_lists_each_runs_estimates_and_verdicts_oldest_first():
    runs = json.loads(history("churn", nights()).model_dump_json())["runs"]
    assert [run["run"] for run in runs] == [report.run for report in nights()]
    assert [round(run["datasets"][0]["estimates"][1]["mean"], 3) for run in runs] == [
        0.16,
        0.16,
        0.165,
        0.208,
    ]
    assert [run["datasets"][0]["comparisons"][0]["verdict"] for run in runs] == [
        *["b_better"] * 3,
        "inconclusive",
    ]


def test_a_change_of_data_version_or_verdict_is_marked_on_the_run_that_brought_it():
    assert changes(*nights()) == [
        [],
        [],
        [("data", "churn")],
        [("verdict", "forest vs linear on churn"), ("version", "scikit-learn")],
    ]


def test_a_changed_learner_is_marked():
    edited = night(2)
    fingerprints = edited.provenance.learners | {"forest": "another"}
    edited = edited.model_copy(
        update={"provenance": edited.provenance.model_copy(update={"learners": fingerprints})}
    )
    assert changes(night(1), edited)[1] == [("learner", "forest")]


def test_a_new_learner_is_marked_and_its_pairs_are_not():
    more = night(2, learners={"linear": 0.21, "forest": 0.16, "knn": 0.3})
    assert changes(night(1), more)[1] == [("learner", "knn")]
    assert "learner knn is new" in printed(night(1), more)


def test_listing_the_learners_in_another_order_is_no_change():
    assert changes(night(1), night(2, learners={"forest": 0.16, "linear": 0.21})) == [[], []]


def test_a_change_of_settings_is_marked():
    other = report_of(scores({"linear": 0.21, "forest": 0.16}, splits=20), alpha=0.1)
    assert changes(example("winner"), other)[1] == [("setting", "alpha"), ("setting", "the design on churn")]


def test_the_terminal_shows_scores_verdicts_and_changes():
    text = printed(*nights())
    assert text.startswith("churn has 4 runs: a verdict last changed in run 4 (2026-01-04 02:00 UTC).")
    assert re.search(r"^3 +0.210 +0.165 +forest is better", text, re.MULTILINE)
    assert 'scikit-learn: from "1.9.1" to "2.0.0"' in text


def test_the_headline_says_when_the_gate_did_not_pass():
    def headline(*outcomes):
        gates = [
            None if passed is None else GATE.model_copy(update={"passed": passed}) for passed in outcomes
        ]
        reports = [night(1).model_copy(update={"gate": gate}) for gate in gates]
        text = " ".join(printed(*reports).partition("\n\n")[0].split())
        assert text.partition(": ")[2] in history_html(history("churn", reports))
        return text.replace(" (2026-01-01 02:00 UTC)", "")

    same = "Between learners, no verdict has changed."
    assert headline(True, False) == f"churn has 2 runs: the gate did not pass in run 2. {same}"
    assert headline(True, False, None) == f"churn has 3 runs: the gate did not pass in run 2. {same}"
    assert headline(False) == "churn has 1 run: the gate did not pass in run 1."
    assert headline(False, True) == f"churn has 2 runs: the gate did not pass in run 1, but has since. {same}"
    assert headline(True, True) == "churn has 2 runs: no verdict has changed."


def test_several_pairs_are_summed_up_from_the_best_learners_side():
    assert "forest is better than linear and dummy; the data cannot tell it from boosting" in printed(
        night(1, learners=FIELD)
    )


def test_runs_with_the_same_verdicts_share_a_line():
    text = printed(*[night(1, learners=FIELD)] * 3, night(2))
    assert re.findall(r"^Verdicts, (.*?):", text, re.MULTILINE) == ["runs 1 to 3", "run 4"]


def test_a_long_history_prints_its_end_and_says_so():
    text = printed(*[night(1)] * 25)
    assert re.findall(r"^(\d+): ", text, re.MULTILINE) == [str(number) for number in range(6, 26)]
    assert "--json have every run" in text


def test_names_stay_text_in_the_terminal():
    text = printed(night(1), night(2, learners=dict.fromkeys(AWKWARD, 0.2)))
    assert "[red]" in text
    assert "\x1b" not in text


def test_the_page_plots_scores_over_time_even_around_a_run_that_failed():
    page = history_html(history("churn", [night(1), example("all failed"), night(3)]))
    assert "churn: error over time" in page
    assert "incomplete" in page
    assert "<svg" in history_html(history("churn", [example("all failed")]))
