import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import bakeoff
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.store.baseline import accept
from tests.running import run_learners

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
    stored = Path(__file__).with_name("format_1")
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
    assert outcome("dummy", table) == [("failed", False)]
    assert outcome("dummy", table[:-1].drop(columns="mean radius")) == [("failed", True)]
    assert outcome("linear", table[:20:-1], seed=1) == [("passed", False)]
