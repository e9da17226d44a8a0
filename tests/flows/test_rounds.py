"""The default scheme and the budget, in whole runs."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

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
    assert splits["dummy"] == 3 < splits["linear"] == splits["twin"] < 24
    assert one["fits"]["saved"] == 72 - sum(splits.values())
    assert scores_of(one).equals(scores_of(two))
    said = "Round 1 on data. Settled: linear vs dummy, dummy vs twin. Still open: linear vs twin."
    assert said in capfd.readouterr().err
    assert bakeoff.load(one["files"]["folder"], alpha=0.05).to_dict()["datasets"] == one["datasets"]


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
        store.put(key, encode(key, replace(store.get(key), fit_seconds=7200.0)))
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
        ({"budget": "5m", "scheme": "holdout"}, "one round"),
        ({"budget": "5m", "baseline": "tree", "fail_if_worse": True}, "gate that was cut short"),
    ],
)
def test_a_budget_that_cannot_work_is_refused(prefect, options, message):
    with pytest.raises(bakeoff.InputError, match=message):
        bakeoff.compare(["linear", "tree"], "sklearn:iris", **options)
