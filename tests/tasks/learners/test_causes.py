import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

from bakeoff.tasks.fit.messages import Data
from bakeoff.tasks.learners.causes import cause_of, one_line, public_cause, public_warnings

TABLE = pd.DataFrame({"full name": ["O'Hara, Ms. Ann", "Smith"], "pay": [51234.5, 2.0]})
DATA = Data(TABLE, ("text", "number"), TABLE, None)


def with_values():
    phrase = "correct horse"
    raise ValueError(f"no luck with {phrase} for {TABLE.iat[1, 0]}, who earns {TABLE.pay[0]}")


def with_a_written_key():
    raise RuntimeError("the service refused sk-live-abc and hunter2 today")


def with_a_reply():
    reply = "Smith is not a customer"
    raise RuntimeError(reply)


def with_a_range():
    raise ValueError("share must be in [0, 1]")


@pytest.mark.parametrize(
    ("act", "shown"),
    [
        (with_values, "ValueError: no luck with *** for ***, who earns ***"),
        (with_a_written_key, "RuntimeError: the service refused *** and *** today"),
        (with_a_reply, "RuntimeError"),
        (with_a_range, "ValueError: share must be in [0, 1]"),
        (lambda: {}["Smith"], "KeyError"),
        (lambda: {}["full name"], "KeyError: 'full name'"),
        (
            lambda: LogisticRegression().fit(TABLE, [0, 1]),
            "ValueError: could not convert string to float: ***",
        ),
        (lambda: LogisticRegression().fit([[np.nan], [1]], [0, 1]), "ValueError: Input X contains NaN."),
        (
            lambda: OneHotEncoder().fit(TABLE[:1]).transform(TABLE),
            "ValueError: Found unknown categories *** in column *** during transform",
        ),
    ],
)
def test_only_the_fixed_wording_of_an_error_is_public_and_all_of_it_is_printed(act, shown, capsys):
    with pytest.raises((ValueError, RuntimeError, KeyError)) as raised:
        act()
    assert public_cause(raised.value, {}, DATA) == shown
    assert str(raised.value).splitlines()[0] in capsys.readouterr().out


def test_one_line_is_masked_by_default_and_a_cause_for_the_terminal_is_not():
    with pytest.raises(ValueError) as raised:
        with_values()
    assert "Smith" not in one_line(raised.value)
    assert "Smith" in cause_of(raised.value, {})


def test_warnings_are_masked_in_the_same_way(capsys):
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.warn(f"skipped the row of {TABLE.iat[1, 0]}", stacklevel=1)
        LogisticRegression(max_iter=1).fit(TABLE[["pay"]], [0, 1])
    own, library = public_warnings(caught, DATA)
    assert own == "UserWarning: skipped the row of ***"
    assert library.startswith("ConvergenceWarning: lbfgs failed to converge")
    assert "skipped the row of Smith" in capsys.readouterr().out
