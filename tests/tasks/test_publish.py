"""What a stored run survives, and who may read it."""

import json
import os
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bakeoff
from bakeoff.tasks.report.formats import RUN_FILES

TABLE = pd.DataFrame({"y": [0, 1] * 20, "a": [0, 1, 1, 1] * 10, "b": [1, 1, 1, 0] * 10})


def stored(folder):
    return bakeoff.compare_predictions(TABLE.y, {"a": TABLE.a, "b": TABLE.b}, store=folder / "store")


def test_a_run_opens_with_columns_and_fields_that_this_release_lacks_or_does_not_know(tmp_path):
    report = stored(tmp_path)
    for path in report.folder.glob("*.parquet"):
        table = pq.read_table(path)
        older = table.drop_columns([name for name in ("chosen", "sweep") if name in table.column_names])
        rows = pq.ParquetFile(path).metadata.row_group(0).num_rows
        pq.write_table(
            older.append_column("later", pa.nulls(len(table), pa.int8())), path, row_group_size=rows
        )
    for name in ("run.json", "report.json"):
        values = json.loads((report.folder / name).read_text()) | {"later": 1}
        values.pop("reading")
        values.get("analysis", {})["later"] = 1
        (report.folder / name).write_text(json.dumps(values))
    for again in (bakeoff.load(report.folder), bakeoff.load(report.folder, alpha=0.05)):
        assert again.comparisons.equals(report.comparisons)


def test_a_page_that_fails_to_render_costs_only_the_page(tmp_path, monkeypatch):
    monkeypatch.setitem(RUN_FILES, "html", lambda report: 1 / 0)
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        report = stored(tmp_path)
    assert "could not be rendered as html" in report.warnings[-1]
    assert "html" not in report.to_dict()["files"]
    assert bakeoff.load(report.folder, alpha=0.05).comparisons.equals(report.comparisons)


def test_a_benchmark_is_stored_although_the_page_cannot_be_imported(prefect, monkeypatch):
    monkeypatch.setitem(sys.modules, "bakeoff.tasks.report.render.page", None)
    with pytest.warns(UserWarning, match="ModuleNotFoundError"):
        report = bakeoff.compare(["linear", "dummy"], TABLE, "y", rounds=1)
    assert "could not be rendered as html" in " ".join(report.warnings)
    assert bakeoff.load(report.folder).comparisons.equals(report.comparisons)


def test_the_cells_of_data_from_memory_are_for_the_owner_alone(tmp_path):
    before = os.umask(0o022)
    try:
        modes = {path.name: path.stat().st_mode & 0o777 for path in stored(tmp_path).folder.glob("*.*")}
    finally:
        os.umask(before)
    assert (modes["rows.parquet"], modes["predictions.parquet"], modes["report.json"]) == (
        0o600,
        0o600,
        0o644,
    )
