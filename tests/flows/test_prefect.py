"""What a Prefect user sees of a run, on a real server."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
import threading
import uuid
from itertools import pairwise
from types import SimpleNamespace

import httpx
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.datasets import load_iris

import bakeoff
from bakeoff.flows.server import limits
from bakeoff.flows.server.limits import Pace
from bakeoff.flows.server.process import Server
from bakeoff.flows.server.watch import FIT_TAG, SECONDS_BETWEEN_CHECKS
from tests.flows.unruly import fits_begun, unruly
from tests.running import Command, eventually, flow_run, run_learners, task_runs, write


def config(folder, learners, splits, **more):
    values = {"datasets": ["sklearn:iris"], "learners": learners, "resampling": {"splits": splits}}
    return write(folder / "c.yaml", json.dumps(values | more))


def logs_of(client, run, count):
    from prefect.client.schemas.filters import LogFilter

    def found():
        logs = client.read_logs(LogFilter(flow_run_id={"any_": [run.id]}))
        return len(own := [log for log in logs if log.name.endswith(".bakeoff")]) >= count and logs and own

    return eventually(found, seconds=30)


def test_edges_run_from_load_to_report_with_true_durations_and_a_log_line_for_each_step(prefect, tmp_path):
    learners = {"slow": unruly(tmp_path, "naps"), "flaky": unruly(tmp_path, "raises", on=[1])}
    report = bakeoff.compare(learners, "sklearn:iris", splits=2, workers=1).to_dict()
    run = flow_run(prefect, report)
    tasks = task_runs(prefect, run, count=9)

    names = {task.id: name for name, task in tasks.items()}
    sources = {
        name: {names[source.id] for inputs in task.task_inputs.values() for source in inputs}
        for name, task in tasks.items()
    }
    fits = {name for name in tasks if name.startswith("fit ")}
    assert sources == {
        "load": set(),
        "split": {"load"},
        **{name: {"split"} for name in fits},
        "write_scores": {"split", *fits},
        "statistics": {"write_scores"},
        "report": {"statistics"},
    }
    assert all(tasks[source].end_time <= tasks[name].start_time for name in tasks for source in sources[name])
    assert all(tasks[name].total_run_time.total_seconds() >= 0.5 for name in fits if "slow" in name)
    in_order = sorted((tasks[name] for name in fits), key=lambda task: task.start_time)
    assert all(one.end_time <= other.start_time for one, other in pairwise(in_order))

    logs = {names[log.task_run_id]: log.message for log in logs_of(prefect, run, 6)}
    assert logs.keys() == {*tasks.keys() - fits, "fit flaky · iris · split 1"}
    assert logs["load"] == "iris has 150 rows and 4 features."
    assert logs["fit flaky · iris · split 1"].startswith("flaky failed on iris, split 1: error: ValueError")


def test_the_parameters_are_the_masked_config_and_no_cell_or_secret_reaches_the_server(prefect, tmp_path):
    X, y = load_iris(return_X_y=True, as_frame=True)
    X["owner"] = pd.Series(["Zebulon", "Quirina"] * 75)
    learners = {
        "remote": unruly(tmp_path, "raises", token="hunter2"),
        "tree": {"use": "tree", "params": {"max_depth": 2}},
    }
    run = flow_run(prefect, bakeoff.compare(learners, X, y, splits=2, workers=1).to_dict())
    assert run.parameters["inputs"] == "<Inputs>"
    assert run.parameters["config"]["learners"]["tree"] == {"use": "tree", "params": {"max_depth": 2}}
    sent = [run, *task_runs(prefect, run, count=9).values(), *logs_of(prefect, run, 7)]
    sent += [artifact for artifact in prefect.read_artifacts() if artifact.flow_run_id == run.id]
    assert not [part for part in sent if any(s in part.model_dump_json() for s in ("hunter2", "Zebulon"))]


def test_a_limit_on_the_tag_limits_the_fits_of_two_runs_together(own_server, tmp_path):
    own_server.client.create_concurrency_limit(FIT_TAG, 1)
    path = config(tmp_path, {name: unruly(tmp_path, "naps") for name in "ab"}, splits=2)
    arguments, where = ("run", path, "--workers", 2, "--fresh"), {"cwd": tmp_path, "env": own_server.env}
    with Command(*arguments, **where) as one, Command(*arguments, **where) as other:
        one.finish()
        other.finish()
    naps = sorted(json.loads(line) for line in (tmp_path / "naps.times").read_text().splitlines())
    assert len(naps) == 8
    assert all(end <= next_start for (_, end), (next_start, _) in pairwise(naps))


def test_a_limit_of_0_is_refused(own_server, tmp_path):
    own_server.client.create_concurrency_limit(FIT_TAG, 0)
    try:
        with Command(
            "run", config(tmp_path, ["tree", "dummy"], 2), cwd=tmp_path, env=own_server.env
        ) as command:
            eventually(lambda: command.process.poll() is not None)
            assert f"`prefect concurrency-limit create {FIT_TAG} 8`" in command.finish(2).err
    finally:
        own_server.client.delete_concurrency_limit_by_tag(FIT_TAG)


def test_slots_that_a_restart_left_taken_are_freed_and_a_wait_for_others_is_announced(tmp_path):
    from prefect.client.orchestration import SyncPrefectClient
    from prefect.client.schemas.objects import ConcurrencyLeaseHolder

    @contextlib.contextmanager
    def serving():
        server = Server("lasting", "test:test", tmp_path / "server")
        try:
            server.wait_until_ready()
            env = {"PREFECT_API_URL": f"{server.address}/api", "PREFECT_API_AUTH_STRING": server.auth}
            with SyncPrefectClient(env["PREFECT_API_URL"], auth_string=server.auth) as client:
                yield client, env
        finally:
            server.stop()

    def begin_a_fit():
        holder = ConcurrencyLeaseHolder(type="task_run", id=uuid.uuid4())
        lease = client.increment_concurrency_slots_with_lease([name], 1, "concurrency", 3600, holder)
        return lease.json()["lease_id"]

    name = f"tag:{FIT_TAG}"
    with serving() as (client, _):
        client.create_concurrency_limit(FIT_TAG, 2)
        begin_a_fit()
    with serving() as (client, env):
        lease = begin_a_fit()
        client.create_concurrency_limit(FIT_TAG, 1)
        with Command("run", config(tmp_path, ["tree", "dummy"], 2), cwd=tmp_path, env=env) as command:
            eventually(lambda: "Freed 1 slot" in command.err and "Waiting for a slot" in command.err)
            assert client.read_global_concurrency_limit_by_name(name).active_slots == 1
            client.release_concurrency_slots_with_lease(lease)
            assert command.finish().err.count("Waiting for a slot") == 1


@pytest.mark.parametrize("origin", ["shell", "deployment"])
def test_cancel_stops_a_run_keeps_its_fits_and_ends_it_as_cancelled(prefect, tmp_path, origin):
    from prefect.states import Cancelling

    name = f"cancelled-{origin}"
    path = config(tmp_path, {"slow": unruly(tmp_path, "waits", on=[2]), "tree": "tree"}, splits=6, name=name)
    start = ("run", path) if origin == "shell" else ("schedule", path, "--every", "1d")
    with Command(*start, "--workers", 1) as command:
        if origin == "deployment":
            eventually(lambda: "Next runs" in command.out)
            deployment = prefect.read_deployment_by_name(f"bakeoff/{name}")
            run = prefect.create_flow_run_from_deployment(deployment.id)
        eventually(lambda: len(fits_begun(tmp_path, "waits")) == 3)
        if origin == "shell":
            (run,) = [run for run in prefect.read_flow_runs() if run.name.startswith(name)]
        prefect.set_flow_run_state(run.id, Cancelling())
        # The fit would wait for ever, so only the cancellation can end it.
        eventually(lambda: prefect.read_flow_run(run.id).state.is_cancelled(), seconds=15)
        waiting = fits_begun(tmp_path, "waits")[-1]
        eventually(lambda: waiting not in [process.pid for process in command.family()], seconds=15)
        if origin == "deployment":
            command.process.send_signal(signal.SIGINT)
        command.finish(130)
    assert prefect.read_flow_run(run.id).state.is_cancelled()
    assert len(list(tmp_path.glob("bakeoff-results/fits/*/*.fit"))) >= 4
    assert not list(tmp_path.glob("bakeoff-results/runs/*/*"))


def test_cancel_is_seen_during_the_statistics(prefect, tmp_path, monkeypatch):
    from prefect.context import FlowRunContext
    from prefect.states import Cancelling

    ended = threading.Event()

    def endless(_):
        prefect.set_flow_run_state(FlowRunContext.get().flow_run.id, Cancelling())
        ended.wait(60)
        raise TimeoutError("the run waited for the statistics")

    monkeypatch.setattr("bakeoff.tasks.publish.statistics", endless)
    with pytest.raises(KeyboardInterrupt):
        run_learners(tmp_path, ["tree", "dummy"])
    ended.set()
    assert not list(tmp_path.glob("store/runs/*/*"))


def test_with_a_limit_the_requests_stay_within_those_of_prefect_cloud(monkeypatch):
    looks, free = [], SimpleNamespace(limit=8, active_slots=0)
    monkeypatch.setattr(limits, "get_current_settings", lambda: SimpleNamespace(connected_to_cloud=True))
    monkeypatch.setattr(limits, "read_limit", lambda: looks.append(1) or free)
    paced = limits.ServerLimits(SimpleNamespace(has_limit=True), print)
    fits = sum(paced.allow_another(0) for _ in range(1000))
    of_the_watch = 2 * 60 / SECONDS_BETWEEN_CHECKS
    assert 400 < len(looks) + 3 * fits + of_the_watch <= 625


def test_the_pace_for_prefect_cloud_allows_so_many_starts_in_any_minute():
    pace = Pace(300)
    starts = [tick / 100 for tick in range(18_000) if pace.allows(tick / 100)]
    assert len(starts) == 900
    assert all(later - earlier >= 60 for earlier, later in zip(starts, starts[300:], strict=False))


@pytest.mark.parametrize("refusals", [2, 100])
def test_a_run_asks_again_while_the_server_writes_for_another(own_server, refusals, tmp_path, monkeypatch):
    from prefect.settings import temporary_settings

    send, answers = httpx.HTTPTransport.handle_request, []

    def send_during_a_write(transport, request):
        if not request.url.path.endswith("/flow_runs/") or len(answers) == refusals:
            return send(transport, request)
        with contextlib.closing(sqlite3.connect(own_server.home / "prefect.db", timeout=60)) as database:
            database.execute("BEGIN IMMEDIATE")
            answers.append(send(transport, request))
        return answers[-1]

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", send_during_a_write)
    reach = {"api.url": own_server.env["PREFECT_API_URL"], "api.auth_string": "test:test"}
    gives_up = pytest.raises(bakeoff.InputError, match="The Prefect server failed on the way")
    with (
        temporary_settings(reach | {"client.max_retries": 0}),
        gives_up if refusals == 100 else contextlib.nullcontext(),
    ):
        report = bakeoff.compare(["dummy", "tree"], "sklearn:iris", splits=2, store=tmp_path).to_dict()
        assert flow_run(own_server.client, report).state.is_completed()
    assert {answer.status_code for answer in answers} == {503}


def test_the_ui_shows_a_runs_graph_and_its_steps(own_server, tmp_path):
    chromium = shutil.which("chromium")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    arguments = "compare", "sklearn:iris", "--learners", "linear,tree", "--splits", 2, "--json"
    report = Command(*arguments, cwd=tmp_path, env=own_server.env).finish().json
    run = flow_run(own_server.client, report)
    task_runs(own_server.client, run, count=9)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0)
        page = browser.new_page(viewport={"width": 1400, "height": 1200})
        page.route(lambda url: not url.startswith(own_server.address), lambda route: route.abort())
        page.add_init_script("localStorage.setItem('prefect-password', btoa('test:test'))")
        with page.expect_response(lambda response: "/graph-v2" in response.url, timeout=120_000) as graph:
            page.goto(f"{own_server.address}/runs/flow-run/{run.id}")
        nodes = {node["label"]: node for _, node in graph.value.json()["nodes"]}
        page.get_by_text("9 Task runs").wait_for(timeout=60_000)
        page.get_by_text("iris has 150 rows and 4 features.").wait_for(timeout=60_000)
    assert len({child["id"] for child in nodes["split"]["children"]}) == 5
    assert {parent["id"] for parent in nodes["report"]["parents"]} == {nodes["statistics"]["id"]}
