"""The kinds that the user gives, those that a source stores, and kinds that are easy to misread."""

import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff.cli.parser import parse
from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory, load_dataset
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.cells.dates import dates_in_format
from bakeoff.tasks.tables.table import read_table, table_from_frame
from tests.shared import shared_file


def misread(name):
    return str(shared_file(f"misread/{name}"))


def csv_of(cells):
    return pd.DataFrame({"x": cells, "other": [0.5 + row for row in range(len(cells))]})


@pytest.mark.parametrize(
    ("kind", "cells", "expected"),
    [
        ("category", ["007", "7", "7.0", "NA"], ["007", "7", "7"]),
        ("text", ["red", "blue", "red"], ["red", "blue", "red"]),
        ("number", ["1", "few", "many", "lots", "2.5"], [1, 2.5]),
        ("number", ["true", "False"], [1, 0]),
        ("date", ["20240131", "20231201"], pd.to_datetime(["2024-01-31", "2023-12-01"])),
        ("date", ["1999", "2001"], pd.to_datetime(["1999-01-01", "2001-01-01"])),
        ("date", ["45322", "45323"], pd.to_datetime(["2024-01-31", "2024-02-01"])),
    ],
)
def test_a_column_gets_the_kind_that_is_given(read, kind, cells, expected):
    table = read(csv_of(cells), header=True, **{kind: "X"})
    assert table.kinds == {"x": kind, "other": "number"}
    assert table.frame["x"].dropna().tolist() == list(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"number": "x"}, 'cells such as "red", which cannot be read as numbers'),
        ({"date": "other"}, "cannot be read as dates. Give their pattern with --date-format"),
        ({"text": "x", "category": "x"}, "both --category and --text"),
        ({"category": "othre"}, 'Did you mean "other"\\? Set it with --category'),
    ],
)
def test_a_kind_that_cannot_be_given_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(csv_of(["red", "blue"]), **options)


def test_a_given_kind_does_not_hide_an_unclear_decimal_mark(read):
    table = read("x\ty\n1,234\ta\n2,345\tb\n", number="x")
    with pytest.raises(InputError, match="--decimal"):
        table.settled("x")


def test_codes_become_categories_from_a_flag_and_in_a_frame():
    path = misread("coded_category.csv")
    options = parse(["inspect", path, "--target", "y", "--category", "code"])[1]
    spec = DatasetSpec(path=options.pop("source"), **options)
    for dataset in (load_dataset("t", spec), dataset_from_memory("t", pd.read_csv(path), None, spec)):
        assert {column.name: column.kind for column in dataset.columns}["code"] == "category"
        assert {"10", "20", "30"} <= set(dataset.features["code"])


@pytest.mark.parametrize("source", ["parquet", "feather", "frame"])
def test_stored_types_are_kept(tmp_path, source):
    frame = pd.DataFrame(
        {
            "due_date": range(40_000, 40_030),
            "postcode": ["02134", "10001", "2134"] * 10,
            "diagnosis": [*(f"{code}.1" for code in range(250, 279)), "V45"],
        }
    )
    if source == "frame":
        table = table_from_frame(frame, "t")
    else:
        getattr(frame, f"to_{source}")(tmp_path / "t")
        table = read_table(tmp_path / "t")
    assert table.frame.to_dict("list") == frame.to_dict("list")


def test_a_running_total_is_not_a_date(read):
    table = read("sales_to_date,to_date\n40000,40000\n41000,41000\n")
    assert table.kinds == {"sales_to_date": "number", "to_date": "date"}


def test_dates_far_in_the_future_are_kept(tmp_path):
    end = datetime.datetime(9999, 12, 31)
    stored = pa.table({"time": pa.array([end], pa.timestamp("us")), "day": [end.date()]})
    pyarrow.parquet.write_table(stored, tmp_path / "t", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "t").frame.iloc[0].tolist() == [end, end]


def test_two_digit_years_stay_in_order():
    dates = read_table(misread("two_digit_years.csv")).frame["date"]
    assert dates.is_monotonic_increasing
    assert (dates.dt.year.min(), dates.dt.year.max()) == (1965, 1973)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1950, 2030), st.lists(st.integers(0, 19), min_size=1))
def test_years_that_lie_close_together_survive_two_digits(first, offsets):
    years = [first + offset for offset in offsets]
    written = pd.Series([f"15/06/{year % 100:02}" for year in years])
    assert dates_in_format(written, "%d/%m/%y").dt.year.tolist() == years


def test_durations_are_numbers(read):
    assert read(csv_of(["59:30", "1:02:03.5", "-"])).frame["x"].dropna().tolist() == [3570, 3723.5]
    dataset = load_dataset("t", DatasetSpec(path=misread("durations.csv"), target="y"))
    assert dataset.features["finish"][0] == 2 * 3600 + 52 * 60 + 5


def test_a_column_named_idno_is_dropped():
    dataset = load_dataset("t", DatasetSpec(path=misread("idno_kept.csv"), target="y"))
    assert "idno" not in dataset.features
    assert "x" in dataset.features


def test_a_name_with_a_comma_is_found_in_a_list():
    names = parse(["inspect", "t.csv", "--drop", "distance, km,y"])[1]["drop"]
    assert read_table(misread("lgbm_names.csv")).columns(names, "--drop") == ["distance, km", "y"]


def test_arff_comments_may_follow_any_line(read):
    assert set(read_table(misread("comment.arff")).frame["label"]) == {"-1", "1"}
    table = read(
        "% about\n@relation r\n@attribute a {5%,'b % c'} % {x}\n@attribute n numeric%n\n@data % rows\n"
        "5%,1 % it's one, or two\n'b % c',2% two\n{1 3} % sparse\n",
        "t.txt",
    )
    assert table.frame.to_dict("list") == {"a": ["5%", "b % c", "5%"], "n": [1, 2, 3]}


def test_an_iso_day_may_have_a_twelve_hour_time(read):
    assert read(csv_of(["2024-01-31 03:00:00 PM"] * 2)).frame["x"][0] == pd.Timestamp("2024-01-31 15:00")
