import numpy as np
import pytest
from sklearn import model_selection as cv

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.split.given import given_splits
from tests.tasks.split.samples import as_lists, classes, numbers

ROWS = np.arange(120)


def split_by(splitter, rows):
    return given_splits(rows, list(splitter.split(ROWS, rows.target.values)))


@pytest.mark.parametrize(
    ("splitter", "scheme", "last_repeat_and_fold"),
    [
        (cv.KFold(5), "kfold", (0, 4)),
        (cv.RepeatedKFold(n_splits=4, n_repeats=3, random_state=0), "kfold", (2, 3)),
        (cv.RepeatedKFold(n_splits=2, n_repeats=5, random_state=0), "5x2", (4, 1)),
        (cv.LeaveOneOut(), "kfold", (0, 119)),
        (cv.ShuffleSplit(8, test_size=0.25, random_state=0), "subsample", (7, 0)),
        (cv.ShuffleSplit(1, random_state=0), "holdout", (0, 0)),
        (cv.TimeSeriesSplit(4), "time", (0, 3)),
    ],
)
def test_a_splitter_keeps_its_splits_and_gets_the_scheme_they_amount_to(
    splitter, scheme, last_repeat_and_fold
):
    splits = split_by(splitter, numbers(120))
    assert splits.scheme == scheme
    assert (splits[-1].repeat, splits[-1].fold) == last_repeat_and_fold
    assert as_lists(splits) == [(train.tolist(), test.tolist()) for train, test in splitter.split(ROWS)]


def test_splits_that_share_no_row_are_disjoint():
    assert (
        given_splits(numbers(120), [(part[:20], part[20:]) for part in np.split(ROWS, 4)]).scheme
        == "disjoint"
    )


@pytest.mark.parametrize("has_times", [True, False])
@pytest.mark.parametrize("days", [ROWS // 3, ROWS % 40], ids=["by day", "by series"])
@pytest.mark.parametrize(("length", "used"), [(5, [15, 20, 25, 30]), (10, [20, 30])])
def test_rolling_origins_are_put_in_time_order_and_test_no_day_twice(has_times, days, length, used):
    pairs = [(days < start, (days >= start) & (days < start + length)) for start in (25, 15, 30, 20)]
    splits = given_splits(numbers(120, times=days if has_times else None), pairs)
    assert splits.scheme == "time"
    assert [days[split.test].min() for split in splits] == used
    assert ("overlap" in splits.notes[-1]) == (len(used) < 4)


def test_masks_are_read_as_rows():
    assert as_lists(given_splits(numbers(120), [(ROWS < 100, ROWS >= 100)]))[0][1] == list(range(100, 120))


def test_stratified_splits_are_warned_of_and_plain_ones_are_not():
    assert "look stratified" in split_by(cv.StratifiedKFold(10), classes(70, 50)).warnings[0]
    assert not split_by(cv.KFold(10, shuffle=True, random_state=0), classes(70, 50)).warnings


def test_identical_rows_on_both_sides_are_warned_of():
    assert (
        "identical rows on both sides" in split_by(cv.KFold(4), numbers(120, repeats=ROWS % 100)).warnings[0]
    )


@pytest.mark.parametrize(
    ("ties", "pairs", "message"),
    [
        ({}, [], "gave 0 splits"),
        ({}, [(ROWS[:80], ROWS[70:])], "tests on rows that it trains on"),
        ({}, [(ROWS[:80], np.array([90, 90]))], "tests a row twice"),
        ({}, [(ROWS, ROWS[:0])], "no rows on one side"),
        ({}, [(ROWS[:80], ROWS[80:] + 1)], "from 0 to 119"),
        ({}, [(ROWS[:50], ROWS[80:]), (ROWS[:80], ROWS[80:])], "tests the same rows"),
        ({"groups": ROWS % 7}, [(ROWS[:80], ROWS[80:])], "GroupKFold"),
        ({"times": ROWS}, [(ROWS[80:], ROWS[:80])], "TimeSeriesSplit"),
    ],
)
def test_splits_that_leak_or_cannot_be_analysed_are_refused(ties, pairs, message):
    with pytest.raises(InputError, match=message):
        given_splits(numbers(120, **ties), pairs)
