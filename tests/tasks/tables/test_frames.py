import pandas as pd
import pytest

from bakeoff.tasks.tables.table import table_from_frame
from tests.tasks.load.tables import loaded

pl = pytest.importorskip("polars")


@pytest.mark.parametrize("lazy", [False, True])
def test_a_polars_frame_is_read_like_that_of_pandas(orders, lazy):
    frame = pl.from_pandas(orders)
    frame = frame.lazy() if lazy else frame
    found = loaded(frame.drop("label"), frame.select("label"))
    expected = loaded(orders.drop(columns="label"), orders["label"])
    pd.testing.assert_frame_equal(found.features, expected.features)
    assert found.rows.target.values.tolist() == expected.rows.target.values.tolist()
    pd.testing.assert_frame_equal(table_from_frame(frame, "t").frame, table_from_frame(orders, "t").frame)


def test_a_folder_that_polars_partitions_is_read(tmp_path, orders):
    from bakeoff.tasks.tables.table import read_table

    pl.from_pandas(orders).write_parquet(tmp_path / "t", partition_by="city")
    found = read_table(tmp_path / "t").frame
    assert (
        dict(zip(found["price"], found["city"], strict=True)) == orders.set_index("price")["city"].to_dict()
    )
