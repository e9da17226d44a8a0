import contextlib
import json
import os
import resource
import signal
import sqlite3
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import psutil
import pytest

from bakeoff import InputError
from bakeoff.flows.executors.worker import MAIN, Resources, Worker
from bakeoff.flows.process.forks import fork_server
from tests.flows.unruly import fits_begun, unruly
from tests.running import Command, eventually, run_learners, scores_of, write


@pytest.fixture(scope="module")
def mayhem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mayhem")
    acts = ("exits", "segfaults", "is_killed", "hangs_in_c")
    learners = {act: unruly(folder, act, on=[1]) for act in acts} | {
        "raises": unruly(folder, "raises", on=[0, 1, 2], token="hunter2"),
        "chatters": unruly(folder, "chatters"),
        "calm": "naive_bayes",
    }
    return run_learners(folder, learners, splits=6, timeout=3)


@pytest.mark.parametrize(
    ("learner", "status", "cause"),
    [
        ("exits", "error", "SystemExit: 7 (unruly.py, line"),
        ("segfaults", "crash", "SIGSEGV"),
        ("is_killed", "crash", "lack of memory"),
        ("hangs_in_c", "timeout", "timeout of 3 s"),
    ],
)
def test_a_fit_fails_alone_with_its_status_and_cause(mayhem, learner, status, cause):
    scores = pd.read_parquet(mayhem["files"]["scores"]).set_index(["learner", "split"])
    assert list(scores.loc[learner].status) == ["ok", status, "ok", "ok", "ok", "ok"]
    assert cause in scores.loc[learner].error[1]
    assert scores.loc[learner].score.drop(1).equals(scores.loc["calm"].score.drop(1))


def test_three_failures_are_named_once_and_the_rest_is_not_passed_off_as_the_mean(mayhem):
    (result,) = mayhem["datasets"]
    (estimate,) = [estimate for estimate in result["estimates"] if estimate["learner"] == "raises"]
    assert (estimate["mean"], estimate["failed"], estimate["splits"]) == (None, 3, 3)
    assert [failure["count"] for failure in estimate["failures"]] == [3]
    assert {c["verdict"] for c in result["comparisons"] if "raises" in (c["a"], c["b"])} == {"incomplete"}


def test_warnings_are_shown_once_and_output_goes_to_the_log(mayhem):
    assert (
        sum("chatters warned in 6 fits: UserWarning (unruly.py, line" in w for w in mayhem["warnings"]) == 1
    )
    log = Path(mayhem["files"]["folder"], "output.log").read_text()
    assert "chatter from Python\nchatter from C" in log
    assert "Traceback" in log


def test_a_secret_parameter_is_in_no_stored_file(mayhem):
    folder = Path(mayhem["files"]["folder"])
    assert "no luck with ***" in (folder / "full_texts.json").read_text()
    assert not [file for file in folder.rglob("*.*") if b"hunter2" in file.read_bytes()]
    assert not pd.read_parquet(mayhem["files"]["scores"]).error.str.contains("hunter2").any()


def test_a_hopeless_learner_is_given_up_alike_with_any_number_of_workers(tmp_path):
    learners = {"hopeless": unruly(tmp_path, "raises"), "calm": "naive_bayes"}
    alone = run_learners(tmp_path, learners, splits=20)
    assert len(fits_begun(tmp_path, "raises")) == 5
    together = run_learners(tmp_path, learners, splits=20, execution={"workers": 2})
    assert list(scores_of(alone).status) == ["error"] * 5 + ["skipped"] * 15 + ["ok"] * 20
    assert scores_of(alone).equals(scores_of(together))
    assert len(fits_begun(tmp_path, "raises")) >= 10, "failures are tried again"
    assert (together["fits"]["reused"], together["fits"]["failed"]) == (20, 20)


def test_the_timeout_covers_import_and_construction_in_the_check_and_in_each_fit(tmp_path):
    write(tmp_path / "slow.py", "import time\ntime.sleep(600)")
    with pytest.raises(
        InputError, match=r"import or construction was still running after the timeout of 1 s"
    ):
        run_learners(tmp_path, {"slow": "slow.py:make", "calm": "dummy"}, timeout=1)

    late = """
        import pathlib, time
        from sklearn.dummy import DummyClassifier as make

        with pathlib.Path(__file__).with_suffix(".imports").open("a") as imports:
            imports.write(".")
            if imports.tell() == 2:
                imports.flush()
                time.sleep(600)
    """
    write(tmp_path / "late.py", late)
    report = run_learners(tmp_path, {"late": "late.py:make", "calm": "dummy"}, timeout=3)
    assert list(scores_of(report).status) == ["timeout"] + ["ok"] * 5


def test_a_closed_worker_holds_no_file_descriptor_even_after_a_restart():
    fork_server(MAIN, Resources().added_to(os.environ))
    before = psutil.Process().num_fds()
    worker = Worker(dict(os.environ), Resources())
    first = worker.start()
    first.supervised.stop()
    second = worker.start()
    worker.close()
    assert first is not second
    assert psutil.Process().num_fds() <= before


def config_that_waits(folder, on):
    learners = {"slow": unruly(folder, "waits", on=on), "tree": "tree"}
    values = {"datasets": ["sklearn:iris"], "learners": learners, "resampling": {"splits": 6}}
    return write(folder / "waits.yaml", json.dumps(values))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_a_stopped_run_leaves_no_process_and_goes_on_where_it_was(prefect, tmp_path, stop):
    config = config_that_waits(tmp_path, on=[3])
    name = f"stopped-by-{stop.name}"
    with Command("run", config, "--workers", 1, "--name", name) as command:
        eventually(lambda: len(fits_begun(tmp_path, "waits")) == 4)
        in_flow = eventually(lambda: [r for r in prefect.read_flow_runs() if name in r.name])[0]
        kept = len(list(tmp_path.glob("bakeoff-results/fits/*/*.fit")))
        command.process.send_signal(stop)
        command.finish(-stop if stop == signal.SIGKILL else 130)
        eventually(lambda: not command.family(), seconds=30)
    if stop != signal.SIGKILL:
        assert "Finished fits are kept" in command.err
        assert prefect.read_flow_run(in_flow.id).state.is_crashed()
    assert kept >= 6
    assert not list(tmp_path.glob("bakeoff-results/runs/*/*"))

    resumed = Command("run", config, "--json").finish().json
    assert (resumed["fits"]["reused"], resumed["fits"]["computed"]) == (kept, 12 - kept)
    whole = run_learners(tmp_path, {"slow": "naive_bayes", "tree": "tree"}, splits=6)
    assert scores_of(resumed).score.equals(scores_of(whole).score)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_signal_while_prefect_creates_a_task_run_stops_the_run_like_any_other(prefect, tmp_path, stop):
    program = f"""
        import signal, sys, threading
        from bakeoff.cli import main
        from prefect import task_engine

        create = task_engine._create_task_run_locally

        def create_under_fire(**arguments):
            if threading.current_thread() is threading.main_thread():
                signal.raise_signal(signal.{stop})
            return create(**arguments)

        task_engine._create_task_run_locally = create_under_fire
        sys.exit(main(["compare", "sklearn:iris", "--learners", "dummy,tree", "--splits", "2"]))
    """
    command = Command(write(tmp_path / "stopped.py", program), program=sys.executable).finish(130)
    assert command.err.splitlines()[-1].startswith("Stopped. Finished fits are kept")


def test_two_runs_share_a_store_while_it_is_cleaned(prefect, tmp_path):
    config = config_that_waits(tmp_path, on=list(range(3, 20)))
    with Command("run", config, "--json", "--workers", 1) as one:
        eventually(lambda: len(fits_begun(tmp_path, "waits")) == 4)
        with Command("run", config, "--json", "--workers", 1) as other:
            eventually(lambda: len(fits_begun(tmp_path, "waits")) == 5)
            assert Command("clean", "--json").finish().json["fits"] >= 6
            (tmp_path / "waits.go").touch()
            first, second = one.finish().json, other.finish().json
    assert first["run"] != second["run"]
    assert scores_of(first).equals(scores_of(second))
    assert set(scores_of(first).status) == {"ok"}


def test_a_disk_that_fills_up_gives_a_clear_error_and_no_damaged_run(prefect, tmp_path):
    def small_disk():
        # The fits fit within this size, and the report's page does not.
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = "compare", "sklearn:iris", "--learners", "dummy,tree", "--splits", 2, "--json"
    environment = {"PYTHONDONTWRITEBYTECODE": "1"}
    failed = Command(*arguments, env=environment, preexec_fn=small_disk).finish(2)
    assert "Cannot write to" in failed.err
    assert "Free some space" in failed.err
    assert not [*tmp_path.glob("bakeoff-results/runs/*/*"), *tmp_path.glob("bakeoff-results/.drafts/*")]
    assert Command(*arguments).finish().json["fits"]["reused"] == 4


def test_a_server_that_dies_in_mid_run_costs_a_warning_and_not_the_report(tmp_path):
    config = config_that_waits(tmp_path, on=[1])
    database = Path(os.environ["PREFECT_HOME"], "bakeoff", f"prefect-{version('prefect')}", "prefect.db")

    def has_begun():
        with contextlib.suppress(sqlite3.OperationalError):
            runs = sqlite3.connect(f"file:{database}?mode=ro", uri=True).execute("SELECT name FROM task_run")
            return any("slow · iris · split 1" in name for (name,) in runs)

    short_waits = {"PREFECT_CLIENT_MAX_RETRIES": "1"}
    with Command("run", config, "--json", "--workers", 1, cwd=tmp_path, env=short_waits) as command:
        eventually(has_begun)
        for process in command.family():
            if process.cmdline()[1] == "-P" and "bakeoff.flows.server.main" in process.cmdline():
                process.kill()
        (tmp_path / "waits.go").touch()
        report = command.finish().json
    assert set(scores_of(report).status) == {"ok"}
    assert "The Prefect server failed on the way" in command.err
