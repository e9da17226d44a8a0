"""A store in a bucket, on a real S3 server."""

import contextlib
import json
import os
import re
import shutil
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import fsspec
import numpy as np
import pytest

import bakeoff
from bakeoff.tasks.files.location import Url, location
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.store.fits import MISSES_BEFORE_LISTING, encode, fits_in
from bakeoff.tasks.store.permissions import FilePermissions
from bakeoff.tasks.store.runs import runs_in
from benchmarks.s3_server import BUCKET, READER, SECRET, WRITER, s3_server
from tests.flows.unruly import fits_begun, unruly
from tests.mixes.interfaces import shell
from tests.running import Command, eventually, write
from tests.shared import ROOT

GATE = "--baseline-run", "previous", "--fail-if-worse"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not shutil.which("weed") and not os.environ.get("CI"):
        pytest.skip("it needs SeaweedFS, which `make test` installs with micromamba")
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@pytest.fixture
def store(s3, prefect, tmp_path, monkeypatch):
    for name, value in s3.items():
        monkeypatch.setenv(name, value)
    yield f"s3://{BUCKET}/{tmp_path.name}/store"
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    assert not [*tmp_path.glob("s3:*"), *tmp_path.glob("bakeoff-results")]


@pytest.fixture
def line(s3):
    """A way to the server that is cut from the first request in which ``cut_at`` stands."""
    state, port = SimpleNamespace(cut_at=None, is_cut=False), int(s3["AWS_ENDPOINT_URL"].rpartition(":")[2])

    def carry(source, target):
        with contextlib.suppress(OSError), source:
            while data := source.recv(65536):
                state.is_cut |= state.cut_at is not None and state.cut_at in data
                if state.is_cut:
                    break
                target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def serve():
        with contextlib.suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=carry, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        state.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{listener.getsockname()[1]}",
            "AWS_MAX_ATTEMPTS": "1",
        }
        yield state


def config(folder, model="linear", other="tree"):
    learners = {"model": model, "other": other}
    values = {
        "name": "nightly",
        "datasets": ["sklearn:iris"],
        "learners": learners,
        "resampling": {"splits": 4},
    }
    return write(folder / "nightly.yaml", json.dumps(values))


def test_runs_baselines_history_and_fits_outlast_the_machine(store, tmp_path, prefect):
    def night(model):
        return "run", config(tmp_path, model), "--store", store, "--workers", 1, *GATE

    first = Command(*night("linear"), "--json").finish().json
    code, worse = shell(*night("dummy"))
    assert (code, worse["fits"]["reused"]) == (4, 4)
    assert worse["files"]["folder"] == f"{store}/runs/nightly/{worse['run']}"
    assert shell("report", worse["files"]["html"], "--alpha", 0.01)[0] == 4
    assert shell("accept", worse["files"]["folder"])[0] == 0
    assert shell(*night("dummy"))[0] == 0
    assert shell(*night("dummy"), "--baseline-run", first["files"]["folder"])[0] == 4
    runs = shell("history", "nightly", "--store", store)[1]["runs"]
    assert [run["gate_passed"] for run in runs][1:] == [False, True, False]
    assert b"nightly has 4 runs" in location(f"{store}/runs/nightly/history.html").read_bytes()
    assert 'Did you mean "nightly"' in shell("history", "nightl", "--store", store)[1]

    report = bakeoff.load(first["files"]["folder"])
    assert (len(report.scores), len(report.predictions.truth.unique())) == (8, 3)
    assert shell("refit", report.folder, "--output", f"{store}/model.joblib")[0] == 0
    assert "inside a finished run" in shell("report", report.folder, "--output", report.folder / "a.md")[1]
    assert shell("clean", "--store", store)[1]["fits"] == 12
    assert not (location(store) / "fits").sizes()
    stored = b"".join((location(store) / name).read_bytes() for name in location(store).sizes())
    sent = "".join(run.model_dump_json() for run in prefect.read_flow_runs())
    assert not re.search(f"{SECRET}|{WRITER}", sent + stored.decode(errors="ignore"))


def test_results_made_elsewhere_and_runs_of_the_first_release_work_in_a_bucket(store):
    truth = [0, 1] * 30
    options = {"store": store, "name": "p", "baseline_run": "previous", "fail_if_worse": True}
    assert bakeoff.compare_predictions(truth, {"a": truth}, **options).raise_for_status().exit_code == 0
    with pytest.raises(bakeoff.RunError, match=r"p: .*a .*worse"):
        bakeoff.compare_predictions(truth, {"a": truth[::-1]}, **options).raise_for_status()
    old = next((ROOT / "tests/tasks/store").rglob("run.json")).parent
    fsspec.filesystem("s3").put(f"{old}/", f"{store}/runs/old/1/", recursive=True)
    assert bakeoff.load(f"{store}/runs/old/1", alpha=0.1).comparisons.equals(
        bakeoff.load(old, alpha=0.1).comparisons
    )


@pytest.mark.parametrize("fault", ["no server", "read only"])
def test_a_bucket_that_cannot_be_reached_or_written_exits_2_before_any_fit(store, tmp_path, line, fault):
    line.is_cut = True
    env, gate = (line.env, GATE) if fault == "no server" else ({"AWS_ACCESS_KEY_ID": READER}, ())
    command = Command("run", config(tmp_path, unruly(tmp_path, "naps")), "--store", store, *gate, env=env)
    assert ("cannot be read" if gate else "cannot be written: access is denied") in command.finish(2).err
    assert not fits_begun(tmp_path, "naps")


def test_a_secret_in_the_url_is_refused(tmp_path):
    for command in (["run"], ["deploy", "--pool", "any"]):
        code, message = shell(*command, config(tmp_path), "--store", "s3://key:hunter2@bucket/store")
        assert (code, "may hold a secret" in message, "hunter2" in message) == (2, True, False)


def test_two_runs_at_once_and_a_kill_lose_nothing(store, tmp_path):
    arguments = (
        "run",
        config(tmp_path, unruly(tmp_path, "waits", on=[2])),
        "--store",
        store,
        "--workers",
        1,
        "--json",
    )
    with Command(*arguments):
        eventually(lambda: len(fits_begun(tmp_path, "waits")) == 3 and len(Url(f"{store}/fits").sizes()) >= 4)
    with Command(*arguments) as one, Command(*arguments) as other:
        reports = [command.finish().json for command in (one, other)]
    assert all(report["fits"]["reused"] >= 4 for report in reports)
    assert [run.name for run in runs_in(Url(f"{store}/runs/nightly"))] == sorted(r["run"] for r in reports)


def test_a_lost_connection_shows_no_half_run_and_keeps_the_whole_one(store, tmp_path, line):
    line.cut_at, benchmark = b"/report.html", Url(f"{store}/runs/nightly")
    command = Command("run", config(tmp_path), "--store", store, env=line.env | {"TMPDIR": str(tmp_path)})
    kept = re.search(r"The run is kept in (\S+)\. Copy", " ".join(command.finish(2).err.split()))[1]
    assert not runs_in(benchmark)
    assert len(bakeoff.load(Path(kept)).scores) == 8


def test_fits_that_ended_while_the_bucket_was_away_are_sent_later(store, tmp_path, line):
    line.cut_at, path = b".fit HTTP", config(tmp_path, unruly(tmp_path, "waits", on=[2]))
    with Command("run", path, "--store", store, "--workers", 1, env=line.env) as command:
        eventually(lambda: len(fits_begun(tmp_path, "waits")) == 3)
        assert line.is_cut
        line.cut_at, line.is_cut = None, False
        (tmp_path / "waits.go").touch()
        command.finish()
    assert len(Url(f"{store}/fits").sizes()) == 8


def test_a_long_run_stops_asking_for_fits_that_the_bucket_lacks_and_still_finds_the_others(
    store, monkeypatch
):
    kept, result = "ab" * 32, FitResult("ok", Prediction(np.array([1.0, 2.0])))
    earlier, fits = (fits_in(location(store), FilePermissions()) for _ in range(2))
    earlier.put(kept, lambda: encode(kept, result))
    earlier.close()
    asked, read = [], Url.read_bytes
    monkeypatch.setattr(Url, "read_bytes", lambda url: asked.append(url) or read(url))
    for number in range(MISSES_BEFORE_LISTING):
        assert fits.get(f"{number:064x}") is None

    def misses_without_asking():
        asked.clear()
        return fits.get("cd" * 32) is None and not asked

    eventually(misses_without_asking)
    assert list(fits.get(kept).prediction.values) == [1, 2]
