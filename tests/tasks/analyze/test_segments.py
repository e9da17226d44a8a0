from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mean_absolute_error

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.load.segments import MAX_SEGMENTS, MIN_GROUPS, MIN_ROWS, cut
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.report.formats import render
from bakeoff.tasks.statistics import analyze
from tests.tasks.analyze.score_tables import from_learners, report_of

ROWS = 400
REGIONS = pd.Series(["north", "south", "east", "west"] * (ROWS // 4))


def evidence_with(losses, **resampling):
    learners = {name: lambda split, own=own: Prediction(own[split.test]) for name, own in losses.items()}
    rows = Rows(Target(np.zeros(ROWS)), times=np.arange(ROWS) if resampling.get("scheme") == "time" else None)
    evidence = from_learners(rows, learners, "mae", **resampling)
    scores = evidence.fits.assign(split_key=evidence.fits.split.map(str))
    outputs = evidence.outputs["data"]
    return replace(
        evidence,
        fits=scores,
        outputs={"data": replace(outputs, rows=replace(outputs.rows, segments={"region": cut(REGIONS)}))},
    )


def worse_in_the_south():
    old, noise = 2 + np.random.default_rng(0).random((2, ROWS))
    return old, old + (noise - 2.5) / 5 + np.where(REGIONS == "south", 0.6, -0.2)


@pytest.mark.parametrize("scheme", ["adaptive", "holdout", "time"])
def test_each_segment_has_its_own_scores_and_verdicts(scheme):
    old, new = worse_in_the_south()
    evidence = evidence_with({"new": new, "old": old}, scheme=scheme)
    segments = {each.value: each for each in report_of(evidence).datasets[0].segments}
    verdicts = {value: each.comparisons[0].verdict for value, each in segments.items()}
    assert verdicts == {"east": "a_better", "north": "a_better", "south": "b_better", "west": "a_better"}
    south = segments["south"]
    tests = (evidence.outputs["data"].tested(split) for split in range(south.estimates[0].splits))
    inside = [test[REGIONS[test] == "south"] for test in tests]
    expected = np.mean([mean_absolute_error(np.zeros(len(test)), new[test]) for test in inside])
    tested = len(np.unique(np.concatenate(inside)))
    assert (south.column, south.rows, south.estimates[0].mean) == ("region", tested, pytest.approx(expected))
    assert south.comparisons[0].p_adjusted == pytest.approx(4 * south.comparisons[0].p_value)


@pytest.mark.parametrize("against", ["learner", "run"])
def test_the_gate_fails_on_a_segment_that_is_clearly_worse_though_the_whole_is_not(against):
    old, new = worse_in_the_south()
    if against == "learner":
        gate = report_of(evidence_with({"new": new, "old": old}), baseline="old", fail_if_worse=True).gate
    else:
        options = Analysis(baseline_run="previous", fail_if_worse=True)
        gate = analyze(
            evidence_with({"model": new}), options, name="t", earlier=evidence_with({"model": old})
        ).gate
    assert [check.segment for check in gate.failures] == ["region = south"]
    assert "on data, where region = south: it is worse" in gate.reason


@given(st.integers(0, 999), st.integers(2, 60), st.booleans(), st.booleans())
def test_segments_are_few_and_large_enough_and_hold_every_row(seed, levels, as_text, grouped):
    random = np.random.default_rng(seed)
    values = pd.Series(random.zipf(1.3, 3000) % levels, dtype=float).mask(random.random(3000) < 0.005)
    groups = random.integers(40, size=3000) if grouped else None
    segments = cut(values.map("level {}".format, na_action="ignore") if as_text else values, groups)
    sizes = np.bincount(segments.of_row)
    assert len(sizes) == len(set(segments.labels)) <= MAX_SEGMENTS
    assert sizes.min() >= MIN_ROWS
    assert pd.Series(segments.of_row).groupby(values).nunique().max() == 1
    assert not grouped or pd.Series(groups).groupby(segments.of_row).nunique().min() >= MIN_GROUPS


def test_the_answer_says_where_the_choice_is_worse():
    old, new = worse_in_the_south()
    report = report_of(evidence_with({"new": new - 0.1, "old": old}))
    assert "new is worse than old where region is south." in render(report, "md")
    assert "Difference in mae by region" in render(report, "html")
