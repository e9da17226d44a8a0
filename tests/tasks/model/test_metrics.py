import math

import numpy as np
import pytest
from sklearn import metrics as sk

from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics import METRICS, default_metric, find_metric, known_metric
from bakeoff.tasks.model.sample import Prediction, Target


def classified(classes, rows=60):
    random = np.random.default_rng(classes)
    truth = random.integers(classes, size=rows)
    # Whole counts make many probabilities tie.
    votes = random.integers(1, 4, size=(rows, classes)) + (truth[:, None] == np.arange(classes))
    target = Target(truth, tuple(range(classes)), 0 if classes == 2 else None)
    return target, Prediction(votes.argmax(axis=1), votes / votes.sum(axis=1, keepdims=True))


def regressed(rows=60):
    random = np.random.default_rng(0)
    truth = 1e6 + random.normal(size=rows)
    return Target(truth), Prediction(truth + random.normal(size=rows))


ORACLES = [
    ("error", classified(3), lambda y, p, w: sk.zero_one_loss(y, p.values, sample_weight=w)),
    ("accuracy", classified(3), lambda y, p, w: sk.accuracy_score(y, p.values, sample_weight=w)),
    (
        "balanced_accuracy",
        classified(3),
        lambda y, p, w: sk.balanced_accuracy_score(y, p.values, sample_weight=w),
    ),
    ("f1", classified(2), lambda y, p, w: sk.f1_score(y, p.values, pos_label=0, sample_weight=w)),
    ("f1", classified(3), lambda y, p, w: sk.f1_score(y, p.values, average="macro", sample_weight=w)),
    ("auc", classified(2), lambda y, p, w: sk.roc_auc_score(y == 0, p.probabilities[:, 0], sample_weight=w)),
    (
        "auc",
        classified(3),
        lambda y, p, w: sk.roc_auc_score(y, p.probabilities, multi_class="ovr", sample_weight=w),
    ),
    ("log_loss", classified(3), lambda y, p, w: sk.log_loss(y, p.probabilities, sample_weight=w)),
    ("brier", classified(2), lambda y, p, w: sk.brier_score_loss(y, p.probabilities[:, 1], sample_weight=w)),
    (
        "brier",
        classified(3),
        lambda y, p, w: (
            sum(sk.brier_score_loss(y == k, p.probabilities[:, k], sample_weight=w) for k in range(3)) / 2
        ),
    ),
    ("mse", regressed(), lambda y, p, w: sk.mean_squared_error(y, p.values, sample_weight=w)),
    ("rmse", regressed(), lambda y, p, w: sk.root_mean_squared_error(y, p.values, sample_weight=w)),
    ("mae", regressed(), lambda y, p, w: sk.mean_absolute_error(y, p.values, sample_weight=w)),
    ("r2", regressed(), lambda y, p, w: sk.r2_score(y, p.values, sample_weight=w)),
]


def test_every_metric_has_an_oracle():
    assert {name for name, _, _ in ORACLES} == set(METRICS)


@pytest.mark.parametrize(("name", "data", "oracle"), ORACLES)
def test_scores_equal_scikit_learns(name, data, oracle):
    target, prediction = data
    assert METRICS[name].score(target, prediction) == pytest.approx(oracle(target.values, prediction, None))


@pytest.mark.parametrize(("name", "data", "oracle"), ORACLES)
def test_row_values_and_weighted_scores_equal_scikit_learns_with_sample_weights(name, data, oracle):
    (target, prediction), metric = data, METRICS[name]
    weights = np.random.default_rng(1).poisson(1.0, (3, len(target))).astype(float)
    if metric.per_row:
        found = weights @ metric.per_row(target, prediction) / weights.sum(axis=1)
    else:
        found = metric.weighted(target, prediction)(weights)
    assert found == pytest.approx([oracle(target.values, prediction, row) for row in weights])


def test_auc_takes_margins_where_there_are_no_probabilities():
    target, prediction = classified(2)
    margins = Prediction(prediction.values, margins=10 * prediction.probabilities - 3)
    assert METRICS["auc"].can_score(margins) and not METRICS["log_loss"].can_score(margins)
    assert METRICS["auc"].score(target, margins) == pytest.approx(
        sk.roc_auc_score(target.values, prediction.probabilities[:, 1])
    )


@pytest.mark.filterwarnings("error")
def test_an_undefined_score_is_nan_with_no_warning():
    one_class = Target(np.zeros(3, int), ("a", "b"), 1)
    assert math.isnan(METRICS["auc"].score(one_class, Prediction(np.zeros(3, int), np.full((3, 2), 0.5))))
    assert math.isnan(METRICS["r2"].score(Target(np.full(3, 0.1)), Prediction(np.arange(3.0))))


def test_a_class_absent_from_the_rows_is_left_out_of_macro_averages():
    target = Target(np.array([0, 0, 1, 1]), ("a", "b", "c"))
    prediction = Prediction(np.array([0, 1, 1, 1]))
    assert METRICS["balanced_accuracy"].score(target, prediction) == 0.75
    assert METRICS["f1"].score(target, prediction) == pytest.approx((2 / 3 + 4 / 5) / 2)


def test_names_are_found_however_they_are_spelled():
    assert [known_metric(name).name for name in ("ROC-AUC", "logloss", "Mean Squared Error")] == [
        "auc",
        "log_loss",
        "mse",
    ]
    with pytest.raises(InputError, match='Did you mean "accuracy"'):
        find_metric("acuracy")


def test_the_default_metric_is_balanced_where_one_class_has_over_nine_rows_in_ten():
    def target(rare):
        return Target(np.repeat([0, 1], [100 - rare, rare]), (0, 1), 1)

    assert [default_metric(t).name for t in (target(10), target(9), regressed()[0])] == [
        "error",
        "balanced_accuracy",
        "mse",
    ]


def test_a_metric_known_by_name_alone_has_a_direction_but_cannot_be_asked_for():
    assert known_metric("F1_macro").is_share and known_metric("neg_log_loss").higher_is_better
    with pytest.raises(InputError, match='Did you mean "log_loss"'):
        find_metric("neg_log_loss")
