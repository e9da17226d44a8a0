import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import bakeoff
from bakeoff.tasks.gate.baseline import accept
from bakeoff.tasks.model.messages import InputError
from tests.running import run_learners, write

GATE = {"baseline_run": "previous", "fail_if_worse": True}
GOOD = np.linspace(0.1, 0.12, 6)
BAD = GOOD * 4


@pytest.fixture
def night(tmp_path):
    def night(scores, options=GATE, **others):
        table = {"a": scores, **others}
        return bakeoff.compare_scores(table, metric="error", independent=True, store=tmp_path, **options)

    return night


def test_a_run_without_the_gate_is_a_baseline_only_before_the_gate_is_turned_on(night):
    night(BAD, {})
    good = night(GOOD, {})
    assert night(BAD).to_dict()["against_run"][0]["run"] == good.folder.name
    ungated = night(BAD, {})
    assert night(BAD, {"baseline_run": "previous"}).to_dict()["against_run"][0]["run"] == ungated.folder.name
    assert night(BAD).exit_code == 4


def test_a_new_learner_is_unchecked_until_accepted_and_an_older_run_can_be_accepted_again(night):
    first, added = night(BAD), night(GOOD, b=GOOD)
    assert (added.exit_code, night(GOOD, b=GOOD).exit_code) == (3, 3)
    accept(added.folder)
    assert night(GOOD, b=GOOD).exit_code == 0
    accept(first.folder)
    assert night(BAD).exit_code == 0


def test_a_deleted_baseline_is_an_error_and_never_a_first_run(night, tmp_path):
    first, failed = night(GOOD), night(BAD)
    shutil.rmtree(first.folder)
    with pytest.raises(InputError, match=r"has passed.*bakeoff accept"):
        night(BAD)
    assert bakeoff.load(failed.folder, alpha=0.05).exit_code == 4
    accept(failed.folder)
    moved = shutil.move(failed.folder, tmp_path / "moved")
    with pytest.raises(InputError, match=r"missing or damaged.*bakeoff accept"):
        night(BAD)
    with pytest.raises(InputError, match="not in a store"):
        accept(moved)


@pytest.mark.parametrize("pattern", ["{}", "sales_{}", "my sales {}T0200"])
@pytest.mark.parametrize(
    "dates", [("2026-1-9", "2026-1-10"), ("31Jan2026", "1Feb2026"), ("Monday-march-1", "Tue-April-1")]
)
def test_a_file_with_a_new_date_in_its_name_is_no_first_run(tmp_path, pattern, dates):
    def night(name, scores, **options):
        pd.DataFrame({"a": scores}).to_csv(path := tmp_path / f"{name}.csv", index=False)
        return bakeoff.compare_scores(path, metric="error", independent=True, store=tmp_path, **options)

    first, second = map(pattern.format, dates)
    assert night(first, GOOD, **GATE).exit_code == 0
    with pytest.raises(InputError, match=f'To compare with those, pass name="{first}"'):
        night(second, BAD, **GATE)
    with pytest.raises(InputError, match="differs only in a date or a number"):
        bakeoff.load(night(second, BAD).folder, **GATE)
    assert night("costs_2026-1-10", BAD, **GATE).exit_code == 0
    assert night(pattern.format("decisions"), BAD, **GATE).exit_code == 0


@pytest.mark.parametrize("source", ["table", "config"])
def test_a_given_name_settles_which_runs_a_dated_file_is_compared_with(prefect, tmp_path, source):
    def night(day, learner, **options):
        options |= {"splits": 5, **GATE}
        if source == "config":
            config = write(tmp_path / f"t{day}.yaml", f"datasets: [sklearn:iris]\nlearners: [{learner}]")
            return bakeoff.run(config, **options).exit_code
        load_breast_cancer(as_frame=True).frame.to_csv(f"t{day}.csv", index=False)
        return bakeoff.compare([learner], f"t{day}.csv", "target", **options).exit_code

    assert night(1, "linear") == 0
    with pytest.raises(InputError, match=r'name="t1".*name="t2"'):
        night(2, "dummy")
    assert (night(2, "dummy", name="t1"), night(2, "dummy", name="t2")) == (4, 0)


def test_a_pass_against_a_failed_run_in_a_store_of_release_0_1_0_is_no_baseline(night):
    good, failed = night(GOOD), night(BAD)
    passed = night(BAD, GATE | {"baseline_run": failed.folder.name})
    for run in (good, failed, passed):
        manifest, report = (
            json.loads((run.folder / name).read_text()) for name in ("run.json", "report.json")
        )
        del manifest["standard"]
        manifest["analysis"]["baseline_run"] = "previous"
        for check in report["gate"]["checks"]:
            del check["verdict"], check["paired"], check["references"]
        (run.folder / "run.json").write_text(json.dumps(manifest))
        (run.folder / "report.json").write_text(json.dumps(report))
    (check,) = night(BAD).to_dict()["gate"]["checks"]
    assert (check["outcome"], check["baseline"]) == ("failed", f"run {good.folder.name}")
    assert bakeoff.load(passed.folder, alpha=0.05).exit_code == 0


def test_the_stored_run_of_format_1_is_a_baseline_for_another_scheme(tmp_path):
    stored = Path(__file__).parents[1] / "store" / "format_1"
    manifest = json.loads((stored / "run.json").read_text())
    shutil.copytree(stored, tmp_path / "store/runs" / manifest["name"] / manifest["run"])
    options = {"name": manifest["name"], "resampling": {"scheme": "kfold", "folds": 5}, **GATE}
    gate = run_learners(tmp_path, {"linear": "dummy", "tree": "tree"}, **options)["gate"]
    assert [(check["outcome"], check["paired"]) for check in gate["checks"]] == [
        ("failed", False),
        ("passed", False),
    ]


def test_dummy_in_place_of_linear_fails_however_the_table_changes(tmp_path):
    table = load_breast_cancer(as_frame=True).frame

    def outcome(learner, rows, seed=0):
        rows.to_csv(tmp_path / "t.csv", index=False)
        options = {
            "dataset": {"path": "t.csv", "target": "target"},
            "resampling": {"splits": 5, "seed": seed},
        }
        checks = run_learners(tmp_path, [learner], **options, **GATE)["gate"]["checks"]
        return [(check["outcome"], check["paired"]) for check in checks]

    assert outcome("linear", table[:-1]) == []
    assert outcome("dummy", table) == [("failed", True)]
    assert outcome("dummy", table[::-1].drop(columns="mean area")) == [("failed", False)]
    assert outcome("dummy", table[:-1].drop(columns="mean radius")) == [("failed", True)]
    assert outcome("linear", table[:20:-1], seed=1) == [("passed", True)]
