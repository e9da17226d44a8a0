import numpy as np
import pandas as pd
import pytest

from tests.tasks.load.tables import in_classes, independent, loaded

ROWS = 300
EXPORTED = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(2 * ROWS), unit="min")


@pytest.mark.parametrize(
    "bookkeeping",
    [
        {"batch": np.repeat(["a", "b"], ROWS)},
        {"exported": EXPORTED},
        {"seconds": np.random.default_rng(1).random(2 * ROWS)},
        {"batch": np.repeat([1, 2], ROWS), "exported": EXPORTED},
    ],
)
@pytest.mark.parametrize("columns", [2, 8])
def test_copies_but_for_bookkeeping_are_tied_together(bookkeeping, columns):
    table = pd.concat([in_classes(independent(ROWS, columns=columns))] * 2).assign(**bookkeeping)
    data = loaded(table)
    assert data.rows.repeats.tolist() == list(range(ROWS)) * 2
    assert all(name in data.notes[-1] for name in bookkeeping)
    assert loaded(table, independent_rows=True).rows.repeats is None


def test_a_few_copies_among_categories_are_found():
    table = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (1000, 20))).assign(y=[0, 1] * 500)
    data = loaded(pd.concat([table.assign(batch=1), table[:100].assign(batch=2)]))
    assert data.rows.repeats.tolist() == [*range(1000), *range(100)]


def test_rows_that_agree_in_coarse_columns_by_chance_are_no_copies():
    table = independent(1000)
    assert loaded(in_classes(table.round().assign(x0=table["x0"]))).rows.repeats is None


def test_rows_that_differ_in_the_time_column_are_no_copies():
    table = pd.concat([independent(ROWS)] * 2).assign(exported=EXPORTED)
    assert loaded(table, time="exported").rows.repeats is None
