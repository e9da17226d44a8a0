import numpy as np
import pandas as pd
import pytest

from tests.tasks.load.tables import drifting, in_classes, independent, loaded


@pytest.mark.parametrize("table", [drifting(), drifting(600, each=20), in_classes(drifting())])
def test_a_target_that_drifts_is_split_by_time_with_a_note(table):
    data = loaded(table)
    assert data.sample.times.tolist() == (table["day"].rank(method="dense") - 1).tolist()
    assert any("split by time" in note and "--independent-rows" in note for note in data.notes)
    assert not data.warnings and not data.stop


def test_independent_rows_turns_it_off():
    data = loaded(drifting(), independent_rows=True)
    assert data.sample.times is None and not data.warnings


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
