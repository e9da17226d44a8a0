import numpy as np
import pandas as pd
import pytest

import bakeoff
from tests.running import Command

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"y": RANDOM.integers(2, size=600), "age": np.arange(600) % 60 + 20})
TABLE["old"] = TABLE.y ^ (RANDOM.random(600) < 0.2)
TABLE["new"] = TABLE.y ^ (RANDOM.random(600) < np.where(TABLE.age >= 65, 0.55, 0.05))


def verdicts(report):
    return {each["value"]: each["comparisons"][0]["verdict"] for each in report["datasets"][0]["segments"]}


def test_predictions_are_compared_by_segment_from_a_file_and_from_python(tmp_path):
    TABLE.to_csv(tmp_path / "p.csv", index=False)
    gate = "--baseline", "old", "--fail-if-worse"
    command = Command("predictions", "p.csv", "--truth", "y", "--by", "age", *gate, "--json", cwd=tmp_path)
    report = command.finish(4).json
    assert [estimate["learner"] for estimate in report["datasets"][0]["estimates"]] == ["old", "new"]
    assert [check["segment"] for check in report["gate"]["failures"]] == ["age = 65 to 79"]
    own = bakeoff.compare_predictions(
        TABLE.y, TABLE[["old", "new"]], by=TABLE.age, baseline="old", store=tmp_path
    )
    assert (
        verdicts(own.to_dict())
        == verdicts(report)
        == verdicts(bakeoff.load(own.folder, alpha=0.05).to_dict())
    )


def test_items_are_compared_by_segment(tmp_path):
    items = TABLE[["age"]].assign(old=(TABLE.old == TABLE.y) * 1, new=(TABLE.new == TABLE.y) * 1)
    assert (
        verdicts(bakeoff.compare_items(items, by="age", store=tmp_path).to_dict())["65 to 79"] == "a_better"
    )


def test_a_column_that_gives_one_segment_is_refused_in_pythons_terms(tmp_path):
    with pytest.raises(bakeoff.InputError, match="does not give two segments") as refused:
        bakeoff.compare_predictions(TABLE.y, TABLE[["old", "new"]], by=np.ones(600), store=tmp_path)
    assert "--by" not in str(refused.value)
