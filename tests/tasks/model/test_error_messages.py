import numpy as np
import pytest

import bakeoff
from bakeoff.cli.parser import parse
from bakeoff.tasks.model.messages import InputError, option, python_options, suggest


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("--tagret", "--target"), ("-target", "--target"), ("acu", "auc"), ("--slice", None), ("--top", None)],
)
def test_only_a_near_spelling_is_suggested(typed, meant):
    offer = suggest(typed, ["--baseline", "--target", "--store", "--time", "auc"])
    assert offer.startswith(f'Did you mean "{meant}"' if meant else "Choose from")


def test_an_unknown_flag_gets_no_far_suggestion(capsys):
    with pytest.raises(SystemExit):
        parse(["compare", "t.csv", "--slice", "x"])
    assert "Did you mean" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "value", "flag", "in_python"),
    [
        ("splits", 2, "--splits 2", "splits=2"),
        ("group", "mouse", "--group mouse", 'group="mouse"'),
        ("group", "2", "--group 2", 'group="2"'),
        ("header", False, "--no-header", "header=False"),
        ("independent_rows", True, "--independent-rows", "independent_rows=True"),
        ("drop", ["a b", "$c"], "--drop 'a b,$c'", 'drop=["a b", "$c"]'),
        ("drop", "-x", "--drop=-x", 'drop="-x"'),
        ("test_size", None, "--test-size", "`test_size`"),
        ("date_format", "%d/%m/%Y", "--date-format %d/%m/%Y", 'date_format="%d/%m/%Y"'),
    ],
)
def test_each_interface_spells_an_option_its_own_way(name, value, flag, in_python):
    with python_options():
        assert option(name, value) == in_python
    assert option(name, value) == flag


def test_the_notes_and_errors_of_a_python_call_name_python_options(tmp_path):
    truth, said = np.arange(40) % 2, {"a": np.arange(40) % 3 == 0}
    report = bakeoff.compare_predictions(truth, said, metric="f1", store=tmp_path)
    assert "`positive` changes that." in " ".join(report.to_dict()["datasets"][0]["notes"])
    with pytest.raises(InputError, match=r'no column "a --b"\.') as raised:
        bakeoff.compare(["linear", "tree"], "sklearn:iris", "a --b", store=tmp_path)
    assert str(raised.value).endswith("Set it with `target`.")
