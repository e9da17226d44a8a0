"""The calibration study in small: seeded, and with few trials, so only a gross miss fails."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from bakeoff.stats_core import resampled
from bakeoff.tasks.analyze.methods import METHODS
from benchmarks import calibration
from benchmarks.calibration_cells import Cell
from benchmarks.calibration_learners import TREE_BINS, TREE_DEPTH, linear, nearest, tree
from benchmarks.calibration_stopping import StoppingCell, measure_stopping
from benchmarks.calibration_verdicts import measure_verdicts

PLAIN = Cell("subsample", "two classes", 100, "linear", "error")
OUTLIERS = Cell("subsample", "real, outliers", 200, "linear", "mae")
GROUPED = Cell("subsample", "uneven groups of 10", 300, "linear", "error")


@pytest.mark.parametrize("cell", [PLAIN, OUTLIERS, GROUPED], ids=lambda cell: cell.world)
def test_the_default_design_meets_its_targets_where_the_textbook_test_does_not(cell):
    result = measure_verdicts(cell, trials=150, seed=0)
    assert not result.misses
    assert float(result.row["Textbook t"]) > 40


def test_the_study_fails_with_the_correction_taken_out(monkeypatch, capsys):
    monkeypatch.setitem(METHODS, "overlapping", METHODS["independent"])
    assert calibration.main(["--trials", "40", "--only", f"subsample: {PLAIN.name}"]) == 1
    assert f"{PLAIN.name}: False winners" in capsys.readouterr().out


def test_the_study_fails_with_the_floor_taken_out(monkeypatch):
    monkeypatch.setattr(resampled, "floor_error", lambda *arguments: math.nan)
    assert "False winners" in measure_verdicts(OUTLIERS, trials=40, seed=0).misses[0]


def test_stopping_early_keeps_the_verdicts_and_stops_a_clear_one_at_the_first_look():
    borderline = StoppingCell(PLAIN, "borderline", (1, 0.4))
    clear = StoppingCell(replace(PLAIN, rows=1000), "clear", (1, 0))
    assert not measure_stopping(borderline, trials=100, seed=0).misses
    assert measure_stopping(clear, trials=10, seed=0).row["Mean splits"] == "10.0"


@pytest.mark.parametrize(
    ("quick", "peer"),
    [(linear, LinearRegression()), (nearest, KNeighborsRegressor(1))],
    ids=["linear", "1-NN"],
)
def test_the_quick_learners_predict_what_scikit_learns_do(quick, peer):
    rng = np.random.default_rng(0)
    features, target, trained = rng.normal(size=(200, 4)), rng.normal(size=200), rng.random((3, 200)) < 0.3
    for outputs, mask in zip(quick(features, target, trained), trained, strict=True):
        expected = peer.fit(features[mask], target[mask]).predict(features[~mask])
        assert outputs[~mask] == pytest.approx(expected, abs=1e-6)


def test_the_quick_tree_fits_its_training_rows_as_scikit_learns_does_on_the_same_bins():
    rng = np.random.default_rng(0)
    features, target, trained = rng.normal(size=(320, 4)), rng.normal(size=320), rng.random((2, 320)) < 0.6
    bins = features.argsort(axis=0).argsort(axis=0) // (320 // TREE_BINS)
    for outputs, mask in zip(tree(features, target, trained), trained, strict=True):
        peer = DecisionTreeRegressor(max_depth=TREE_DEPTH, random_state=0).fit(bins[mask], target[mask])
        assert outputs[mask] == pytest.approx(peer.predict(bins[mask]))
