import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.model.errors import InputError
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


@pytest.mark.parametrize(
    ("sample", "recipe", "message"),
    [
        (numbers(100), {"scheme": "time"}, "Name it with --time"),
        (numbers(100, times=np.arange(100)), {"scheme": "kfold"}, "would train on the future"),
        (numbers(100, times=np.arange(100) // 20), {}, "Use --splits 4 or fewer"),
        (numbers(100, times=np.arange(100), groups=np.arange(100) % 5), {}, "Use --time alone"),
        (classes(60, 40, times=np.arange(100)), {}, "all of one class"),
        (classes(20, 80, times=np.arange(100)), {"metric": "auc"}, "holds one class only"),
    ],
)
def test_a_design_that_would_break_the_time_order_or_cannot_be_fitted_is_refused(sample, recipe, message):
    with pytest.raises(InputError, match=message):
        drawn(sample, **recipe)
