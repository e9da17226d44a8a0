from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.plan.jobs import Job, request_for
from tests.tasks.fit.fitting import customers, key, plan_for

BORROWERS = {
    "forest": {"use": "forest", "params": {"n_estimators": 20, "n_jobs": -1}},
    "extra": {"use": "sklearn.ensemble.ExtraTrees{}", "params": {"n_estimators": 20}},
    "boosting": {"use": "boosting", "params": {"max_iter": 15}},
    "catboost": {"use": "catboost", "params": {"iterations": 15}},
}


@pytest.mark.parametrize(("target", "kind"), [("churn", "Classifier"), ("cost", "Regressor")])
@pytest.mark.parametrize("name", BORROWERS)
def test_lent_threads_change_no_prediction(tmp_path, name, target, kind):
    spec = BORROWERS[name] | {"use": BORROWERS[name]["use"].format(kind)}
    features, roles = ("age", "spend", "plan [2024]"), {"weight": "exposure"}
    plan = plan_for(tmp_path, {name: spec}, features, target, roles, customers(20_000))
    if not plan.datasets["d"].learners[name].borrows_cores:
        assert name == "boosting"
        pytest.skip("this scikit-learn's boosting depends on its threads")
    request = request_for(Job("d", name, 0), plan)
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        alone, lent = (FitRunner(plan.run_data()).fit(replace(request, lent_threads=n)) for n in (0, 2))
    assert alone.status == lent.status == "ok"
    np.testing.assert_equal(vars(alone.prediction), vars(lent.prediction))


def test_a_learner_that_sets_its_threads_holds_so_many_cores_and_borrows_none(tmp_path):
    learners = {
        "plain": "forest",
        "asks": {"use": "forest", "threads": 3},
        "own": {"use": "lightgbm", "params": {"n_jobs": 4}},
        "lightgbm": "lightgbm",
    }
    plan = plan_for(tmp_path, learners)
    found = pd.DataFrame(map(vars, plan.datasets["d"].learners.values()))[1:]
    assert (found.cores.tolist(), found.borrows_cores.tolist()) == ([1, 3, 4, 1], [True, False, False, False])
    assert key(plan, "plain") != key(plan, "asks")
