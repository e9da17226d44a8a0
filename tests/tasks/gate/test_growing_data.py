"""The gate pairs two runs on the rows that both have."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bakeoff
from bakeoff.tasks.gate.pairing import find_rows
from bakeoff.tasks.model.rows import Rows, Target

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(700, 3)), columns=[*"abc"]).assign(
    y=lambda t: t.a + 0.45 * t.b + RANDOM.normal(size=700),
    key=[f"k{n}" for n in range(700)],
    region=["north", "south"] * 350,
)
NIGHTS = {
    "appended": lambda table: table[:620],
    "sliding": lambda table: table[30:630],
    "reordered": lambda table: table[:620].sample(frac=1, random_state=0),
}
GATE = {"baseline_run": "previous", "fail_if_worse": True, "name": "nightly"}


def checks(report):
    return report.to_dict()["gate"]["checks"]


@pytest.mark.parametrize("night", NIGHTS)
@pytest.mark.parametrize("with_id", [False, True])
def test_a_dropped_feature_fails_as_surely_as_on_the_same_rows(prefect, tmp_path, night, with_id):
    def run(table, store, **options):
        options |= {"id": "key"} if with_id else {}
        return bakeoff.compare(
            ["linear"], table, "y", store=tmp_path / store, progress=False, **GATE, **options
        )

    table = TABLE.drop(columns=["region"] + ["key"] * (not with_id))
    for store in ("same", "grown"):
        run(table[:600], store)
    (same,), (grown,) = (
        checks(run(table[:600], "same", drop="b")),
        checks(run(NIGHTS[night](table), "grown", drop="b")),
    )
    assert (same["outcome"], grown["outcome"], grown["paired"]) == ("failed", "failed", True)
    assert np.ptp(grown["interval"]) < 1.25 * np.ptp(same["interval"])
    assert run(NIGHTS[night](table), "grown").exit_code == 0


def test_a_forecast_that_got_worse_fails_after_the_table_gains_a_day(prefect, tmp_path):
    table = TABLE[[*"abcy"]].assign(day=pd.date_range("2020-01-01", periods=700))
    options = {"time": "day", "store": tmp_path, "progress": False, **GATE}
    bakeoff.compare(["linear"], table[:600], "y", drop="day", **options)
    (check,) = checks(bakeoff.compare(["linear"], table[:601].drop(columns="a"), "y", drop="day", **options))
    assert (check["outcome"], check["paired"]) == ("failed", True)


def predicted(table, store, broken=(), **options):
    said = table.a + 0.45 * table.b + 1.5 * table.region.isin(broken) * np.sin(table.c * 9)
    options |= {"by": table.region, "store": store}
    return bakeoff.compare_predictions(table.y, {"model": said}, **GATE, **options)


@pytest.mark.parametrize("night", NIGHTS)
def test_predictions_and_items_are_paired_on_the_shared_rows(tmp_path, night):
    now = NIGHTS[night](TABLE)
    predicted(TABLE[:600], tmp_path, id=TABLE.key[:600])
    whole, north, south = checks(predicted(now, tmp_path, ["south"], id=now.key))
    shared = now[now.index < 600]
    before = (shared.y - shared.a - 0.45 * shared.b) ** 2
    after = (
        shared.y - shared.a - 0.45 * shared.b - 1.5 * (shared.region == "south") * np.sin(shared.c * 9)
    ) ** 2
    assert whole["p_adjusted"] == pytest.approx(3 * stats.ttest_rel(after, before).pvalue)
    assert (north["outcome"], south["outcome"]) == ("passed", "failed")
    for table, losses in ((TABLE[:600], before), (now, after)):
        items = pd.DataFrame({"id": table.key, "model": "m", "loss": losses.reindex(table.index).fillna(9)})
        report = bakeoff.compare_items(items, store=tmp_path / "items", **GATE)
    assert checks(report)[0]["paired"]


def test_a_regression_in_a_segment_keeps_failing_until_it_is_shown_to_be_fixed(tmp_path):
    shuffled = TABLE.sample(frac=1, random_state=1)
    nights = [
        (TABLE[:600], ()),
        (TABLE[:601], ["south"]),
        (shuffled, ["south"]),
        (shuffled, ()),
        (TABLE[:602], ()),
    ]
    reports = [predicted(table, tmp_path, broken) for table, broken in nights]
    assert [report.exit_code for report in reports] == [0, 4, 4, 4, 0]
    assert "not shown to be fixed" in reports[3].to_dict()["gate"]["reason"] + str(checks(reports[3]))


def test_a_regression_found_unpaired_does_not_lapse_and_the_first_line_says_what_could_be_found(tmp_path):
    def night(seed, rows, noise):
        rng = np.random.default_rng(seed)
        truth = rng.normal(size=rows)
        return bakeoff.compare_predictions(
            truth, {"m": truth + noise * rng.normal(size=rows)}, store=tmp_path, **GATE
        )

    reports = [night(0, 2000, 1), night(1, 2000, 1.15), night(2, 40, 1.15), night(3, 2000, 1)]
    assert [report.exit_code for report in reports] == [0, 4, 4, 0]
    (check,), first_line = checks(reports[3]), repr(reports[3]).split("The gate ")[1].splitlines()[0]
    assert check["smallest_found"] == pytest.approx(1.96 * np.sqrt(2 * 2 / 2000), rel=0.15)
    assert "unpaired" in first_line and f"regression of {check['smallest_found']:.2g} or more" in first_line


def test_rows_are_found_only_where_that_is_certain():
    truth = RANDOM.integers(2, size=400)
    old = Rows(Target(truth, ("no", "yes")), keys={"id": np.arange(400), "content": np.arange(400)})
    order = RANDOM.permutation(400)
    moved = Rows(Target(truth[order] + 1, ("maybe", "no", "yes")))
    assert np.array_equal(order[find_rows(old, replace(moved, keys={"id": order}))], np.arange(400))
    # Ids that were numbered anew, and content of which a third has changed.
    for keys in ({"id": np.arange(400)}, {"content": np.where(order % 3, order, -order - 1)}):
        assert (find_rows(old, replace(moved, keys=keys)) == -1).all()
