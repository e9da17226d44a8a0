"""Plan a run on a small table and make its fits in this process, with no Prefect."""

import numpy as np
import pandas as pd

from bakeoff.tasks.config.request import Request, request_from_values
from bakeoff.tasks.fit.runner import FitRunner
from bakeoff.tasks.plan.jobs import Job, request_for, scored_fit
from tests.running import plan_of


def customers(rows=240):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": random.normal(size=rows),
            "plan [2024]": random.choice(["basic", "plus", "pro", None], rows),
            "spend": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows)),
            "exposure": random.uniform(0.1, 3, rows) ** 3,
            "shop": random.integers(0, 30, rows),
            "day": np.arange(rows),
        }
    )
    risk = table.age + 2 * (table["plan [2024]"] == "plus") + random.normal(size=rows)
    return table.assign(churn=np.where(risk > 1, "yes", "no"), cost=risk).round(4)


def plan_for(folder, learners, features=("age", "spend"), target="churn", roles=None, table=None, **options):
    roles, table = roles or {}, customers() if table is None else table
    table[[*features, *roles.values(), target]].to_csv(folder / "t.csv", index=False)
    values = {
        "datasets": {"d": {"path": "t.csv", "target": target} | roles},
        "learners": {"dummy": "dummy"} | learners,
        "resampling": {"splits": 2},
    }
    return plan_of(Request(request_from_values(values | options, {}).config, folder))


def fit(plan, learner):
    """The result and the deciding score on the first split."""
    job = Job("d", learner, 0)
    result = FitRunner(plan.run_data()).fit(request_for(job, plan))
    assert result.status == "ok", result.error
    return result, scored_fit(job, plan, result).scores[0]


def key(plan, learner):
    return plan.datasets["d"].fit_key(learner, plan.datasets["d"].split(0))


def on_test_rows(plan, result):
    return result.prediction.take(slice(len(plan.datasets["d"].split(0).test)))
