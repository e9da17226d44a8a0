"""Seeded simulations of two equally good predictors, whose true scores are known in closed form."""

import numpy as np
import pytest
from scipy import stats

from bakeoff.tasks.model.rows import Prediction, Target
from tests.tasks.analyze.heldout_evidence import chances, holdout, result_of, two_classes

TRIALS, ROWS, ALPHA = 100, 60, 0.2
TRUE_SCORES = {"error": stats.norm.cdf(-1), "auc": stats.norm.cdf(np.sqrt(2)), "mae": np.sqrt(2 / np.pi)}


def trial(random, metric, groups):
    noise = random.normal(size=(2, ROWS))
    if groups is not None:
        noise = 0.3 * noise + np.sqrt(0.91) * random.normal(size=(2, ROWS))[:, groups]
    if metric == "mae":
        target, outputs = Target(np.zeros(ROWS)), map(Prediction, noise)
    else:
        target = two_classes(random.integers(2, size=ROWS))
        outputs = map(chances, stats.norm.cdf(2 * target.values - 1 + noise))
    return result_of(holdout(metric, target, dict(zip("ab", outputs, strict=True)), groups), alpha=ALPHA)


@pytest.mark.parametrize(
    ("metric", "groups"), [("error", None), ("auc", None), ("mae", np.arange(ROWS) // 4)]
)
def test_intervals_cover_the_true_score_and_false_winners_stay_within_alpha(metric, groups):
    random = np.random.default_rng(0)
    results = [trial(random, metric, groups) for _ in range(TRIALS)]
    intervals = [result.estimates[0].interval for result in results]
    missed = sum(not low <= TRUE_SCORES[metric] <= high for low, high in intervals)
    winners = sum(result.comparisons[0].verdict.endswith("better") for result in results)
    # A wide alpha makes a fault show in few trials: were the groups ignored, about half would miss.
    most = stats.binom.ppf(0.99, TRIALS, ALPHA)
    assert 5 <= missed <= most and winners <= most
