import pandas as pd
import pytest

from bakeoff.tasks.fit.causes import cause_of, without_cells
from bakeoff.tasks.fit.values import Data

TABLE = pd.DataFrame({"full name": ["O'Hara, Ms. Ann", "Smith"], "pay": [51234.5, 2.0]})
DATA = Data(TABLE, ("text", "number"), TABLE, None)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (f"could not convert: {TABLE.iat[0, 0]!r}", "could not convert: '...'"),
        ("bad name 'O'Hara, Ms. Ann' found", "bad name '...' found"),
        ("can't read 'Smith', and won't", "can't read '...', and won't"),
        ("unknown categories ['Smith', 'A b'] in column 0", "unknown categories [...] in column 0"),
        (f"bad row {TABLE.pay.to_numpy().repeat(2)}.", "bad row [...]."),
        ("cut off at 'O, Ms. A", "cut off at '...'"),
    ],
)
def test_cells_are_taken_out_of_a_cause(said, shown):
    assert cause_of(ValueError(said), {}, lambda text: without_cells(text, DATA)) == f"ValueError: {shown}"


@pytest.mark.parametrize(
    "said", ["no column 'full name'", "'NoneType' object has no attribute 'fit'", "must be in [0, 1]"]
)
def test_names_and_ranges_stay(said):
    assert without_cells(said, DATA) == said
