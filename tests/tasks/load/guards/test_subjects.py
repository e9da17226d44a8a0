import numpy as np
import pandas as pd
import pytest

from tests.tasks.load.tables import drifting, in_classes, independent, loaded, visits


@pytest.mark.parametrize("shape", [(60, 8), (10, 20), (200, 2)])
@pytest.mark.parametrize("with_task", [lambda table: table, in_classes])
def test_near_copies_stop_a_run_whatever_the_column_is_called(shape, with_task):
    table = with_task(visits(*shape))
    stop = loaded(table.assign(mouse="m" + table["mouse"].astype(str))).stop
    assert "--group mouse" in stop.problem and "--independent-rows" in stop.problem


def test_dropping_the_column_does_not_hide_the_subjects():
    assert loaded(visits(), drop="mouse").stop


def test_subjects_are_found_among_many_columns_of_noise():
    noise = independent(480, seed=1, columns=40).drop(columns="y").add_prefix("noise")
    assert "near-copies" in loaded(visits().join(noise)).stop.problem


def test_subjects_are_found_in_a_table_that_is_sampled():
    assert loaded(visits(40_000, 4)).stop


@pytest.mark.parametrize("options", [{"group": "mouse"}, {"independent_rows": True}])
def test_either_remedy_ends_the_stop(options):
    data = loaded(visits(), **options)
    assert not data.stop and not data.warnings


def test_arrays_are_guarded_too():
    table = visits()
    X, y = table.drop(columns="y").to_numpy(), table["y"].to_numpy()
    assert "--group 6" in loaded(X, y).stop.problem
    assert not loaded(X, y, independent_rows=True).stop


def test_a_serial_number_that_fixes_the_target_stops_a_run():
    assert (
        "order of its numbers" in loaded(independent(480, 1).assign(**visits()[["mouse", "y"]])).stop.problem
    )


def test_a_name_alone_changes_nothing():
    data = loaded(independent().assign(patient_id=np.arange(400) // 8))
    assert not data.stop and not data.warnings


@pytest.mark.parametrize("levels", [5, 30, 1000])
def test_a_category_with_a_strong_effect_is_a_feature(levels):
    rng = np.random.default_rng(1)
    table, city = independent(3000), rng.integers(levels, size=3000)
    data = loaded(
        table.assign(city=[f"c{n}" for n in city], y=table["y"] + 3 * rng.normal(size=levels)[city])
    )
    assert not data.stop and not data.warnings


def test_a_whole_number_with_a_smooth_effect_is_a_feature():
    table, age = independent(), np.random.default_rng(1).integers(20, 60, 400)
    assert not loaded(table.assign(age=age, born=2020 - age, y=table["y"] / 3 + np.sin(age / 4))).stop


def test_subjects_followed_through_time_are_offered_the_time_column_too():
    table, series = visits(), drifting(480)
    table = table.assign(day=series["day"], y=table["y"] + series["day"].rank() / 150)
    assert "--time day" in loaded(table).stop.problem
    assert not loaded(table, time="day").stop
    assert loaded(table, group="mouse").rows.times is None


def houses(noise):
    """Most lots have an area of their own. The houses of an estate share one, and are much alike."""
    rng = np.random.default_rng(2)
    table = pd.concat([visits(60, 8, noise=noise), independent(500, 1).assign(mouse=60 + np.arange(500))])
    area = rng.choice(np.arange(2_000, 20_000), 560, replace=False)[table.pop("mouse")]
    return table.assign(area=area, y=table["y"] + area / 10_000).reset_index(drop=True)


@pytest.mark.parametrize("noise", [0.3, 1.0])
def test_a_measure_marks_no_subjects_although_some_rows_share_a_value(noise):
    assert not loaded(houses(noise)).stop
    assert loaded(houses(noise).rename(columns={"area": "customer_id"})).stop


def test_subjects_that_are_numbered_by_their_outcome_are_found():
    table = visits()
    assert loaded(table.assign(y=table["y"] + table["mouse"] / 20)).stop
