from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.plan.fit_cache import FitCache
from bakeoff.tasks.plan.jobs import Job
from tests.tasks.fit.fitting import plan_for


def result_of(plan, store):
    cache = FitCache(replace(plan, execution=Execution(store=store)))
    result, _ = cache.result(Job("d", "l", 0), FitRunner(plan.run_data()).fit)
    cache.close()
    return result


@pytest.mark.parametrize(("classes", "is_reused"), [(5, True), (200, False)])
def test_unused_class_scores_are_stored_unless_many_classes_make_them_large(classes, is_reused, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=2000), "y": [f"c{at % classes}" for at in range(2000)]})
    by_error, by_log_loss = (
        plan_for(tmp_path, {"l": "naive_bayes"}, ["x"], "y", {}, table, metric=metric)
        for metric in ("error", "log_loss")
    )
    result_of(by_error, tmp_path / "store")
    assert sum(file.stat().st_size for file in tmp_path.rglob("*.fit")) < 100_000
    assert result_of(by_error, tmp_path / "store").reused
    later = result_of(by_log_loss, tmp_path / "store")
    assert (later.reused, later.prediction.probabilities.shape[1]) == (is_reused, classes)


def test_a_reused_fit_keeps_what_tuning_chose(tmp_path):
    plan = plan_for(tmp_path, {"l": {"use": "tree", "tune": {"max_depth": [2]}}})
    first, second = (result_of(plan, tmp_path / "store") for _ in range(2))
    assert (first.reused, second.reused, second.chosen) == (False, True, '{"max_depth": "2"}')
