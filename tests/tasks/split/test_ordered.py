import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

from bakeoff.tasks.model.messages import InputError
from tests.tasks.split.samples import as_lists, classes, drawn, numbers


def test_a_time_column_tests_the_later_half_block_by_block():
    splits = drawn(numbers(100, times=np.arange(100)))
    assert splits.scheme == "time"
    assert as_lists(splits) == [(list(range(at)), list(range(at, at + 5))) for at in range(50, 100, 5)]


def test_a_holdout_with_a_time_column_tests_the_latest_rows():
    (split,) = drawn(numbers(100, times=np.arange(100)[::-1]), scheme="holdout")
    assert split.test.tolist() == list(range(40))


@given(st.lists(st.integers(1, 40), min_size=16, max_size=40), st.integers(2, 10))
def test_every_training_row_is_earlier_than_every_test_row(rows_by_timestamp, count):
    times = np.random.default_rng(0).permutation(
        np.repeat(np.arange(len(rows_by_timestamp)), rows_by_timestamp)
    )
    splits = drawn(numbers(len(times), times=times), splits=count)
    assert all(times[split.train].max() < times[split.test].min() for split in splits)
    tested = np.concatenate([split.test for split in splits])
    assert len(splits) == count and len(set(tested)) == len(tested)


def test_a_group_that_is_tested_is_left_out_of_the_past():
    groups = np.arange(200) // 7
    splits = drawn(numbers(200, times=np.arange(200), groups=groups))
    assert splits[0].train.tolist() == list(range(98))
    assert all(not set(groups[split.train]) & set(groups[split.test]) for split in splits)


DAYS = np.tile(np.arange(200), 3)
"""Three series, one after another."""


def test_a_gap_and_a_horizon_count_timestamps_and_not_rows():
    splits = drawn(numbers(600, times=DAYS), gap=2, horizon=5)
    assert len(splits) == 10
    for split in splits:
        first = DAYS[split.test].min()
        assert sorted(DAYS[split.test]) == sorted([*range(first, first + 5)] * 3)
        assert DAYS[split.train].tolist() == np.repeat(np.arange(first - 2), 3).tolist()
    assert (DAYS[splits[0].test].min(), DAYS[splits[-1].test].max()) == (100, 199)


def test_blocks_that_fill_the_tested_period_are_those_of_time_series_split():
    splits = drawn(numbers(200, times=np.arange(200)), gap=3, horizon=25)
    expected = TimeSeriesSplit(4, test_size=25, gap=3).split(np.arange(200))
    assert as_lists(splits) == [(train.tolist(), test.tolist()) for train, test in expected]


@pytest.mark.parametrize(
    "recipe", [{"gap": 30}, {"horizon": 7}, {"scheme": "holdout", "horizon": 7, "gap": 1}]
)
def test_the_filled_in_settings_of_a_forecast_draw_the_same_splits(recipe):
    splits = drawn(numbers(600, times=DAYS), **recipe)
    assert as_lists(drawn(numbers(600, times=DAYS), **splits.resampling.model_dump())) == as_lists(splits)
    assert not splits.warnings


def test_splits_that_start_less_than_the_gap_apart_are_warned_of():
    assert "Use fewer --splits" in drawn(numbers(600, times=DAYS), gap=30, splits=10).warnings[0]


@pytest.mark.parametrize(
    ("rows", "recipe", "message"),
    [
        (numbers(100), {"gap": 2}, "--gap needs a time column"),
        (numbers(600, times=DAYS), {"gap": 100}, "Use a smaller --gap"),
        (numbers(600, times=DAYS), {"horizon": 30, "splits": 5}, "Use --splits 3"),
        (numbers(600, times=DAYS), {"horizon": 60}, "Use --scheme holdout"),
        (numbers(600, times=DAYS), {"horizon": 200}, "only 200 distinct timestamps"),
        (numbers(100), {"scheme": "time"}, "Name it with --time"),
        (numbers(100, times=np.arange(100)), {"scheme": "kfold"}, "would train on the future"),
        (numbers(100, times=np.arange(100) // 20), {}, "Use --splits 4 or fewer"),
        (numbers(100, times=np.arange(100), groups=np.arange(100) % 5), {}, "Use --time alone"),
        (classes(60, 40, times=np.arange(100)), {}, "all of one class"),
        (classes(20, 80, times=np.arange(100)), {"metric": "auc"}, "holds one class only"),
    ],
)
def test_a_design_that_would_break_the_time_order_or_cannot_be_fitted_is_refused(rows, recipe, message):
    with pytest.raises(InputError, match=message):
        drawn(rows, **recipe)
