"""format_1/ is a run as release 0.1.0 stored it, less its pages. It must open for good: never renew it."""

import json
from pathlib import Path

import pandas as pd
import pytest

import bakeoff
from tests.running import run_learners

FOLDER = Path(__file__).with_name("format_1")


def test_its_report_opens_with_every_stored_field():
    def within(stored, opened):
        if isinstance(stored, dict):
            return all(key in opened and within(value, opened[key]) for key, value in stored.items())
        if isinstance(stored, list):
            return len(stored) == len(opened) and all(map(within, stored, opened))
        return stored == opened

    stored = json.loads((FOLDER / "report.json").read_text())
    assert within(stored | {"files": {}}, bakeoff.load(FOLDER).to_dict())


def test_its_scores_are_analysed_again():
    scores = pd.read_parquet(FOLDER / "scores.parquet").query("decides")
    (result,) = bakeoff.load(FOLDER, alpha=0.2).to_dict()["datasets"]
    means = {estimate["learner"]: estimate["mean"] for estimate in result["estimates"]}
    assert means == pytest.approx(scores.groupby("learner").score.mean().to_dict())


def test_a_new_run_is_paired_with_it(tmp_path):
    options = {"datasets": ["sklearn:iris"], "splits": 4, "baseline_run": str(FOLDER)}
    (result,) = run_learners(tmp_path, ["linear", "tree"], **options)["against_run"]
    assert {(pair["a"], pair["splits"]) for pair in result["comparisons"]} == {("linear", 4), ("tree", 4)}
