"""The calibration study in small: seeded, and with few trials, so only a gross miss fails."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.stats_core import row_variance
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import method_for
from benchmarks.calibration import targets
from benchmarks.calibration.__main__ import main
from benchmarks.calibration.batches import Batches
from benchmarks.calibration.cells import copies, family, null
from benchmarks.calibration.figures import family_figures, pair_figures
from benchmarks.calibration.floor_rule import FloorRule
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import stopped


def by_rule(cell):
    figures = pair_figures(cell, Batches().records(cell))
    return figures, figures.groupby("rule")["false"].max()


def test_with_outliers_the_default_holds_its_rate_where_the_corrected_t_does_not():
    figures, false = by_rule(copies("outliers", 200, "linear", "mae", trials=100))
    assert targets.false_winners(targets.beside_old_rule(figures)).is_met
    assert false["corrected t"] > 0.2


def test_the_study_fails_with_the_training_effect_taken_out(monkeypatch):
    monkeypatch.setattr(
        row_variance, "_split_spread", lambda *_: row_variance._SplitSpread(0, 0, 0, 0, 29, 0)
    )
    assert by_rule(null("two classes", 100, "1-NN", "error", trials=150))[1]["bakeoff"] > 0.1


def test_the_command_prints_a_miss_and_fails_under_the_textbook_test(monkeypatch, capsys):
    monkeypatch.setattr(ScoreGrid, "splits_share_rows", False)
    assert main(["--share", "0.01", "--jobs", "1", "--only", "adaptive | skewed | 200"]) == 1
    assert "| False winners: at most 5% | **missed**" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cell", "error", "df"),
    [
        (("outliers", 200, "linear", "mae"), 19.77825825, 29),
        (("uneven groups of 10", 300, "1-NN", "error"), 0.0555218048, 29),
        (("regression", 100, "linear", "r2"), 0.1444024117, 19.98729806),
    ],
)
def test_the_floor_rule_gives_the_figures_that_release_0_1_0_gave_on_these_trials(cell, error, df):
    (grid,) = Trial.draw(copies(*cell, scheme="subsample"), 0, 0).run().values()
    test = FloorRule(method_for(grid)).test(*grid.learners[:2])
    assert (test.standard_error, test.df) == pytest.approx((error, df))


def test_a_large_table_stops_a_clear_loser_before_the_equal_learners():
    (full,) = Trial.draw(family("regression", 5000, "linear", "mse", [1, 1, 0]), 0, 0).run().values()
    first, second, loser = np.isfinite(stopped(full, full.learners).scores).sum(axis=1)
    assert loser == 3 < first == second < len(full.splits)


def test_a_family_counts_a_win_between_equals_and_a_loss_past_the_bound():
    sound = {"merits": [2, 1, 0], "wins": [(0, 2)], "chosen": 1, "could_be_best": [1, 0], "most_lost": 0}
    false = sound | {"wins": [(1, 0), (1, 2)], "could_be_best": [1]}
    costly = sound | {"wins": [], "chosen": 2, "could_be_best": [2, 0], "most_lost": 1.4}
    records = pd.DataFrame([sound, sound, false, costly]).assign(fits=30)
    found = family_figures(family("regression", 100, "linear", "mse", [1, 1, 0]), records)
    assert [found[key] for key in ("false", "best_kept", "loss_held", "found")] == [0.25, 0.75, 0.75, 0.375]


def test_the_limit_has_a_width_of_one_and_covers_95_percent():
    gaps = np.random.default_rng(0).normal(3, 1, 20_000)
    records = pd.DataFrame({"estimate": gaps, "low": gaps - 1.96, "high": gaps + 1.96, "side": gaps > 1.96})
    records = records.assign(metric="mse", pair=1, rule="bakeoff", fits=30)
    found = pair_figures(copies("regression", 100, "linear", "mse"), records).iloc[0]
    # A gap of three standard deviations is found with probability Phi(3 - 1.96).
    expected = [1, 0.95, 0.851, 0.851]
    assert found[["width", "covered", "power", "limit_power"]].tolist() == pytest.approx(expected, abs=0.01)
