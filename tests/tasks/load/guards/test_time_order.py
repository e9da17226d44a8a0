import calendar

import numpy as np
import pandas as pd
import pytest

from tests.tasks.load.tables import drifting, in_classes, independent, loaded


@pytest.mark.parametrize("table", [drifting(), drifting(600, each=20), in_classes(drifting())])
def test_a_target_that_drifts_is_split_by_time_with_a_note(table):
    data = loaded(table)
    assert data.rows.times.tolist() == (table["day"].rank(method="dense") - 1).tolist()
    assert any("split by time" in note and "--independent-rows" in note for note in data.notes)
    assert not data.warnings and not data.stop


def test_independent_rows_turns_it_off():
    data = loaded(drifting(), independent_rows=True)
    assert data.rows.times is None and not data.warnings


def test_a_drift_is_found_under_a_stronger_feature():
    table = drifting()
    assert loaded(table.assign(y=table["y"] + 10 * table["x1"])).found_time == "day"


def test_a_trend_is_found_in_twelve_months():
    table, month = independent(600), np.arange(600) % 12
    table = table.assign(when=[f"2024M{n + 1:02}" for n in month], y=table["y"] + month / 3)
    assert loaded(table).found_time == "when"


def test_a_dropped_column_an_index_and_a_counter_of_days_show_the_order_too():
    table = drifting().sort_values("day")
    assert loaded(table, drop="day").found_time == "day"
    assert loaded(table.assign(day=np.arange(400))).found_time == "day"
    indexed = loaded(table.set_index("day"))
    assert indexed.found_time == "day" and "day" not in indexed.features


def test_dates_that_the_target_does_not_follow_change_nothing():
    days = pd.date_range("2020", periods=100)
    assert not any(loaded(independent(100, seed).assign(day=days)).found_time for seed in range(40))


def test_a_date_of_birth_is_no_time_column():
    assert not loaded(drifting().rename(columns={"day": "birth_date"})).found_time


def test_a_missing_date_stops_the_run_with_its_place():
    table = drifting()
    table.loc[4, "day"] = pd.NaT
    problem = loaded(table).stop.problem
    assert "has no time there" in problem and "--independent-rows" in problem


def test_groups_that_follow_each_other_are_split_by_time_too():
    table = drifting().sort_values("day").assign(batch=np.arange(400) // 5)
    assert loaded(table, group="batch").found_time == "day"


def series(rows=400, each=1):
    """In the order of time, with no column that shows it."""
    return drifting(rows, each=each).sort_values("day", ignore_index=True).drop(columns="day")


ROW = np.arange(400)


@pytest.mark.parametrize(
    ("days", "shuffled"),
    [
        (ROW + 3 * (ROW > 200), False),
        (ROW + 3 * (ROW > 200), True),
        (ROW + 2 * (ROW // 5), True),
        (-ROW - 3 * (ROW > 200), False),
        (np.random.default_rng(0).integers(0, 9, 400).cumsum(), False),
        (ROW // 4, True),
        (ROW // 20, False),
    ],
    ids=["gap", "shuffled", "weekends", "latest first", "uneven", "four a day", "twenty a day"],
)
def test_day_numbers_show_the_order_with_gaps_and_repeats(days, shuffled):
    table = series().assign(day=days).iloc[np.random.default_rng(0).permutation(400) if shuffled else ROW]
    data = loaded(table)
    assert data.found_time == "day"
    assert data.rows.times.tolist() == (table["day"].rank(method="dense") - 1).tolist()


@pytest.mark.parametrize(
    "parts",
    [
        {"Year": 1988 + ROW // 12, "Month": ROW % 12 + 1},
        {"Yr_Sold": 2006 + ROW // 100, "Mo_Sold": ROW % 100 // 9 + 1},
        {"year": 1988 + ROW // 12, "month": np.array(calendar.month_name)[ROW % 12 + 1]},
        {"year": 1900 + ROW // 4, "quarter": [f"Q{n % 4 + 1}" for n in ROW]},
        {"year": 2020 + ROW // 52, "week": ROW % 52},
        {"year": 2020 + ROW // 336, "month": ROW // 28 % 12 + 1, "day": ROW % 28 + 1},
    ],
    ids=" ".join,
)
def test_the_parts_of_a_date_count_as_one_date_in_any_order_of_the_rows(parts):
    table = series().assign(**parts)
    times = table.groupby(list(parts), sort=False).ngroup()
    data = loaded(shuffled := table.sample(frac=1, random_state=0))
    assert data.rows.times.tolist() == times[shuffled.index].tolist() and not data.stop
    assert any(all(f'"{name}"' in note for name in parts) for note in data.notes)


def test_a_year_counts_in_a_panel_whose_series_differ_in_length():
    year = np.concatenate([np.arange(1990 + start, 2020) for start in range(25)])
    table = independent(len(year)).assign(year=year)
    assert loaded(table.assign(y=table["y"] + year / 5)).found_time == "year"


def test_months_and_days_with_no_year_are_dates_only_if_the_rows_are_in_their_order():
    table = series(150).assign(month=ROW[:150] // 30 + 5, day=ROW[:150] % 30 + 1)
    assert loaded(table).rows.times.tolist() == list(range(150))
    assert not loaded(pd.concat([table, table.assign(x1=-table["x1"])], ignore_index=True)).found_time


def test_a_missing_part_of_a_date_stops_the_run_with_its_column():
    table = series().assign(year=1988 + ROW // 12, month=np.where(ROW == 7, np.nan, ROW % 12 + 1))
    assert '"month" has no time there' in loaded(table).stop.problem


def test_a_date_is_preferred_to_the_parts_that_were_taken_from_it():
    table = drifting(1500)
    assert loaded(table.assign(year=table["day"].dt.year, month=table["day"].dt.month)).found_time == "day"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("year_built", np.random.default_rng(0).normal(1970, 25, 400).round()),
        ("month", ROW % 12 + 1),
        ("hour", ROW % 24),
        ("hr", 50 + ROW // 8),
        ("visits_per_day", np.sort(np.random.default_rng(0).exponential(900, 400).round())),
        ("time", np.random.default_rng(0).exponential(900, 400).round()),
        ("time", np.sort(np.random.default_rng(0).exponential(900, 400).round())),
    ],
)
def test_a_duration_a_season_or_a_year_that_describes_the_row_is_a_feature(name, values):
    table = independent()
    data = loaded(table.assign(**{name: values}, y=table["y"] + 3 * values / values.std()))
    assert not data.found_time and not data.warnings and not data.stop
