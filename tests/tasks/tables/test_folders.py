import fsspec
import pandas as pd
import pytest

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table


def write(folder, files):
    for name, columns in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(columns, str):
            (folder / name).write_text(columns)
        else:
            pd.DataFrame(columns).to_parquet(folder / name)
    return folder


def test_a_partitioned_folder_gives_the_table_that_was_written(tmp_path, orders, read):
    orders = orders.assign(year=[2023, 2024] * 30)
    orders.to_parquet(tmp_path / "orders", partition_cols=["year", "city"], index=False)
    found = read_table(tmp_path / "orders").frame[list(orders)].sort_values("price", ignore_index=True)
    pd.testing.assert_frame_equal(found, read(orders).frame.sort_values("price", ignore_index=True))


def test_files_are_read_in_order_and_other_files_are_named(tmp_path):
    files = {"part.10.parquet": {"x": [2.5]}, "part.2.parquet": {"x": [1]}, "part.11_0": {"x": [3]}}
    others = {"_SUCCESS": "", ".part.crc": "", "_temporary/a.parquet": {"x": [9]}, "LICENSE": "MIT"}
    table = read_table(write(tmp_path, files | others))
    assert table.frame["x"].tolist() == [1, 2.5, 3]
    assert table.notes[-1] == 'Skipped files that are not Parquet: "LICENSE".'


def test_partition_values_may_be_codes_or_missing(tmp_path):
    files = {f"shop={shop}/a.parquet": {"x": [1]} for shop in ("007", "8", "__HIVE_DEFAULT_PARTITION__")}
    assert read_table(write(tmp_path, files)).frame["shop"].fillna("none").tolist() == ["007", "8", "none"]


def test_a_folder_is_read_by_url(orders):
    system = fsspec.filesystem("memory")
    system.pipe("/orders/year=2024/a.parquet", orders.to_parquet())
    try:
        assert read_table("memory://orders/").frame["year"].tolist() == [2024] * len(orders)
    finally:
        system.rm("/orders", recursive=True)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"b.parquet": {"x": [1], "y": [2]}}, 'only one of a.parquet and b.parquet has "y"'),
        ({"b.parquet": {"x": ["one"]}}, "differ in a column's type"),
        ({"b.parquet": "PAR1"}, "b.parquet cannot be read as Parquet"),
        ({"_delta_log/0.json": "{}"}, "may hold deleted rows"),
    ],
)
def test_a_folder_that_is_not_one_table_is_refused(tmp_path, other, message):
    with pytest.raises(InputError, match=message):
        read_table(write(tmp_path, {"a.parquet": {"x": [1]}} | other))
