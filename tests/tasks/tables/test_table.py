from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import table_from_frame


def column_of(cells):
    return table_from_frame(pd.DataFrame({"x": cells}), "t")


@pytest.mark.parametrize("gap", [" ", "?", "NA", "n/a", "NaN", "null", "None", "-", "#DIV/0!"])
def test_a_number_column_with_gaps_stays_one(gap, read):
    table = read(f"x,y\n1.5,a\n{gap},b\n{gap},b\n2,c\n")
    np.testing.assert_array_equal(table.numbers("x"), [1.5, np.nan, np.nan, 2])


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=10),
    st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\xa0", ",")]),
    st.sampled_from(["{}", "{} kg", "€{}", "{}%"]),
)
def test_numbers_are_read_back_from_any_spelling(cents, marks, dress):
    spell = str.maketrans(dict(zip(",.", marks, strict=True)))
    cells = [dress.format(f"{Decimal(cent) / 100:,.2f}".translate(spell)) for cent in cents]
    assert column_of(cells).numbers("x").tolist() == [cent / 100 for cent in cents]


@given(
    st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), max_size=8),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%a, %d %B %Y"]),
    st.sampled_from(["%H:%M:%S", "%I:%M:%S %p"]),
)
def test_dates_are_read_back_from_any_spelling(moments, day, time):
    moments = [moment.replace(microsecond=0) for moment in (*moments, datetime(2024, 1, 31, 15))]
    assert column_of([moment.strftime(f"{day} {time}") for moment in moments]).frame["x"].tolist() == moments


def test_numbers_that_fit_both_marks_need_the_decimal_option(load):
    text = "x;label\n1,234;a\n985;b\n2,500;a\n"
    with pytest.raises(InputError, match=r'"x" has numbers such as 1,234.*--decimal'):
        load(text)
    assert load(text, decimal=",").features["x"].tolist() == [1.234, 985, 2.5]
    assert load(text, decimal=".").features["x"].tolist() == [1234, 985, 2500]


def test_dates_that_fit_both_orders_need_the_format_option_unless_dropped(load):
    text = "day,x,label\n01/02/2024 10:30,1,a\n03/02/2024 11:00,5,b\n"
    with pytest.raises(InputError, match=r'"day" has dates such as 01/02/2024.*--date-format %d/%m/%Y'):
        load(text)
    assert load(text, date_format="%d/%m/%Y").features["day"][0] == datetime(2024, 2, 1, 10, 30)
    assert load(text, date_format="%m/%d/%Y %H:%M").features["day"][0] == datetime(2024, 1, 2, 10, 30)
    assert list(load(text, drop=["day"]).features) == ["x"]


def test_a_short_year_that_may_come_first_needs_the_format_option(load):
    text = "day,label\n24-01-15,a\n24-02-20,b\n24-03-28,a\n"
    with pytest.raises(InputError, match="--date-format %y-%m-%d"):
        load(text)
    assert load(text, date_format="%y-%m-%d").features["day"][0] == datetime(2024, 1, 15)
    assert load(text.replace("24-01-15", "15-01-24").split("24-02")[0] + "20-02-24,b\n").kinds == ("date",)
    with pytest.raises(InputError, match="Write it like"):
        load(text, date_format="yy-mm-dd")


def test_a_decimal_comma_in_one_cell_of_many_is_found():
    assert column_of(["7"] * 99 + ["1,5"] + ["8"] * 900).numbers("x")[99] == 1.5


def test_a_column_with_both_decimal_marks_is_refused(load):
    with pytest.raises(InputError, match="both points and commas"):
        load("x;label\n1.5;a\n2,25;b\n3,5;a\n")


def test_a_common_word_for_unknown_leaves_a_number_column_one():
    assert column_of([*map(str, range(30)), *["unknown"] * 15]).frame["x"].count() == 30


def test_a_spreadsheets_day_numbers_are_dates_only_under_a_dates_name(read):
    table = read("order_date,income\n45322,45322\n45323.5,45100\n")
    assert table.frame["order_date"].tolist() == [datetime(2024, 1, 31), datetime(2024, 2, 1, 12)]
    assert table.kinds["income"] == "number"


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"],
        ["1st", "2nd", "3rd"],
        ["10-19", "20-29"],
        ["1.2.3", "1.4.0"],
        ["5 kg", "5 lb"],
        ["May", "June"],
    ],
)
def test_levels_that_look_like_numbers_or_dates_stay_levels(cells):
    table = column_of(cells * 10)
    assert (table.kinds["x"], table.frame["x"].tolist()) == ("category", cells * 10)


def test_a_stray_word_among_numbers_is_named_by_its_line(orders, load):
    dirty = orders.astype({"price": object})
    dirty.loc[7, "price"] = "about 5"
    data = load(dirty)
    assert data.features["price"].isna().tolist() == [row == 7 for row in range(60)]
    assert any('"price"' in warning and "line 9" in warning for warning in data.warnings)
    with pytest.raises(InputError, match=r'line 9: the cell of "price" is not a number'):
        load(dirty, target="price")


def test_many_valued_words_are_text():
    assert column_of([f"town{n % 150}" for n in range(900)]).kinds == {"x": "text"}
    assert column_of([f"town{n % 50}" for n in range(900)]).kinds == {"x": "category"}


@pytest.mark.parametrize("levels", [["a", "A"], ["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"]])
def test_codes_that_differ_in_letter_case_stay_apart(levels):
    assert column_of(levels * 5).frame["x"].nunique() == len(levels)


@pytest.mark.parametrize(
    ("cells", "kind", "first"),
    [
        (pd.array([1, None], "Int8"), "number", 1),
        (pd.array([0.5, None], "float32[pyarrow]"), "number", 0.5),
        ([Decimal("1.5"), None], "number", 1.5),
        ([2, "?"], "number", 2),
        (pd.arrays.SparseArray([3.0, np.nan]), "number", 3),
        (pd.to_timedelta(["1min", None]), "number", 60),
        (pd.array([True, None], "boolean"), "category", "True"),
        (pd.Categorical([3, None]), "category", "3"),
        (pd.cut([1, 9], [0, 5]), "category", "(0, 5]"),
        (pd.Series(["a\ud83d", None], dtype=object), "category", "a?"),
        ([b"ab", None], "category", "ab"),
        ([[1, 2], None], "category", "[1, 2]"),
        ([date(2024, 1, 31), None], "date", datetime(2024, 1, 31)),
        (pd.to_datetime(["2024-01-31 01:00+01:00", None]), "date", datetime(2024, 1, 31)),
        (pd.PeriodIndex(["2024-02", None], freq="M"), "date", datetime(2024, 2, 1)),
    ],
)
def test_any_type_becomes_one_of_the_kinds(cells, kind, first):
    table = column_of(cells)
    assert (table.kinds["x"], table.frame["x"][0], table.frame["x"].isna()[1]) == (kind, first, True)
    assert table.frame["x"].dtype == {"number": "float64", "category": TEXT, "date": "datetime64[us]"}[kind]


def test_long_ids_stay_distinct_as_labels(read):
    assert read(f"id,x\n{2**60},1\n{2**60 + 1},2\n,3\n").labels("id").nunique() == 2


def test_a_name_is_found_in_any_spelling_that_is_clear(read):
    table = read("Total Charges ,a,A,a\n1,2,3,4\n")
    assert list(table.frame) == ["Total Charges", "a", "A", "a.1"]
    assert [table.column(name, "--drop") for name in ("total_charges", "A")] == ["Total Charges", "A"]
    with pytest.raises(
        InputError, match=r'no column "total charge". Did you mean "Total Charges"\? .* --drop'
    ):
        table.column("total charge", "--drop")
