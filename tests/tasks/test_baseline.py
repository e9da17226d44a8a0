"""Series of nights, each gated with ``--baseline-run previous --fail-if-worse``."""

import itertools
from dataclasses import replace

import numpy as np

from bakeoff.tasks.model.baseline import Baseline, standard_after
from bakeoff.tasks.publish import exit_code
from tests.tasks.analyze.outside_evidence import by_split, summaries
from tests.tasks.external.files import report_of

WOBBLE = np.tile([1, -1], 5) * 3.0
"""Its mean is 0 and its standard error 1."""


def nights(series, **options):
    runs, reports = {}, []
    for number, evidence in enumerate(series):
        earlier = None
        if reports:
            last_passed, standard = standard_after(reports[0], reports[1:])
            older = {each.run: runs[each.run] for each in standard.references if each.run != last_passed}
            earlier = Baseline(**vars(runs[last_passed]), standard=standard, older=older)
        run = runs[f"{number:03}"] = replace(evidence, run=f"{number:03}")
        reports.append(report_of(run, earlier, baseline_run="previous", fail_if_worse=True, **options))
    return reports


def codes(series):
    return [exit_code(report) for report in nights(series)]


def changing(**losses):
    """The data changes each night, and a difference must be about 0.04 to show."""
    for night, of_night in enumerate(zip(*losses.values(), strict=True)):
        scores = {name: loss + 0.01 * WOBBLE for name, loss in zip(losses, of_night, strict=True)}
        yield by_split("mae", data_key=f"night {night}", x=scores)


def test_a_regression_fails_until_it_is_fixed():
    assert codes(changing(a=[0.1, 0.5, 0.5, 0.5, 0.1])) == [0, 4, 4, 4, 0]


def test_slow_drift_is_caught():
    assert codes(changing(a=0.05 + 0.01 * np.arange(12))) == [0] * 4 + [4] * 8


def test_a_fall_back_after_an_improvement_is_caught_whether_sudden_or_slow():
    assert codes(changing(a=[0.3, 0.1, 0.3])) == [0, 0, 4]
    assert codes(changing(a=[0.3, 0.1, 0.12, 0.145, 0.16])) == [0, 0, 0, 4, 4]


def test_a_fall_from_the_last_run_is_caught_although_the_accepted_one_is_close():
    assert codes(changing(a=[0.2, 0.17, 0.23])) == [0, 0, 4]


def test_one_learners_improvement_does_not_forgive_anothers_drift():
    *_, last = nights(changing(a=[0.5, 0.4, 0.3], b=[0.1, 0.13, 0.16]))
    assert [(check.learner, check.baseline) for check in last.gate.failures] == [("b", "run 000")]


def test_drift_is_followed_through_a_new_name():
    series = list(changing(a=[0.3, 0.1, 0.13, 0.16]))
    for evidence, name in zip(series, "abcd", strict=True):
        evidence.fits["learner"] = evidence.fits["dataset"] = name
    assert codes(series) == [0, 0, 0, 4]


def test_an_improvement_across_data_sets_raises_the_standard():
    base, signs = np.linspace(0.5, 0.6, 10), np.tile([1, -1], 5)
    series = [base, base + 0.3, base + 0.28 + 0.05 * signs, base + 0.27]
    *_, last = nights(summaries(a=scores) for scores in series)
    assert [check.baseline for check in last.gate.failures] == ["run 001"]


def test_a_change_of_data_does_not_hide_a_regression_that_pairing_found():
    good = 0.1 + 0.01 * WOBBLE
    bad = good + 0.02 + 0.001 * WOBBLE
    series = [("old", good), ("old", bad), ("new", bad), ("newer", bad), ("newest", good + 0.005)]
    series += [("old", good + 0.001 * WOBBLE)]
    assert codes(by_split("mae", data_key=key, x={"a": scores}) for key, scores in series) == [
        0,
        4,
        4,
        4,
        4,
        0,
    ]


def test_a_lucky_night_among_many_does_not_raise_the_standard():
    ordinary = 0.2 + 0.001 * np.arange(8)
    reports = nights(changing(a=[*ordinary, 0.155, 0.18, 0.2]))
    assert reports[8].gate.checks[1].verdict == "a_better"
    assert reports[-1].gate.passed


def test_false_alarms_stay_below_alpha_late_in_a_series():
    random, alpha = np.random.default_rng(0), 0.2
    late = []
    for _ in range(12):
        series = (by_split("mae", x={"a": random.normal(5, 1, 10)}) for _ in range(25))
        # An alarm goes on until it is shown to be fixed, so count the nights that follow a pass.
        reports = nights(series, alpha=alpha, margin=0)[14:]
        late += [
            not report.gate.passed for before, report in itertools.pairwise(reports) if before.gate.passed
        ]
    assert 0 < np.mean(late) <= alpha
