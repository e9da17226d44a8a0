import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error

from bakeoff.stats_core.jackknife import jackknife_blocks, jackknife_values


def test_a_mean_over_rows_gives_back_its_losses():
    truth, guess = np.random.default_rng(0).standard_cauchy(size=(2, 30))
    values = jackknife_values(lambda kept: mean_absolute_error(truth[kept], guess[kept]), np.arange(30))
    assert values == pytest.approx(abs(truth - guess))


def test_a_root_mean_square_gives_the_delta_methods_values():
    squares = np.random.default_rng(1).random(300)
    root = squares.mean() ** 0.5
    values = jackknife_values(lambda kept: squares[kept].mean() ** 0.5, np.arange(300))
    assert values == pytest.approx((squares / root + root) / 2, abs=1e-3)


def test_blocks_keep_their_totals_and_outliers_their_size_in_few_calls():
    rng, calls = np.random.default_rng(2), []
    losses, blocks = rng.pareto(1.0, 5000), rng.integers(jackknife_blocks(15_000), size=5000)

    def score_of(kept):
        calls.append(len(kept))
        return losses[kept].mean()

    values, largest = jackknife_values(score_of, blocks, losses), np.argsort(losses)[-32:]
    assert np.bincount(blocks, values) == pytest.approx(np.bincount(blocks, losses))
    assert values[largest] == pytest.approx(losses[largest])
    assert len(calls) <= 97


def test_a_part_that_the_metric_cannot_do_without_leaves_the_score_as_it_is():
    values = jackknife_values(lambda kept: kept.mean() if 0 in kept else np.nan, np.arange(5))
    assert values.mean() == pytest.approx(2)
