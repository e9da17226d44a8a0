import numpy as np
import pytest

from bakeoff.tasks.metrics import METRICS, Metric
from bakeoff.tasks.model.rows import Prediction, Target

ROWS = 400


def guesses(classes):
    rng = np.random.default_rng(0)
    if not classes:
        truth = rng.normal(size=ROWS)
        return Target(truth), Prediction(truth + rng.normal(size=ROWS) / 2)
    labels = np.minimum(rng.integers(classes + 1, size=ROWS), classes - 1)
    margins = (np.eye(classes)[labels] + rng.normal(size=(ROWS, classes))).round(1)
    target = Target(labels, tuple(range(classes)), 0 if classes == 2 else None)
    return target, Prediction(margins.argmax(axis=1), margins=margins)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("rmse", 0),
        ("r2", 0),
        *((name, count) for name in ("auc", "f1", "balanced_accuracy") for count in (2, 3)),
    ],
)
def test_each_rows_part_in_a_score_is_its_jackknife_pseudo_value(name, classes):
    metric, (target, prediction) = METRICS[name], guesses(classes)
    score = metric.score(target, prediction)
    others = (np.delete(np.arange(ROWS), row) for row in range(40))
    without = np.array([metric.score(target.take(rows), prediction.take(rows)) for rows in others])
    values = metric.by_row(target, prediction)
    assert values.mean() == pytest.approx(score)
    assert values[:40] == pytest.approx(ROWS * score - (ROWS - 1) * without, abs=0.05)


def test_a_users_metric_that_shares_a_built_in_name_is_not_mistaken_for_it():
    assert Metric("f1", True, lambda target, prediction: 0.5).by_row is None
