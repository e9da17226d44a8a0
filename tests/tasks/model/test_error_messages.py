import pytest

from bakeoff.cli.parser import parse
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.python_options import python_errors, with_python_options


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
    ("message", "in_python"),
    [
        (
            "Use --splits 2 or more, or --scheme kfold with it.",
            'Use splits=2 or more, or scheme="kfold" with it.',
        ),
        ("Pass --group mouse. Or --no-header.", 'Pass group="mouse". Or header=False.'),
        ("Pass --drop 'a b,c'.", 'Pass drop=["a b", "c"].'),
        ("Leave --positive out.", "Leave `positive` out."),
        (
            "--test-size: too large. Use --time alone to judge.",
            "`test_size`: too large. Use `time` alone to judge.",
        ),
        ("with --decimal . or --decimal ,", 'with decimal="." or decimal=","'),
        ("--date-format %d/%m/%Y or not", 'date_format="%d/%m/%Y" or not'),
        ('No column "a --b" in x--y.csv. Run `bakeoff deploy --cron`.', None),
    ],
)
def test_flags_become_python_options(message, in_python):
    assert with_python_options(message) == (in_python or message)


def test_a_decorated_function_raises_errors_with_python_options():
    @python_errors()
    def compare():
        raise InputError("Pass --independent-rows.")

    for _ in range(2):
        with pytest.raises(InputError, match=r"^Pass independent_rows=True\.$"):
            compare()
