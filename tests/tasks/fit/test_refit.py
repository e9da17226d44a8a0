import pickle

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.fit.refit import refitted
from bakeoff.tasks.fit.values import Data
from tests.tasks.fit.fitting import customers, fit, on_test_rows, plan_for

LEARNERS = {
    "linear": {"use": "linear", "tune": {"C": [0.001, 1]}},
    "naive_bayes": {"use": "naive_bayes", "columns": ["age", "spend"]},
    "lightgbm": {"use": "lightgbm", "params": {"early_stopping_rounds": 3}, "drop": ["spend"]},
    "xgboost": {"use": "xgboost", "params": {"n_estimators": 5}},
    "catboost": {"use": "catboost", "params": {"n_estimators": 5}},
}


@pytest.mark.parametrize("name", LEARNERS)
def test_a_refit_on_a_splits_training_rows_is_the_evaluated_model_and_holds_nothing_of_bakeoff(
    name, tmp_path
):
    random, rows = np.random.default_rng(1), 700
    table = customers(rows).assign(
        joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        town=[f"town{at}" for at in random.integers(0, 130, rows)],
        remark=[" ".join(f"w{at}" for at in random.integers(0, 300, 9)) for _ in range(rows)],
    )
    features = ["age", "plan [2024]", "spend", "joined", "town", "remark"]
    plan = plan_for(tmp_path, {name: LEARNERS[name]}, features, roles={"weight": "exposure"}, table=table)
    planned, data = plan.datasets["d"], plan.run_data().data["d"]
    assert set(data.kinds) == {"number", "category", "date", "text"}
    split = planned.split(0)
    known = data.features.iloc[split.train]
    model = refitted(
        planned.learners[name].learner,
        Data(known, data.kinds, known, data.sample.take(split.train)),
        split.seed,
    )
    saved = pickle.dumps(model)
    assert b"bakeoff" not in saved
    evaluated = on_test_rows(plan, fit(plan, name)[0])
    new_rows = data.features.iloc[split.test, ::-1].assign(unused=1)
    np.testing.assert_allclose(
        pickle.loads(saved).predict_proba(new_rows), evaluated.probabilities, atol=1e-6
    )
    assert list(model.predict(new_rows)) == list(np.array(["no", "yes"])[evaluated.values])
