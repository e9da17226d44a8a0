"""Metrics over several targets, against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as sk

from bakeoff.stats_core.outcomes import NamedTarget
from bakeoff.tasks.metrics import find_metric
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.model.rows import Prediction, Target

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.lognormal(size=80)
LABELS = (RANDOM.random((80, 3)) < [0.2, 0.5, 0.7]).astype(int)
CHANCES = (LABELS + 2 * RANDOM.random((80, 3))) / 3
NUMBERS = RANDOM.lognormal(size=(80, 3)) * [1, 10, 100]
GUESSES = NUMBERS * RANDOM.lognormal(sigma=0.3, size=(80, 3))
OF_LABELS = {
    "accuracy": lambda **how: sk.accuracy_score(LABELS, CHANCES > 0.5, **how),
    "error": lambda **how: sk.zero_one_loss(LABELS, CHANCES > 0.5, **how),
    "hamming_loss": lambda **how: sk.hamming_loss(LABELS, CHANCES > 0.5, **how),
    "auc": lambda **how: sk.roc_auc_score(LABELS, CHANCES, **how),
    "pr_auc": lambda **how: sk.average_precision_score(LABELS, CHANCES, **how),
} | {
    f"{name}_{average}": lambda name=name, average=average, **how: getattr(sk, f"{name}_score")(
        LABELS, CHANCES > 0.5, average=average, zero_division=0, **how
    )
    for name in ("f1", "precision", "recall", "jaccard")
    for average in ("micro", "macro", "weighted", "samples")
}
OF_NUMBERS = {
    "r2": sk.r2_score,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "mape": sk.mean_absolute_percentage_error,
    "explained_variance": sk.explained_variance_score,
}


def rows_for(name, weights=None, missing=False):
    gaps = np.where(missing & (np.random.default_rng(1).random((80, 3)) < [0, 0.2, 0.4]), np.nan, 0)
    if name in OF_NUMBERS:
        return Target(NUMBERS + gaps, weights=weights, several=tuple(map(NamedTarget, "abc"))), Prediction(
            GUESSES
        )
    several = tuple(NamedTarget(label, (0, 1), 1) for label in "abc")
    chances = np.stack([1 - CHANCES, CHANCES], axis=2).reshape(80, 6)
    return Target(LABELS + gaps, weights=weights, several=several), Prediction((CHANCES > 0.5) * 1.0, chances)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", [*OF_LABELS, *OF_NUMBERS])
def test_the_score_is_scikit_learns(name, weights):
    target, prediction = rows_for(name, weights)
    oracle = OF_LABELS.get(name) or (lambda **how: OF_NUMBERS[name](NUMBERS, GUESSES, **how))
    assert for_targets(find_metric(name), target).score(target, prediction) == pytest.approx(
        oracle(sample_weight=weights)
    )


def test_a_missing_cell_is_skipped():
    target, prediction = rows_for("r2", missing=True)
    known = ~np.isnan(target.values)
    expected = np.mean([sk.r2_score(NUMBERS[rows, at], GUESSES[rows, at]) for at, rows in enumerate(known.T)])
    assert for_targets(find_metric("r2"), target).score(target, prediction) == pytest.approx(expected)
    target, prediction = rows_for("f1_micro", missing=True)
    expected = sk.f1_score(LABELS[known], CHANCES[known] > 0.5)
    assert for_targets(find_metric("f1_micro"), target).score(target, prediction) == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["r2", "mae", "hamming_loss", "auc", "f1_macro", "f1_micro", "jaccard_weighted"]
)
def test_a_rows_value_is_the_scores_slope_in_its_weight(name):
    target, prediction = rows_for(name, missing=True)
    metric = for_targets(find_metric(name), target)
    score, values = metric.score(target, prediction), metric.by_row(target, prediction)
    nudged = 1 + 1e-6 * np.eye(80)
    slopes = [(metric.score(*rows_for(name, weights, missing=True)) - score) / 1e-6 for weights in nudged]
    assert values == pytest.approx(score + 80 * np.array(slopes), rel=1e-3, abs=1e-4)
    assert metric.weighted(target, prediction)(WEIGHTS[None])[0] == pytest.approx(
        metric.score(*rows_for(name, WEIGHTS, True))
    )
