import csv
import io
import re

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bakeoff.tasks.model.messages import InputError


def plain(frame, **options):
    return frame.to_csv(index=False, **options)


def with_closing_separators(frame):
    return plain(frame, lineterminator="\x1e").replace("\x1e", ",\n")


def with_line(frame, position, line):
    lines = plain(frame).splitlines()
    return "\n".join([*lines[:position], line, *lines[position:]]) + "\n"


SAVED = {
    "semicolons and decimal commas": lambda t: plain(t, sep=";", decimal=","),
    "commas and decimal commas": lambda t: plain(t, decimal=","),
    "tabs": lambda t: plain(t, sep="\t"),
    "bars": lambda t: plain(t, sep="|"),
    "spaces": lambda t: plain(t, sep=" "),
    "a line that names the separator": lambda t: "sep=;\n" + plain(t, sep=";"),
    "byte-order mark": lambda t: plain(t).encode("utf-8-sig"),
    "Windows code page": lambda t: plain(t, lineterminator="\r\n").encode("cp1252"),
    "UTF-16 with no mark": lambda t: plain(t).encode("utf-16-le"),
    "UTF-16": lambda t: plain(t, sep="\t").encode("utf-16"),
    "old Mac line ends": lambda t: plain(t, lineterminator="\r"),
    "all in quotes": lambda t: plain(t, quoting=csv.QUOTE_ALL),
    "spaces before quotes": lambda t: plain(t, sep=";", quoting=csv.QUOTE_ALL).replace(";", "; "),
    "padding": lambda t: plain(t, sep=";").replace(";", "  ; "),
    "title": lambda t: "Orders, 2023\n\n" + plain(t),
    "padded title": lambda t: "Orders,,,,,\n,,,,,\n" + plain(t),
    "comments": lambda t: "# Exported: today\n# By: me\n" + plain(t),
    "header as a comment": lambda t: "# " + plain(t),
    "groups above the names": lambda t: "Size,,Shipping,,Other,Outcome\n" + plain(t),
    "units": lambda t: with_line(t, 1, "EUR,g,,,,"),
    "empty rows": lambda t: with_line(t, 5, "\n   \n,,,,,"),
    "header again": lambda t: with_line(t, 30, ",".join(t.columns)),
    "totals": lambda t: plain(t) + f"{t.price.sum():.2f},{t.weight.sum()},Total,,,\n",
    "footnote": lambda t: plain(t) + ",,,,,\nSource: the shop,,,,,\n",
    "UTC": lambda t: plain(t, date_format="%Y-%m-%d %H:%M:%S UTC"),
    "separator after each line": with_closing_separators,
    "separator after each row": lambda t: with_closing_separators(t).replace(",\n", "\n", 1),
    "separator after the header": lambda t: plain(t).replace("\n", ",\n", 1),
    "pandas' index": lambda t: t.to_csv(),
    "R's row names": lambda t: t.to_csv(index_label=False),
    "thousands commas": lambda t: plain(
        t.assign(price=t.price.map("{:,}".format), weight=t.weight.map("{:,}".format))
    ),
    "thousands points": lambda t: plain(
        t.assign(weight=t.weight.map("{:,}".format).str.replace(",", ".")), sep=";", decimal=","
    ),
    "whole numbers with a point": lambda t: plain(t.astype({"weight": float})),
    "currency": lambda t: plain(t.assign(price=[f"(${-p:,})" if p < 0 else f"${p:,}" for p in t.price])),
    "day first": lambda t: plain(t, date_format="%d/%m/%Y"),
    "month first": lambda t: plain(t, date_format="%m/%d/%y"),
    "dotted dates": lambda t: plain(t, date_format="%d.%m.%Y %H:%M"),
    "month names": lambda t: plain(t, date_format="%B %d, %Y"),
    "offsets": lambda t: plain(t, date_format="%Y-%m-%dT05:30:00+05:30"),
    "capital booleans": lambda t: plain(t).replace("True", "TRUE").replace("False", "FALSE"),
    "one label in capitals": lambda t: plain(t).replace("late", "LATE", 1),
    "one accent apart": lambda t: plain(t).replace("ö", "o\u0308", 1),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_data_set(way, orders, load):
    clean, saved = load(orders), load(SAVED[way](orders))
    assert clean.kinds == ("number", "number", "category", "date", "category")
    pd.testing.assert_frame_equal(saved.features, clean.features, check_exact=True)
    assert saved.fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,a\n2.5,3,b\n3.5,4,a\n",
        "1,2,3\n2,3,4\n7,1,0\n",
        ",,5,\n1,2,3,4\n5,6,7,8\n9,1,2,3\n",
        "?,?,a\n" + "1,2,a\n3,4,b\n" * 6,
        "low,red,yes\nhigh,blue,no\n" * 10,
    ],
)
def test_a_file_with_no_header_loses_no_row(text, read):
    table = read(text)
    assert len(table.frame) == text.count("\n")
    assert list(table.frame)[:3] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n1.5,2.5,0\n4.5,1.5,1\n",
        "0,1,target\n1.5,2.5,0\n4.5,1.5,1\n",
        "country,2019,2020,2021\nChad,1,5,2\nPeru,4,2,9\n",
        "kind,2019,2020\n" + "a,1.5,2.5\nb,2.5,0.5\n" * 6,
        "truth,a,b\n" + "a,b,a\nb,b,a\na,a,b\n" * 5,
        "name,colour\nAnn,red\nBo,blue\n",
        "score\n1.5\n2.5\n",
    ],
)
def test_a_header_is_found_even_if_its_names_look_like_data(text, read):
    assert list(read(text).frame) == text.split("\n")[0].split(",")


def test_the_header_option_overrides_the_guess(read):
    assert list(read("7,3\n1,2\n4,5\n", header=True).frame) == ["7", "3"]
    assert len(read("a,b\nc,d\ne,f\n", header=False).frame) == 3


def test_a_first_row_of_gaps_and_words_is_data(read):
    assert len(read("x,y,label\nNA,?,a\n" + "1,2,a\n" * 9).frame) == 10


def test_a_class_called_total_is_no_totals_row(read):
    assert len(read("x,loss\n1,partial\n2,total\n3,partial\n4,total\n").frame) == 4
    assert len(read("x,loss\n1,partial\n2,none\n3,partial\n4,total\n").frame) == 4


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        (",,\n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        (bytes(range(256)) * 20, "binary"),
        ("<!DOCTYPE html><html>Sign in</html>", "web page"),
        ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n", "line 4 has 2 cells, but the table has 3"),
        ("a,b,c\n1,2,3\n4,5,6,7\n6,7,8\n", "line 3 has 4 cells"),
        ("a,b,c\n1\n4,5,6\n6,7,8\n", "line 2 has 1 cell"),
        ("a,b,c\n1,2\n4,5\n6,7\n", "line 2 has 2 cells"),
        ("a,b\n1,5,2\n2,5,3\n3,5,1\n1,5,1\n", "line 2 has 3 cells"),
        ("a,b,c\n" + "1,2,3\n" * 300 + "4,", "line 302 has 2 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n4,w\n', "line 3 opens a quote"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w\n5,v\n', "line 3 opens a quote"),
        ('a,b\n1,"x"\n2,"y', "line 3 opens a quote"),
    ],
)
def test_a_broken_file_is_refused_by_its_place(content, said, read):
    with pytest.raises(InputError, match=said):
        read(content)


def test_a_quote_inside_a_cell_is_text(read):
    assert read('size,n\n5" disk,1\n3 m,2\nbig,3\n').frame["size"].tolist() == ['5" disk', "3 m", "big"]


def test_a_row_is_placed_by_its_line_in_the_file(read):
    table = read('Title\n\na,b,c\n1,"two\nlines",0\n\n,,\n2,x,0\n')
    assert [table.place(0), table.place(1)] == ["line 4", "line 8"]


WORDS = st.text("ab ,;|\t\"'\n#é", max_size=8).map(lambda inner: f"w{inner}z")
ROWS = st.tuples(st.integers(-(10**9), 10**9), WORDS, st.floats(allow_nan=False, allow_infinity=False))
REUSED_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@REUSED_FOLDER
@given(st.lists(ROWS, min_size=1, max_size=12), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_what_the_csv_module_writes_is_read_back(read, rows, separator, line_end):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows([("n", "word", "x"), *rows])
    assert list(read(text.getvalue(), decimal=".").frame.itertuples(index=False, name=None)) == rows


@settings(REUSED_FOLDER, max_examples=150)
@given(st.text('a1,;. "\n\r#-\0é', max_size=40), st.sampled_from(["t.csv", "t.arff", "t.jsonl", "t.xlsx"]))
def test_any_text_is_read_or_refused_by_name(read, text, name):
    try:
        assert len(read(text, name).frame) >= 1
    except InputError as error:
        assert re.match(name, str(error))


def test_a_line_that_names_the_separator_is_obeyed(read):
    assert list(read("sep=,\ntags,y\n" + "a|b|c|d,yes\nb|c|d|e,no\n" * 9).frame) == ["tags", "y"]


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_with_long_documents_are_split_at_the_separator(separator, read):
    table = pd.DataFrame({"review": ["a good film " * (1500 + n) + "yes" for n in range(12)], "y": range(12)})
    assert read(plain(table, sep=separator)).frame.to_dict() == table.to_dict()
