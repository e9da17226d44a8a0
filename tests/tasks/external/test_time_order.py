"""Forecasts and item scores in time order."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from bakeoff.stats_core.serial import runs_in_time, time_test
from bakeoff.tasks.external.items.items import ItemsOptions, read_items
from bakeoff.tasks.external.predictions.predictions import PredictionsOptions, read_predictions
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table
from tests.shared import shared_file
from tests.tasks.external.files import csv_of, report_of

DAYS = pd.date_range("2020-01-01", periods=400)


def series(rng, memory, length=400):
    shocks = rng.normal(size=length)
    shocks[1:] *= (1 - memory**2) ** 0.5
    return lfilter([1], [1, -memory], shocks)


def forecasts(memory=0.9, stores=1):
    rng = np.random.default_rng(0)
    parts = [
        pd.DataFrame(
            {
                "day": DAYS,
                "y": (y := rng.normal(size=400)),
                "a": y + series(rng, memory),
                "b": y + series(rng, memory),
            }
        )
        for _ in range(stores)
    ]
    return (
        parts[0] if stores == 1 else pd.concat(parts, keys=range(stores), names=["store_id"]).reset_index(0)
    )


def result(frame, **options):
    return report_of(read_predictions(csv_of(frame), PredictionsOptions(truth="y", **options))).datasets[0]


def test_nord_pools_intervals_are_near_those_from_weekly_means():
    path = shared_file("published/nord_pool_forecasts.csv.gz")
    found = report_of(
        read_predictions(read_table(path), PredictionsOptions(truth="Real price", metric="mae"))
    ).datasets[0]
    table = pd.read_csv(path, index_col=0)
    weekly = table.sub(table["Real price"], axis=0).abs().groupby(np.arange(len(table)) // 168).mean()
    ratios = [p.tests[p.method].standard_error / (weekly[p.a] - weekly[p.b]).sem() for p in found.comparisons]
    assert len(ratios) == 45 and min(ratios) > 0.75 and max(ratios) < 1.25


def test_a_date_is_used_where_the_losses_follow_it_whatever_the_order_of_the_rows():
    found, independent = result(forecasts()), result(forecasts(), independent_rows=True)
    assert found.comparisons[0].method == "serial" and any('"day"' in note for note in found.notes)
    assert np.ptp(found.comparisons[0].interval) > 2 * np.ptp(independent.comparisons[0].interval)
    assert result(forecasts().sample(frac=1, random_state=0)).comparisons[0].interval == pytest.approx(
        found.comparisons[0].interval
    )
    assert result(forecasts(memory=0)).design.periods is None
    assert result(forecasts(memory=0), time="day").design.periods == 400


def test_several_series_in_a_wide_or_a_long_table_are_matched_by_series_and_time():
    wide = forecasts(stores=3)
    with pytest.raises(InputError, match="add: --time day"):
        result(wide)
    long = wide.melt(["store_id", "day", "y"], var_name="model", value_name="pred").sample(
        frac=1, random_state=0
    )
    one, other = (result(frame, time="day") for frame in (wide, long.sort_values("model", kind="stable")))
    assert (one.rows, one.design.periods) == (1200, 400)
    assert one.comparisons[0].interval == pytest.approx(other.comparisons[0].interval)


def test_folds_that_follow_each_other_are_blocks_in_time():
    frame = forecasts(memory=0).assign(fold=np.arange(400) // 50)
    assert (result(frame).design.scheme, result(frame).comparisons[0].method) == ("time", "serial")
    shuffled = result(forecasts().assign(fold=np.arange(400) % 5))
    assert shuffled.comparisons[0].method == "serial" and any("later rows" in note for note in shuffled.notes)


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_item_scores_in_time_get_the_interval_of_the_same_losses_as_predictions(options):
    frame = forecasts()
    scores = frame[["a", "b"]].sub(frame["y"], axis=0).abs().assign(day=DAYS)
    evidence = read_items({"t": csv_of(scores)}, ItemsOptions(higher_is_better=False, **options))
    expected = result(frame, metric="mae").comparisons[0].interval
    assert report_of(evidence).datasets[0].comparisons[0].interval == pytest.approx(expected)


def test_item_scores_in_folds_get_the_row_based_test_as_predictions_do():
    frame = (
        forecasts(memory=0)
        .drop(columns="day")
        .assign(id=[f"{n:03}" for n in range(400)], part=np.arange(400) % 5)
    )
    scores = frame.assign(**frame[["a", "b"]].sub(frame["y"], axis=0).abs()).drop(columns="y")
    evidence = read_items({"t": csv_of(scores)}, ItemsOptions(higher_is_better=False, fold_column="part"))
    (pair,), (expected,) = (
        report_of(evidence).datasets[0].comparisons,
        result(frame, metric="mae", fold_column="part").comparisons,
    )
    assert (pair.method, pair.interval) == ("rows", pytest.approx(expected.interval))


@pytest.mark.parametrize("noise", [0, 1, 3])
def test_a_memory_as_long_as_a_block_gives_no_more_false_winners_than_alpha(noise):
    rng, times = np.random.default_rng(0), np.arange(400)
    gaps = (series(rng, np.exp(-1 / 40)) + noise * rng.normal(size=400) for _ in range(500))
    assert np.mean([time_test(gap, times // 40, times, bounded=True).p_value < 0.05 for gap in gaps]) <= 0.06


def test_independent_losses_seldom_seem_to_run_in_time():
    rng = np.random.default_rng(0)
    found = [
        runs_in_time(rng.exponential(size=300), np.arange(300) // rows)
        for rows in itertools.islice(itertools.cycle([1, 5]), 600)
    ]
    assert np.mean(found) < 0.03
