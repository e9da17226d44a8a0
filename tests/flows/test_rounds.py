"""The default scheme and the budget, in whole runs."""

import numpy as np
import pandas as pd
import pytest

import bakeoff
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
