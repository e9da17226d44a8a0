"""The calibration study in small: seeded, and with few trials, so only a gross miss fails."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from statsmodels.stats.anova import AnovaRM

from bakeoff.stats_core import row_variance
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods import overlapping
from benchmarks.calibration import rivals, targets
from benchmarks.calibration.__main__ import main
from benchmarks.calibration.batches import Batches
from benchmarks.calibration.cells import copies, family, null
from benchmarks.calibration.figures import family_figures, pair_figures
from benchmarks.calibration.runs import Trial
from benchmarks.calibration.stopping import PairStops, stopped


def by_rule(cell):
    figures = pair_figures(cell, Batches().records(cell))
    return figures, figures.groupby("rule")["false"].max()


def test_with_outliers_the_default_holds_its_rate_where_the_corrected_t_does_not():
    figures, false = by_rule(copies("outliers", 200, "linear", "mae", trials=100))
    assert targets.false_winners(targets.side_by_side(figures)).is_met
    assert false["corrected t"] > 0.2


def test_the_study_fails_with_the_training_effect_taken_out(monkeypatch):
    monkeypatch.setattr(
        row_variance, "_split_spread", lambda *_: row_variance._SplitSpread(0, 0, 0, 0, 29, 0)
    )
    assert by_rule(null("two classes", 100, "1-NN", "error", trials=150))[1]["bakeoff"] > 0.1


def test_auc_gets_a_wider_interval_than_other_bounded_metrics(monkeypatch):
    cell = null("2 of 50 columns, 12% minority", 250, "best column", "auc", trials=25)
    ours = Batches().records(cell).query("rule == 'ten rounds'")
    monkeypatch.setattr(
        overlapping, "row_test", lambda summary, **_: row_variance.row_test(summary, bounded=True)
    )
    bounded = Batches().records(cell).query("rule == 'ten rounds'")
    assert (ours.high - ours.low).median() > 1.1 * (bounded.high - bounded.low).median()


def test_the_command_prints_a_miss_and_fails_under_the_textbook_test(monkeypatch, capsys):
    monkeypatch.setattr(ScoreGrid, "splits_share_rows", False)
    assert main(["--share", "0.01", "--jobs", "1", "--only", "adaptive | skewed | 200"]) == 1
    assert "| False winners: at most 5% | **missed**" in capsys.readouterr().out


def grid_of(*cell, number=0, **design):
    (grid,) = Trial.draw(copies(*cell, **design), 0, number).run().values()
    return grid


@pytest.mark.parametrize("rows", [150, 5000])
def test_the_quick_way_to_stop_a_pair_is_the_products(rows):
    counts = set()
    for number in range(12):
        grid = grid_of("regression", rows, "linear", "mse", number=number)
        for pair in (grid.learners[:2], grid.learners[::2]):
            counts.add(count := len(stopped(grid, pair).splits))
            assert len(PairStops(grid).last_look(*pair).grid.splits) == count
    assert len(counts) > 2


def test_tukeys_test_on_two_learners_is_that_of_the_analysis_of_variance():
    grid = grid_of(
        "regression", 100, "linear", "mse", scheme="kfold", settings=(("folds", 5), ("repeats", 5))
    )
    scores = pd.DataFrame(grid.scores[:2]).stack().rename_axis(["learner", "fold"]).reset_index(name="score")
    f = AnovaRM(scores, "score", "fold", ["learner"]).fit().anova_table["F Value"].iloc[0]
    expected = stats.studentized_range.sf(np.sqrt(2 * f), 2, 24)
    assert rivals.tukey(grid, *grid.learners[:2]).p_value == pytest.approx(expected, abs=1e-6)


def test_bayles_error_is_that_of_the_rows_losses():
    grid = grid_of("regression", 100, "linear", "mae", scheme="kfold")
    outputs, (a, b) = grid.outputs, grid.learners[:2]
    truth = np.concatenate([outputs.rows.target.values[outputs.tested(at)] for at in range(10)])
    said = [np.concatenate([outputs.predicted(name, at).values for at in range(10)]) for name in (a, b)]
    expected = stats.sem(abs(said[0] - truth) - abs(said[1] - truth), ddof=0)
    assert rivals.bayle(grid, a, b).standard_error == pytest.approx(expected)


def test_sharp_takes_the_likeliest_covariance_under_no_gap():
    others = 1 - np.kron(np.eye(12), np.ones((2, 2)))
    values = np.random.default_rng(0).multivariate_normal(np.ones(24), np.eye(24) + 0.3 * others)

    def covariance(found):
        return found[0] * (np.eye(24) + found[1] * others)

    likeliest = optimize.minimize(
        lambda found: -stats.multivariate_normal(cov=covariance(found)).logpdf(values),
        [1, 0.2],
        bounds=[(0.1, 9), (-0.04, 0.499)],
    )
    found = rivals.sharp_score_test(values.reshape(12, 2)).standard_error
    assert found == pytest.approx(np.sqrt(covariance(likeliest.x).mean()), rel=1e-3)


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
