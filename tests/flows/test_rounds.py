"""The default scheme and the budget, in whole runs."""

import contextlib
import functools
import json
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from threadpoolctl import threadpool_info

import bakeoff
from bakeoff.tasks.gate.baseline import accept
from bakeoff.tasks.store.fits import FitStore, encode
from bakeoff.tasks.store.permissions import FilePermissions
from tests.flows.unruly import unruly
from tests.running import Command, scores_of

LEARNERS = {"linear": "linear", "dummy": "dummy", "twin": {"use": "linear", "params": {"alpha": 300}}}


def table(rows):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return X.assign(y=X.a + random.normal(size=rows) / 2)


def test_a_clear_loser_stops_after_one_round_whatever_the_number_of_workers(prefect, capfd):
    one, two = (
        bakeoff.compare(LEARNERS, table(6000), "y", workers=workers, fresh=True, margin=0).to_dict()
        for workers in (1, 2)
    )
    splits = {estimate["learner"]: estimate["splits"] for estimate in one["datasets"][0]["estimates"]}
    assert splits["dummy"] == 3 < splits["linear"] == splits["twin"] < 30
    assert one["fits"]["saved"] == 90 - sum(splits.values())
    assert scores_of(one).equals(scores_of(two))
    said = "Round 1 on data. Settled: linear vs dummy, dummy vs twin. Still open: linear vs twin."
    assert said in capfd.readouterr().err
    assert bakeoff.load(one["files"]["folder"], alpha=0.05).to_dict()["datasets"] == one["datasets"]


def test_a_small_table_stops_when_clear_and_offers_more_rounds_which_reuse_its_fits(prefect):
    early = bakeoff.compare(["linear", "dummy"], table(300), "y", workers=1)
    assert early.estimates.splits.tolist() == [3, 3]
    assert "stopped after 1 round" in repr(early) and "rounds=10" in repr(early)
    fixed = bakeoff.compare(["linear", "dummy"], table(300), "y", rounds=4)
    assert effort(fixed) == (6, 18) and "stopped after" not in repr(fixed)
    assert fixed.comparisons.eval("high - low")[0] < early.comparisons.eval("high - low")[0]


class Held(DummyRegressor):
    """On a table of ``rows`` rows, its first fit ends only once ``others`` later fits have begun."""

    def __init__(self, diary="", rows=0, others=0):
        super().__init__()
        self.diary, self.rows, self.others = diary, rows, others

    def fit(self, X, y):
        diary = Path(self.diary)
        with diary.open("a") as file:
            file.write(".")
        with contextlib.suppress(FileExistsError):
            if len(X) == self.rows * 2 // 3:
                diary.with_suffix(".held").touch(exist_ok=False)
                while diary.stat().st_size <= self.others:
                    time.sleep(0.05)
        return super().fit(X, y)


def test_a_data_set_goes_through_its_rounds_while_another_waits_for_a_fit(prefect, tmp_path):
    for rows in (600, 300):
        table(rows).assign(y=np.random.default_rng(1).normal(size=rows)).to_csv(f"{rows}.csv", index=False)
    # All 30 fits on the small table must begin before the large one's first round can end.
    learners = {"held": Held(str(tmp_path / "diary"), 600, 32), "tree": {"use": "linear"}}
    config = {"datasets": {name: {"path": f"{name}.csv", "target": "y"} for name in ("600", "300")}}
    report = bakeoff.run(config | {"learners": learners}, workers=2, margin=0, timeout=120)
    assert (report.exit_code, report.estimates.splits.tolist()[2:]) == (0, [30, 30])


def test_idle_workers_fit_ahead_and_fits_beyond_the_stop_take_no_part(prefect, tmp_path):
    learners = {"held": {"use": Held(str(tmp_path / "diary"), 300, 5), "cache": False}, "linear": "linear"}
    report = bakeoff.compare(learners, table(300), "y", workers=2, timeout=120)
    assert (report.exit_code, len(report.scores), effort(report)) == (0, 6, (0, 6))
    assert len(list(tmp_path.glob("bakeoff-results/fits/*/*.fit"))) == 6  # Two rounds of linear.


class Threaded(DummyRegressor):
    def fit(self, X, y):
        print("threads", {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"})
        return super().fit(X, y)


def test_a_learner_gets_the_threads_that_it_asks_for_and_others_get_one(prefect):
    learners = {"three": {"use": Threaded(), "threads": 3}, "one": Threaded()}
    log = (bakeoff.compare(learners, table(90), "y", rounds=1).folder / "output.log").read_text()
    assert re.findall(r"--- (\w+) .*\nthreads (.*)", log) == [("three", "{3}"), ("one", "{1}")]


def test_a_budget_reports_what_is_known_and_a_later_run_goes_on_from_it(prefect):
    arguments = "compare", "sklearn:iris", "--learners", "naive_bayes,tree", "--json", "--budget"
    cut = Command(*arguments, "1s").finish().json
    assert (cut["fits"]["computed"], cut["fits"]["failed"]) == (6, 0)
    assert "The budget of 1s ended the run after 1 round" in cut["warnings"][0]
    whole = bakeoff.compare(["naive_bayes", "tree"], "sklearn:iris", budget="1h").to_dict()
    assert (whole["fits"]["reused"], whole["fits"]["computed"], whole["warnings"]) == (6, 54, [])


def within_budget(learners, budget="1s", **options):
    """Three rounds of two fits a learner. A learner that naps needs more than a second for each round."""
    design = {"scheme": "kfold", "folds": 2, "repeats": 3}
    return bakeoff.compare(learners, "sklearn:iris", budget=budget, workers=1, **design, **options)


def effort(report):
    fits = report.to_dict()["fits"]
    return fits["reused"], fits["computed"]


def test_each_call_adds_a_round_that_is_longer_than_the_budget_although_a_fit_failed(prefect, tmp_path):
    learners = {"slow": unruly(tmp_path, "naps"), "flaky": unruly(tmp_path, "raises", on=[0, 2])}
    assert [effort(within_budget(learners)) for _ in range(2)] == [(0, 4), (3, 5)]


def test_a_budget_holds_for_a_learner_that_is_never_reused_beside_one_that_is(prefect, tmp_path):
    learners = {"tree": "tree", "slow": unruly(tmp_path, "naps") | {"cache": False}}
    assert [effort(within_budget(learners)) for _ in range(2)] == [(0, 4), (2, 2)]


def test_stored_fits_take_nothing_from_the_budget_however_long_they_took(prefect, tmp_path):
    within_budget(["tree", "dummy"], "1h")
    store = FitStore(tmp_path / "bakeoff-results", FilePermissions())
    for key in [path.stem for path in tmp_path.glob("bakeoff-results/fits/*/*.fit")]:
        store.put(key, functools.partial(encode, key, replace(store.get(key), fit_seconds=7200.0)))
    assert effort(within_budget(["tree", "dummy", "naive_bayes"], "1h")) == (12, 6)


@pytest.mark.parametrize("release", ["this", "0.2.0"])
def test_a_run_that_the_budget_cut_short_is_neither_gated_nor_a_baseline(prefect, tmp_path, release):
    learners = {"slow": unruly(tmp_path, "naps"), "tree": "tree"}
    cut, whole = within_budget(learners), within_budget(["dummy", "tree"], "1h", name="b")
    for manifest in tmp_path.glob("bakeoff-results/runs/*/*/run.json") if release == "0.2.0" else ():
        values = json.loads(manifest.read_text())
        del values["cut_short"], values["warning_kinds"]
        manifest.write_text(json.dumps(values))
    gate = {"fail_if_worse": True}
    for use in (
        lambda: bakeoff.load(cut.folder, baseline="tree", **gate),
        lambda: bakeoff.load(whole.folder, baseline_run=str(cut.folder), **gate),
        lambda: bakeoff.compare(learners, "sklearn:iris", baseline_run="previous", **gate),
        lambda: accept(cut.folder),
    ):
        with pytest.raises(bakeoff.InputError, match=f"{cut.folder.name} was cut short by its budget"):
            use()
    assert bakeoff.load(cut.folder, baseline="tree").exit_code == 0
    assert bakeoff.load(whole.folder, baseline="tree", **gate).exit_code == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": "soon"}, "like 30m"),
        ({"budget": "5m", "scheme": "5x2"}, "one round"),
        ({"budget": "5m", "baseline": "tree", "fail_if_worse": True}, "gate that was cut short"),
    ],
)
def test_a_budget_that_cannot_work_is_refused(prefect, options, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare(["linear", "tree"], "sklearn:iris", **options)
