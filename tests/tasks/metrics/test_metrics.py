import math
import subprocess
import sys
from dataclasses import replace
from functools import partial

import cloudpickle
import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from bakeoff.tasks.metrics import (
    METRICS,
    check_metrics,
    default_metric,
    find_metric,
    known_metric,
    metric_notes,
)
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.rows import Prediction, Target

ROWS = 60
WEIGHTS = np.random.default_rng(2).lognormal(size=ROWS)


def classified(classes, rows=ROWS):
    random = np.random.default_rng(classes)
    truth = random.integers(classes, size=rows)
    # Whole counts make many probabilities tie.
    votes = random.integers(1, 4, size=(rows, classes)) + (truth[:, None] == np.arange(classes))
    target = Target(truth, tuple(range(classes)), 0 if classes == 2 else None)
    return target, Prediction(votes.argmax(axis=1), votes / votes.sum(axis=1, keepdims=True))


def regressed(offset=5):
    random = np.random.default_rng(0)
    truth = offset + random.normal(size=ROWS)
    return Target(truth), Prediction(truth + random.normal(size=ROWS))


def of_values(function, **keywords):
    return lambda y, p, w: function(y, p.values, sample_weight=w, **keywords)


def of_chances(function, **keywords):
    return lambda y, p, w: function(y, p.probabilities, sample_weight=w, **keywords)


def of_first_class(function):
    return lambda y, p, w: function(y == 0, p.probabilities[:, 0], sample_weight=w)


def cost_of(matrix):
    return lambda y, p, w: (sk.confusion_matrix(y, p.values, sample_weight=w, normalize="all") * matrix).sum()


def brier(y, chances, sample_weight):
    return sk.mean_squared_error(np.eye(3)[y], chances, sample_weight=sample_weight) * 3 / 2


def skill_of(loss):
    def score(y, p, w):
        shares = np.tile(np.average(np.eye(3)[y], axis=0, weights=w), (len(y), 1))
        return 1 - loss(y, p.probabilities, sample_weight=w) / loss(y, shares, sample_weight=w)

    return score


TWO, THREE, NUMBERS = classified(2), classified(3), regressed()
FRACTIONS = {name: getattr(sk, f"{name}_score") for name in ("precision", "recall", "f1", "jaccard")}
ORACLES = [
    ("error", THREE, of_values(sk.zero_one_loss)),
    ("accuracy", THREE, of_values(sk.accuracy_score)),
    ("balanced_accuracy", THREE, of_values(sk.balanced_accuracy_score)),
    *((name, TWO, of_values(score, pos_label=0)) for name, score in FRACTIONS.items()),
    *((name, THREE, of_values(score, average="macro")) for name, score in FRACTIONS.items()),
    *(
        (f"{name}_{average}", data, of_values(score, average=average))
        for name, score in FRACTIONS.items()
        for average in ("macro", "micro", "weighted")
        for data in (TWO, THREE)
    ),
    ("specificity", TWO, of_values(sk.recall_score, pos_label=1)),
    *(("mcc", data, of_values(sk.matthews_corrcoef)) for data in (TWO, THREE)),
    ("kappa", THREE, of_values(sk.cohen_kappa_score)),
    ("auc", TWO, of_first_class(sk.roc_auc_score)),
    *((name, THREE, of_chances(sk.roc_auc_score, multi_class="ovr")) for name in ("auc", "roc_auc_ovr")),
    ("pr_auc", TWO, of_first_class(sk.average_precision_score)),
    ("pr_auc", THREE, of_chances(sk.average_precision_score)),
    ("log_loss", THREE, of_chances(sk.log_loss)),
    ("brier", TWO, of_first_class(sk.brier_score_loss)),
    ("brier", THREE, of_chances(brier)),
    ("d2_log_loss_score", THREE, skill_of(sk.log_loss)),
    ("d2_brier_score", THREE, skill_of(brier)),
    ("top_k_accuracy:k=2", classified(4), of_chances(sk.top_k_accuracy_score, k=2)),
    ("cost:false_negative=5:false_positive=0.5", TWO, cost_of([[0, 5], [0.5, 0]])),
    ("cost:0_as_2=7:2_as_1=0", THREE, cost_of([[0, 1, 7], [1, 0, 1], [1, 0, 0]])),
    ("mse", regressed(1e6), of_values(sk.mean_squared_error)),
    ("rmse", regressed(1e6), of_values(sk.root_mean_squared_error)),
    ("neg_rmse", NUMBERS, lambda y, p, w: -sk.root_mean_squared_error(y, p.values, sample_weight=w)),
    ("mae", NUMBERS, of_values(sk.mean_absolute_error)),
    ("r2", regressed(1e6), of_values(sk.r2_score)),
    ("explained_variance", NUMBERS, of_values(sk.explained_variance_score)),
    ("d2_absolute_error_score", NUMBERS, of_values(sk.d2_absolute_error_score)),
    ("mape", NUMBERS, of_values(sk.mean_absolute_percentage_error)),
    ("msle", NUMBERS, of_values(sk.mean_squared_log_error)),
    ("rmsle", NUMBERS, of_values(sk.root_mean_squared_log_error)),
    ("poisson_deviance", NUMBERS, of_values(sk.mean_poisson_deviance)),
    ("gamma_deviance", NUMBERS, of_values(sk.mean_gamma_deviance)),
    ("tweedie_deviance:power=1.3", NUMBERS, of_values(sk.mean_tweedie_deviance, power=1.3)),
    ("tweedie_deviance:power=3", NUMBERS, of_values(sk.mean_tweedie_deviance, power=3)),
    ("pinball:quantile=0.9", NUMBERS, of_values(sk.mean_pinball_loss, alpha=0.9)),
]
with_oracles = pytest.mark.parametrize(("name", "data", "oracle"), ORACLES, ids=[case[0] for case in ORACLES])


def test_every_metric_has_an_oracle():
    assert {name for name, _, _ in ORACLES} >= set(METRICS)


@with_oracles
def test_scores_and_resampled_scores_equal_scikit_learns_with_and_without_weights(name, data, oracle):
    (target, prediction), metric = data, cloudpickle.loads(cloudpickle.dumps(known_metric(name)))
    drawn = np.random.default_rng(1).poisson(1.0, (2, ROWS)).astype(float)
    assert metric.name == name
    for weights in (None, WEIGHTS):
        own = replace(target, weights=weights)
        score = metric.score(own, prediction)
        assert score == pytest.approx(oracle(target.values, prediction, weights))
        assert metric.low <= score <= metric.high
        expected = [
            oracle(target.values, prediction, line * (1 if weights is None else weights)) for line in drawn
        ]
        assert metric.weighted(own, prediction)(drawn) == pytest.approx(expected)


@with_oracles
def test_row_values_are_the_numerical_derivative_of_the_score(name, data, oracle):
    (target, prediction), metric, step = data, find_metric(name), 1e-5
    for weights in (None, WEIGHTS):
        base = np.ones(ROWS) if weights is None else weights
        up, down = (
            np.array([metric.score(replace(target, weights=base * (1 + by)), prediction) for by in change])
            for change in (step * np.eye(ROWS), -step * np.eye(ROWS))
        )
        own = replace(target, weights=weights)
        values, score = metric.by_row(own, prediction), metric.score(own, prediction)
        assert values.mean() == pytest.approx(score)
        # The median of an even number of equal weights has no derivative.
        if name != "d2_absolute_error_score" or weights is not None:
            assert values == pytest.approx(score + ROWS * (up - down) / (2 * step), abs=1e-3)


@pytest.mark.filterwarnings("ignore:Precision is ill-defined")
@pytest.mark.parametrize("name", [name for name in sk.get_scorer_names() if not name.endswith("_samples")])
def test_every_scorer_of_scikit_learn_gives_its_score_by_its_name(name):
    metric, random = find_metric(name), np.random.default_rng(0)
    X = random.normal(size=(ROWS, 2))
    signal = X[:, 0] + random.normal(size=ROWS)
    if metric.task == "regression":
        target = Target(np.exp(signal / 2))
        model = PoissonRegressor().fit(X, target.values)
        prediction = Prediction(model.predict(X))
    else:
        is_binary = not any(word in name for word in ("_ov", "top_k", "macro", "weighted"))
        labels = np.digitize(signal, [0] if is_binary else [-0.5, 0.5])
        target = Target(labels, (0, 1), 1) if is_binary else Target(labels, (0, 1, 2))
        model = LogisticRegression().fit(X, labels)
        prediction = Prediction(model.predict(X), model.predict_proba(X))
    expected, stored = partial(sk.get_scorer(name), model, X, target.values), known_metric(metric.name)
    assert stored.higher_is_better and stored.low <= expected() <= stored.high
    assert stored.score(target, prediction) == pytest.approx(expected())
    weighted = replace(target, weights=WEIGHTS)
    if "likelihood_ratio" in name:  # These scorers take no weights, but their function does.
        plus, minus = sk.class_likelihood_ratios(target.values, prediction.values, sample_weight=WEIGHTS)
        assert stored.score(weighted, prediction) == pytest.approx(-minus if "neg" in name else plus)
    elif metric.takes_weights:
        assert stored.score(weighted, prediction) == pytest.approx(expected(sample_weight=WEIGHTS))
    else:
        with pytest.raises((TypeError, ValueError), match="sample_weight"):
            expected(sample_weight=WEIGHTS)


def ranked(truth, scores, weights=None):
    target = Target(np.asarray(truth, int), (0, 1), 1, weights)
    return target, Prediction(np.zeros(len(truth), int), margins=np.c_[np.negative(scores), scores])


def test_precision_at_k_counts_rows_or_a_share_and_splits_ties():
    truth, scores = [1, 0, 1, 0, 0, 1], [9, 8, 5, 5, 5, 1]
    found = [find_metric(f"precision_at_k:k={k}").score(*ranked(truth, scores)) for k in (1, 2, 3, 0.5)]
    assert found == pytest.approx([1, 1 / 2, (1 + 1 / 3) / 3, (1 + 1 / 3) / 3])
    assert find_metric("precision_at_k:k=2").score(
        *ranked(truth, scores, np.arange(1.0, 7))
    ) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "name", ["precision_at_k:k=40", "precision_at_k:k=0.4", "pr_auc", "precision", "mcc"]
)
@pytest.mark.parametrize("has_weights", [False, True])
def test_row_values_give_the_spread_of_the_score_over_new_samples(name, has_weights):
    metric, random, scores, variances = find_metric(name), np.random.default_rng(0), [], []
    for _ in range(400):
        truth = random.random(400) < 0.25
        margins = 1.5 * truth + random.normal(size=400)
        target, prediction = ranked(truth, margins, random.uniform(0.2, 3, 400) if has_weights else None)
        values = metric.by_row(target, replace(prediction, values=(margins > 1).astype(int)))
        scores.append(values.mean())
        variances.append(values.var(ddof=1) / 400)
    assert math.sqrt(np.mean(variances)) == pytest.approx(np.std(scores), rel=0.12)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("acuracy", 'Did you mean "accuracy"'),
        ("loss", "There is no metric"),
        ("auc:k=2", "takes no parameters"),
        ("pinball:0.9", "as in pinball:quantile=0.9"),
        ("pinball:alpha=0.9", "Set quantile"),
        ("pinball:quantile=90", "between 0 and 1"),
        ("pinball:quantile=NaN", "between 0 and 1"),
        ("tweedie:power=0.5", "1 or more"),
        ("precision_at_k", "precision_at_k:k=100"),
        ("precision_at_k:k=2.5", "a number of rows"),
        ("cost", "false_negative=5"),
        ("cost:fp=1", "Use false_positive"),
        ("cost:false_positive=-1", "0 or more"),
    ],
)
def test_a_wrong_name_or_parameter_is_refused_with_the_remedy(text, message):
    with pytest.raises(InputError, match=message):
        find_metric(text)


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("rmsle", Target(np.array([-2.0, 1])), "0 or more, but the least is -2"),
        ("neg_mean_poisson_deviance", Target(np.array([-2.0, 1])), "0 or more"),
        ("gamma", Target(np.array([0.0, 1])), "above 0"),
        ("mape", Target(np.array([0.0, 1])), "is 0 in 1 of the rows"),
        ("max_error", Target(np.ones(2), weights=np.ones(2)), "max_error cannot use weights"),
        ("precision_at_k:k=5", THREE[0], "for two classes"),
        ("precision_at_k:k=20", TWO[0], "a test set has 20"),
        ("top_k_accuracy", TWO[0], "always 1"),
        ("cost:false_positive=2", THREE[0], "0_as_1"),
        ("cost:false_negative=2:0_as_1=3", TWO[0], "two costs"),
    ],
)
def test_a_target_that_a_metric_cannot_score_is_refused(name, target, message):
    with pytest.raises(InputError, match=message):
        check_metrics([find_metric(name)], target, 20)


def test_notes_name_the_positive_class_and_the_scale_of_brier():
    metrics = [METRICS["pr_auc"], METRICS["brier"]]
    assert metric_notes(metrics, TWO[0]) == ('The positive class is "0". --positive changes that.',)
    (note,) = metric_notes(metrics, THREE[0])
    assert "half of scikit-learn's" in note


def test_finding_a_metric_does_not_import_scikit_learn():
    code = (
        "import sys; from bakeoff.tasks.metrics import find_metric\n"
        "find_metric('neg_max_error'); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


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
    for name in ("rmsle", "poisson_deviance"):
        assert math.isnan(METRICS[name].score(Target(np.arange(3.0)), Prediction(np.array([1.0, 2, -1]))))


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
    assert find_metric("Tweedie").name == "tweedie_deviance:power=1.5"
    assert (
        find_metric("cost:false_positive=2.0:false_negative=5").name
        == "cost:false_negative=5:false_positive=2"
    )


def test_the_default_metric_is_balanced_where_one_class_has_over_nine_rows_in_ten():
    def target(rare):
        return Target(np.repeat([0, 1], [100 - rare, rare]), (0, 1), 1)

    assert [default_metric(t).name for t in (target(10), target(9), regressed()[0])] == [
        "error",
        "balanced_accuracy",
        "mse",
    ]


def test_a_column_of_scores_is_not_taken_for_a_metric_that_needs_parameters_or_names_a_model():
    assert [known_metric(name) for name in ("cost", "poisson", "auc:test", "pinball:x")] == [None] * 4
    assert not known_metric("loss").higher_is_better and known_metric("neg_loss").higher_is_better
