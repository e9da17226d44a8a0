import json
import shutil
import subprocess
from datetime import datetime
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import bakeoff
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.store.files import folder_name
from bakeoff.tasks.store.fits import FitStore, clear_fits
from bakeoff.tasks.store.permissions import FilePermissions
from bakeoff.tasks.store.runs import clear_drafts, create_store, drafting, run_id
from tests.running import run_learners, scores_of, write


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Both tasks, probabilities and margins, and rows that were dropped."""
    folder = tmp_path_factory.mktemp("finished")
    rows = [f"{i * 37 % 101 / 7},{i // 4},{'' if i % 10 == 0 else i * 13 % 29 / 3}" for i in range(120)]
    (folder / "t.csv").write_text("\n".join(["x,site,y", *rows]))
    datasets = {"wine": "sklearn:wine", "../own": {"path": "t.csv", "target": "y", "group": "site"}}
    return run_learners(
        folder, ["linear", "svm"], datasets=datasets, metric=["error", "auc", "mae"], splits=4
    )


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished["files"]["folder"], tmp_path / "moved")


def test_a_run_is_complete_by_itself_and_analyses_to_the_same_report(finished, copy):
    before = {file: file.read_bytes() for file in copy.rglob("*.*")}
    assert bakeoff.load(copy, alpha=0.05).to_dict() | {"files": {}} == finished | {"files": {}}
    stricter = bakeoff.load(copy, alpha=0.001).comparisons
    assert (stricter.low < bakeoff.load(copy).comparisons.low).all()
    assert {file: file.read_bytes() for file in copy.rglob("*.*")} == before


def test_stored_rows_are_numbered_as_in_the_table_and_the_config_runs_again(finished, tmp_path):
    folder = Path(finished["files"]["folder"])
    rows = pd.read_parquet(folder / "rows.parquet").query("dataset == '../own'")
    assert list(rows.row) == [i for i in range(120) if i % 10]
    config = yaml.safe_load((folder / "config.yaml").read_text())
    assert scores_of(run_learners(tmp_path, config.pop("learners"), **config)).equals(scores_of(finished))


def test_all_runs_of_a_store_read_as_one_table(finished, tmp_path):
    store = shutil.copytree(Path(finished["files"]["folder"]).parents[2], tmp_path / "store")
    outside = bakeoff.compare_scores(
        {"a": [0.1, 0.2, 0.3], "b": [0.2, 0.2, 0.5]}, metric="error", independent=True, store=store
    )
    expected = {finished["run"]: 2 * 4 * 3, outside.to_dict()["run"]: 6}
    query = "SELECT run, count(*) FROM read_parquet(?) GROUP BY run"
    assert dict(duckdb.execute(query, [f"{store}/runs/*/*/scores.parquet"]).fetchall()) == expected
    assert (
        pd.read_parquet(sorted(store.glob("runs/*/*/scores.parquet"))).run.value_counts().to_dict()
        == expected
    )


@pytest.mark.parametrize("name", ["run.json", "scores.parquet", "rows.parquet", "predictions.parquet"])
def test_a_newer_format_and_a_damaged_file_are_refused_by_name(copy, name):
    path = copy / name
    if name.endswith(".json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    else:
        pq.write_table(pq.read_table(path).replace_schema_metadata({"bakeoff": '{"format": 2}'}), path)
    with pytest.raises(InputError, match=f"{name} has format 2"):
        bakeoff.load(copy, alpha=0.1)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{name} is missing or damaged"):
        bakeoff.load(copy, alpha=0.1)


def test_cleaning_spares_the_users_files_and_a_run_that_is_being_written(tmp_path):
    FitStore(tmp_path, FilePermissions()).put("ab" * 32, lambda: b"12345")
    names = [
        "fits/ab/notes.txt",
        "fits/01/ride.fit",
        "fits/ab/.my.draft",
        ".drafts/post/a.md",
        ".drafts/b.md",
    ]
    theirs = [write(tmp_path / name, "mine") for name in names]
    (empty := tmp_path / "fits/02").mkdir()
    run = run_id(datetime(2027, 1, 1))
    with drafting(tmp_path / "runs/n" / run) as draft:
        (draft / "part").write_text("half")
        assert (clear_fits(tmp_path), clear_drafts(tmp_path)) == ((1, 5), 0)
    assert (tmp_path / "runs/n" / run / "part").exists()
    killed = write(tmp_path / ".drafts" / run / "part", "half")
    assert clear_drafts(tmp_path) == 4
    assert not killed.parent.exists()
    assert all(path.exists() for path in [*theirs, empty])


def test_cleaning_removes_the_fits_folder_only_if_it_held_just_fits(tmp_path):
    (tmp_path / "fits").mkdir()
    assert clear_fits(tmp_path) == (0, 0) and (tmp_path / "fits").exists()
    for key in ("ab" * 32, "cd" * 32):
        FitStore(tmp_path, FilePermissions()).put(key, lambda: b"1")
    assert clear_fits(tmp_path) == (2, 2) and not (tmp_path / "fits").exists()


def test_git_ignores_a_new_store_but_never_the_users_files(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    create_store(Path())
    subprocess.run(["git", "init", "-q"], check=True)
    write(project / "data/mine.csv", "x")
    create_store(Path("data"))
    with drafting(Path("new/store/runs/n/r")) as draft:
        (draft / "rows").write_text("cells")
    assert subprocess.check_output(["git", "status", "-s", "-uall"], text=True) == "?? data/mine.csv\n"


@given(st.text(min_size=1) | st.sampled_from(["..", ".", "../x", "/", "é" * 300, "-rf"]))
def test_any_name_gives_one_plain_folder_of_its_own(name):
    folder = folder_name(name)
    assert Path("runs", folder).parts == ("runs", folder)
    assert folder[0] not in ".-"
    assert len(folder.encode()) < 255
    assert folder != folder_name(name + "/")
