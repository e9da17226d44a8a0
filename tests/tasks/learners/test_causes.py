import warnings

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from bakeoff.tasks.learners.causes import cause_of, warnings_of
from bakeoff.tasks.learners.learner import ModuleSource
from bakeoff.tasks.model.messages import FitError, InputError

TABLE = pd.DataFrame({"full name": ["O'Hara, Ms. Ann", "Smith"], "pay": [51234.5, 2.0]})


def with_values():
    phrase = "correct horse"
    raise ValueError(f"no luck with {phrase} for {TABLE.iat[1, 0]}, who earns {TABLE.pay[0]}")


def with_a_written_key():
    raise RuntimeError("the service refused sk-live-abc and hunter2 today")


def from_a_library():
    try:
        float("Smith")
    except ValueError as error:
        raise InputError(f"t.csv cannot be read: {error}") from None


def from_bakeoff():
    raise InputError('t.csv, line 5: "Smith" is no number, and the least is -51234.5. Fix the cell.')


def of_a_fit():
    raise FitError("the learner predicted NaN or infinity")


@pytest.mark.parametrize(
    ("act", "shown"),
    [
        (with_values, "ValueError"),
        (with_a_written_key, "RuntimeError"),
        (lambda: {}["Smith"], "KeyError"),
        (lambda: LogisticRegression().fit(TABLE, [0, 1]), "ValueError"),
        (from_a_library, "InputError: see the run's own output"),
        (from_bakeoff, "InputError: t.csv, line ***: *** is no number, and the least is -*** Fix the cell."),
        (of_a_fit, "the learner predicted NaN or infinity"),
    ],
)
def test_only_our_own_words_are_public_and_the_full_text_is_kept(act, shown):
    with pytest.raises((ValueError, RuntimeError, KeyError)) as raised:
        act()
    assert cause_of(raised.value) == shown
    assert str(raised.value) in cause_of(raised.value).full


def test_an_error_names_the_last_line_of_the_users_code():
    with pytest.raises(ValueError) as raised:
        with_values()
    line = with_values.__code__.co_firstlineno + 2
    assert (
        cause_of(raised.value, {"m": ModuleSource(__file__, b"")})
        == f"ValueError (test_causes.py, line {line})"
    )


def test_warnings_are_masked_in_the_same_way():
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.warn(f"skipped the row of {TABLE.iat[1, 0]}", stacklevel=1)
        LogisticRegression(max_iter=1).fit(TABLE[["pay"]], [0, 1])
    own, library = warnings_of(caught, {})
    assert (own, own.full) == ("UserWarning", "UserWarning: skipped the row of Smith")
    assert library == "ConvergenceWarning"
