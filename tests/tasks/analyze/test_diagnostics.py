"""Curves, matrices and win rates, against scikit-learn, SciPy and counts by hand."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from bakeoff.tasks.model.evidence import Evidence, scores_table
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from tests.tasks.analyze.score_tables import from_learners, pair_of, report_of, result_of, score_rows

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(900) < 0.3).astype(int)
CHANCES = {
    name: 1 / (1 + np.exp(1.5 - skill * TRUTH - RANDOM.normal(size=900)))
    for name, skill in {"weak": 0.5, "strong": 2}.items()
}


def classifiers(**resampling):
    def predictor(chances):
        return lambda split: Prediction((chances > 0.5) * 1, np.c_[1 - chances, chances]).take(split.test)

    learners = {name: predictor(chances) for name, chances in CHANCES.items()}
    return from_learners(Rows(Target(TRUTH, (0, 1), 1)), learners, **resampling)


def test_the_leaders_curves_and_matrix_are_scikit_learns():
    found, chances = result_of(classifiers()).diagnostics, CHANCES["strong"]
    assert (found.leaders, found.rows) == (("strong", "weak"), 900)
    assert metrics.auc(found.roc[0].x, found.roc[0].y) == pytest.approx(
        metrics.roc_auc_score(TRUTH, chances), abs=0.005
    )
    precision, recall, _ = metrics.precision_recall_curve(TRUTH, chances)
    for x, y in zip(found.precision_recall[0].x, found.precision_recall[0].y, strict=True):
        assert np.hypot(recall - x, precision - y).min() < 1e-3
    came_true, stated = calibration_curve(TRUTH, chances, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(
        [found.calibration[0].x, found.calibration[0].y], [stated, came_true], atol=1e-3
    )
    shares = metrics.confusion_matrix(TRUTH, chances > 0.5, normalize="true")
    np.testing.assert_allclose(found.confusion[0].shares, shares, atol=1e-4)


def test_errors_are_binned_by_the_percentile_of_the_target_and_show_none_of_its_values():
    target = np.arange(500.0) + 10_000
    learners = {"mean": lambda split: Prediction(np.full(len(split.test), 10_000.0))}
    evidence = from_learners(Rows(Target(target)), learners, "mae")
    (curve,) = result_of(evidence).diagnostics.error_by_target
    assert curve.x == tuple(range(5, 100, 10))
    assert curve.y == tuple(np.arange(500).reshape(10, 50).mean(axis=1))


def test_each_round_shows_the_gap_by_then_and_the_last_is_the_verdicts_interval():
    evidence = classifiers()
    steps = result_of(evidence).diagnostics.narrowing.steps
    first = evidence.fits.query("split < 3").groupby("learner").score.mean()
    assert (steps[0].rounds, steps[0].difference) == (1, pytest.approx(first["weak"] - first["strong"]))
    assert steps[-1].interval == pytest.approx(pair_of(evidence).interval)
    assert np.ptp(steps[-1].interval) < np.ptp(steps[0].interval)


def test_win_rates_and_gains_count_each_data_set_once():
    errors = np.random.default_rng(1).uniform(0.1, 0.3, (20, 3))
    rows = [
        row
        for at, own in enumerate(errors)
        for row in score_rows(dict(zip("abc", own[:, None], strict=True)), dataset=f"d{at}", scheme="summary")
    ]
    overall = report_of(Evidence(scores_table(rows)), baseline="c").overall
    found = next(one for one in overall.wins_and_gains if one.learner == "a")
    gains = 1 - errors[:, 0] / errors[:, 2]
    assert found.win_rate == pytest.approx((errors[:, :1] < errors[:, 1:]).mean())
    assert (overall.gain_over, found.gain) == ("c", pytest.approx(gains.mean()))
    width = np.ptp(stats.ttest_1samp(gains, 0).confidence_interval())
    assert np.ptp(found.gain_interval) == pytest.approx(width, rel=0.1)
