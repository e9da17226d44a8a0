"""What differs between pandas 2 and 3. ``make test`` and ``make test-oldest`` must both pass these."""

import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.prepare import dataset_from_memory

WORDS = ["a", "b", None, "é"] * 10
DAYS = pd.to_datetime([f"2024-01-{1 + row % 28:02}" for row in range(40)])
X = np.arange(40) % 7 / 2


@pytest.mark.parametrize(
    ("features", "with_pandas_3"),
    [
        (pd.DataFrame({"w": WORDS, "x": X}), "fef94c4a6f4c1f7a"),
        (pd.DataFrame({"w": pd.Categorical(WORDS), "x": X}), "30e067900c7eb7ca"),
        (pd.DataFrame({"d": DAYS, "x": X}), "e4b09153ec289203"),
        (pd.DataFrame({"t": DAYS - DAYS[0], "x": X}), "88fec73910cbc9f5"),
        (pd.DataFrame({"x": X}, index=[f"r{row}" for row in range(40)]), "91da7136049da8eb"),
        ([f"doc {row} x" for row in range(40)], "476b2300c120ccf2"),
    ],
)
def test_a_fingerprint_does_not_depend_on_the_release_of_pandas(features, with_pandas_3):
    dataset = dataset_from_memory("t", features, [0, 1] * 20, DatasetSpec(path=""))
    assert dataset.fingerprint.startswith(with_pandas_3)


def test_respelling_a_level_changes_no_other_row_below_a_gap(read):
    table = read("x,n\n" + "male,1\n,2\nfemale,3\nmale,4\n" * 3 + "MALE,5\nfemale,6\nfemale,7\n")
    expected = ["male", "", "female", "male"] * 3 + ["male", "female", "female"]
    assert table.frame["x"].fillna("").tolist() == expected
