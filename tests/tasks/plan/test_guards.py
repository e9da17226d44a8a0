import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.request import request_from_values
from bakeoff.tasks.model.messages import InputError
from tests.running import plan_of
from tests.tasks.load.tables import drifting, independent, visits


@pytest.fixture
def planned(tmp_path):
    def plan(table, options=(), **values):
        table.to_csv(tmp_path / "t.csv", index=False)
        dataset = {"path": str(tmp_path / "t.csv"), "target": "y", **dict(options)}
        request = request_from_values(
            {"datasets": {"t": dataset}, "learners": ["linear", "knn"]} | values, {}
        )
        return plan_of(request).datasets["t"]

    return plan


def test_a_config_is_stopped_until_it_says_how_to_split(planned):
    with pytest.raises(InputError, match=r"datasets.t.*--group mouse"):
        planned(visits())
    assert planned(visits(), {"independent_rows": True}).groups is None
    assert planned(visits(), {"group": "mouse"}).groups == 60


def test_the_degrees_of_freedom_count_the_units_that_are_used(planned):
    table = visits(20)
    assert (
        planned(pd.concat([table, table.assign(mouse=table["mouse"] + 20)]), {"group": "mouse"}).groups == 20
    )
    assert planned(pd.concat([independent(25)] * 8)).groups == 25
    batches = drifting().sort_values("day").assign(batch=np.arange(400) // 25)
    assert planned(batches, {"group": "batch", "time": "day"}).groups == 8


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ({}, ()),
        ({"metric": "accuracy"}, (1, 2, 3, 4, 5)),
        ({"learners": ["linear", "sklearn.svm.SVC"]}, (1, 2, 3, 4, 5)),
    ],
)
def test_ratings_are_classes_for_metrics_or_learners_that_need_classes(planned, values, classes):
    table = independent()
    table["y"] = pd.qcut(table["y"], 5, labels=False) + 1
    assert planned(table, **values).dataset.rows.target.classes == classes
