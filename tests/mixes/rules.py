"""What must hold for every report, and which refusals are true."""

import contextlib
import math
import re

import pytest

import bakeoff
from bakeoff.tasks.metrics import known_metric
from tests.mixes.mix import DESIGNS, GATES, OF_LABELS

VARIES = {"fit_seconds", "runtime_sign", "notes", "cautions", "cause"}
"""Times differ from run to run, and sentences name options and places as the interface does."""
WINS = {"a_better": ("a", "b"), "b_better": ("b", "a")}


def figures_of(report):
    """Each figure and verdict that the data and the options decide, by its path."""

    def flat(value, path):
        if not isinstance(value, dict | list):
            return {path: value}
        items = value.items() if isinstance(value, dict) else enumerate(value)
        parts = (flat(item, f"{path}/{key}") for key, item in items if key not in VARIES)
        return {key: item for part in parts for key, item in part.items()}

    return flat({"datasets": report["datasets"], "overall": report["overall"]}, "")


def assert_same_figures(report, other):
    expected = {
        path: pytest.approx(value, rel=1e-6, abs=1e-9) if isinstance(value, float) else value
        for path, value in figures_of(other).items()
    }
    assert figures_of(report) == expected


def assert_true_refusal(mix, message):
    """Each refusal that these mixes can meet, with what must be so for it to be true."""
    design, gate = DESIGNS[mix.command][mix.design], GATES[mix.gate] if mix.gate is not None else {}
    has_rounds = mix.design in ("default", "rounds", "groups in rounds", "groups", "stop early")
    may_lack_a_class = mix.task == "rare class" or (
        mix.task != "numbers" and ("time" in design or mix.design in ("small folds", "disjoint"))
    )
    causes = {
        "a gate that was cut short": mix.budget and any(key.startswith("fail") for key in gate),
        "fitted in one round": mix.budget and not has_rounds,
        "one class|two classes among the test rows|same truth|test rows are of the class": may_lack_a_class,
        "does not depend on a threshold": mix.threshold == "tuned" and not set(mix.metrics[:1]) <= OF_LABELS,
        "knn.*weight": mix.weights and "knn" in mix.learners,
        "segments? .*30 rows|30 rows.* segment": mix.segments and mix.rows < 100,
    }
    assert any(is_so and re.search(words, message) for words, is_so in causes.items()), message


def assert_sound(report):
    content = report.to_dict()
    for result in content["datasets"]:
        for part in (
            result,
            *result["other_metrics"],
            *result["segments"],
            *result["targets"],
            *result["curve"],
        ):
            _assert_verdicts_follow_the_scores(part)
            _assert_no_bound_is_impossible(part)
        if result["segments"]:
            assert sum(segment["rows"] for segment in result["segments"]) <= _tested(result)
    _assert_the_answer_agrees_with_the_table(report)
    assert not [warning for warning in report.warnings if "could not be rendered" in warning]
    has_failures = any(
        any(each["failed"] for each in result["estimates"]) or "The curve lacks" in str(result["notes"])
        for result in content["datasets"]
    )
    gate = content["gate"] or {"passed": True, "failures": []}
    assert report.exit_code == (4 if gate["failures"] else 3 if has_failures or not gate["passed"] else 0)
    with pytest.raises(bakeoff.RunError) if report.exit_code else contextlib.nullcontext():
        report.raise_for_status()
    for kind in ("md", "latex", "csv"):
        assert not re.search(r"\b(nan|inf|None)\b", report.render(kind))


def _tested(result):
    return min(result["rows"], (result["design"]["n_test"] + 1) * result["design"]["splits"])


def _merits(part):
    sign = 1 if part["higher_is_better"] else -1
    return {each["learner"]: sign * each["mean"] for each in part["estimates"] if each["mean"] is not None}


def _assert_verdicts_follow_the_scores(part):
    merits, choice = _merits(part), part["choice"]
    if choice:
        assert merits[choice["learner"]] == max(merits.values())
        assert choice["could_be_best"][0] == choice["learner"]
    for pair in part["comparisons"]:
        assert (pair["verdict"] == "incomplete") == (not {pair["a"], pair["b"]} <= merits.keys())
        if pair["verdict"] in WINS:
            winner, loser = (pair[side] for side in WINS[pair["verdict"]])
            assert merits[winner] > merits[loser]
            assert loser != choice["learner"]
        if pair["interval"] and pair["verdict"] != "incomplete":
            low, high = pair["interval"]
            assert low <= pair["difference"] <= high
            assert (low > 0 or high < 0) == (pair["verdict"] in WINS)


def _assert_no_bound_is_impossible(part):
    metric = known_metric(part["metric"])
    low, high = (metric.low, metric.high) if metric else (-math.inf, math.inf)
    for each in part["estimates"]:
        if each["mean"] is not None:
            ends = each["interval"] or [each["mean"]] * 2
            assert (
                low - 1e-9 <= ends[0] <= each["mean"] + 1e-9 and each["mean"] - 1e-9 <= ends[1] <= high + 1e-9
            )
    for pair in part["comparisons"]:
        assert all(abs(end) <= high - low for end in pair["interval"] or ())
    if (choice := part["choice"]) and choice["most_lost"] is not None:
        best = high if part["higher_is_better"] else -low
        assert _merits(part)[choice["learner"]] + choice["most_lost"] <= best + 1e-9


def _assert_the_answer_agrees_with_the_table(report):
    text, results = " ".join(repr(report).split()), report.to_dict()["datasets"]
    for result in results:
        merits, where = _merits(result), f" on {result['name']}" if len(results) > 1 else ""
        if len(merits) < 2:
            assert len(result["estimates"]) == 1 or f"There is no verdict on {result['name']}." in text
            continue
        chosen = report.choices[result["name"]].learner
        wins = [
            [p[side] for side in WINS[p["verdict"]]] for p in result["comparisons"] if p["verdict"] in WINS
        ]
        baseline = report.to_dict()["baseline"]
        assert result["choice"]["beats_baseline"] == (baseline and [chosen, baseline] in wins)
        if baseline in merits and baseline not in (loser for _, loser in wins):
            assert f"Keep {baseline}{where}. {'It' if chosen == baseline else chosen} has the" in text
            continue
        said = re.search(rf"Use {chosen}{where}\. It has the (\w+) [^(]*\(([^)]*)\)([^.]*)\.", text)
        assert said, text
        assert said[1] == ("highest" if result["higher_is_better"] else "lowest")
        assert f"{chosen} ● {said[2]} " in text
        named = set(re.findall(r"\w+", said[3].partition("is better than")[2])) & set(merits)
        assert named == {loser for winner, loser in wins if winner == chosen}
        if not result["higher_is_better"] and known_metric(result["metric"]) and len(results) == 1:
            assert all(float(share) <= 100 for share in re.findall(r"\(([\d.]+)%\) better", text))
