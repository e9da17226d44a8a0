import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.model import digits
from bakeoff.tasks.report.tables import score_tables
from tests.tasks.report.reports import report_of, scores


def read(text):
    return float(text.replace(",", ""))


@given(st.floats(1e-30, 1e30), st.floats(-1000, 1000))
def test_a_value_is_shown_to_within_a_twentieth_of_its_half_width(half, ratio):
    value = ratio * half
    places = digits.places_for([(value - half, value + half)], [value])
    assert abs(read(digits.number(value, places)) - value) <= 0.051 * half


@pytest.mark.parametrize(
    ("value", "half", "text"),
    [
        (0.123456, 0.2, "0.12"),
        (0.123456, 0.002, "0.1235"),
        (123456.7, 2500, "123,500"),
        (5.4321e-12, 2e-13, "5.43e-12"),
    ],
)
def test_the_interval_sets_the_digits(value, half, text):
    assert digits.number(value, digits.places_for([(value - half, value + half)], [value])) == text


def test_an_interval_that_just_clears_zero_is_not_shown_to_touch_it():
    assert digits.span((0.00004, 0.05), 3) == "0.00004 to 0.050"


def test_rounding_dust_is_shown_as_zero_with_no_sign():
    assert digits.number(0.3 - 0.1 - 0.2, 3) == "0.000"


@given(st.floats(-0.01, 0.01).filter(lambda gap: abs(gap) > 1e-6), st.sampled_from([0.011, 0.05, 0.1]))
def test_a_p_value_stays_on_its_side_of_alpha(gap, alpha):
    shown = read(digits.p_value(alpha + gap, alpha))
    assert (shown - alpha) * gap > 0


def test_a_learner_that_diverged_gets_digits_of_its_own():
    report = report_of(
        scores({"good": 0.51234}, metric="mse"), scores({"wild": 123456789.1}, metric="mse", spread=1e7)
    )
    rows = score_tables.by_metric(report.datasets[0], report).rows
    assert [row[1] for row in rows] == ["● 0.512", "123,000,000"]
