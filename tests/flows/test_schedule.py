import contextlib
import json
import re
import shutil
import signal
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.client.schemas.filters import DeploymentFilter
from prefect.states import Scheduled

from bakeoff.cli.commands.automation import deploy, schedule
from bakeoff.flows.schedule import claim
from bakeoff.flows.schedule.deployment import DeploymentSpec, register
from bakeoff.flows.schedule.timetable import next_times, timetable
from bakeoff.tasks.config.options import period
from bakeoff.tasks.model.messages import InputError
from tests.flows.unruly import fits_begun, unruly
from tests.running import BIN, Command, eventually, listening_hosts, write
from tests.shared import ROOT


def config(folder, name, learners):
    values = {"name": name, "datasets": ["sklearn:iris"], "learners": learners, "resampling": {"splits": 2}}
    return write(folder / "nightly.yaml", json.dumps(values))


def test_a_schedule_with_its_own_server_fires_twice_with_a_failed_run_between(tmp_path):
    path = config(tmp_path, "nightly", ["linear", "tree"])
    with Command("schedule", path, "--every", "5s", "--workers", 1, cwd=tmp_path) as command:
        eventually(lambda: "Next runs:" in command.out)
        address = re.search(r"UI: (\S+)", command.out)[1]
        password = Path(re.search(r"password is in (.+)", command.out)[1])
        assert password.stat().st_mode & 0o777 == 0o600
        assert password.read_text() not in command.out + command.err
        assert httpx.post(f"{address}/api/flows/filter").status_code == 401
        login = tuple(password.read_text().split(":"))
        assert httpx.post(f"{address}/api/flows/filter", auth=login).json()[0]["name"] == "bakeoff"
        assert "<html" in httpx.get(address, follow_redirects=True).text
        assert listening_hosts(command.family()) == {"127.0.0.1"}

        eventually(lambda: "Completed:" in command.out)
        config(tmp_path, "nightly", ["linear", "tre"])
        eventually(lambda: "Failed:" in command.out)
        config(tmp_path, "nightly", ["linear", "knn"])
        eventually(lambda: "Completed:" in command.out.partition("Failed:")[2])
        command.process.send_signal(signal.SIGTERM)
        command.finish(130)
        eventually(lambda: not command.family(), seconds=20)

    history = Command("history", "nightly", "--json", cwd=tmp_path).finish().json
    runs = history["runs"]
    assert "learners" in history["failed"][0]["cause"]
    first, last = ([e["learner"] for e in run["datasets"][0]["estimates"]] for run in (runs[0], runs[-1]))
    assert (first, last) == (["linear", "tree"], ["linear", "knn"])
    assert {"kind": "learner", "subject": "knn"}.items() <= next(
        change for run in runs for change in run["changes"] if change["subject"] == "knn"
    ).items()


def test_runs_never_overlap_and_a_restart_after_kill_9_has_no_duplicate_and_no_burst(prefect, tmp_path):
    path = config(tmp_path, "restarted", {"slow": unruly(tmp_path, "waits"), "tree": "tree"})

    def runs():
        deployment = prefect.read_deployment_by_name("bakeoff/restarted")
        return prefect.read_flow_runs(deployment_filter=DeploymentFilter(id={"any_": [deployment.id]}))

    with Command("schedule", path, "--every", "4s", "--workers", 1) as killed:
        eventually(lambda: fits_begun(tmp_path, "waits"))
        assert "already on a schedule" in Command("schedule", path, "--every", "1h").finish(2).err
        elsewhere = Command("schedule", path, "--every", "1h", "--store", tmp_path / "other").finish(2)
        assert "already on a schedule on this Prefect server" in elsewhere.err
        assert any(run.state.is_running() for run in runs())
        assert not any(run.state.is_crashed() for run in runs())
        eventually(lambda: any(run.state.is_cancelled() for run in runs()))
        assert len(fits_begun(tmp_path, "waits")) == 1
        killed.process.kill()
        eventually(lambda: not killed.family(), seconds=20)
    (tmp_path / "waits.go").touch()
    missed = {run.id for run in runs() if run.state.is_scheduled()}
    assert missed
    first = prefect.read_deployment_by_name("bakeoff/restarted")
    prefect.update_deployment(first.id, DeploymentUpdate(tags=["team"]))
    tomorrow = Scheduled(scheduled_time=datetime.now(UTC) + timedelta(days=1))
    planned = prefect.create_flow_run_from_deployment(first.id, state=tomorrow)

    with Command("schedule", path, "--every", "4s", "--workers", 1) as restarted:
        eventually(lambda: "Completed:" in restarted.out)
        restarted.process.send_signal(signal.SIGINT)
        restarted.finish(130)
    assert not missed & {run.id for run in runs()}
    assert [run.id for run in runs() if not run.state.is_final()] == [planned.id]
    (deployment,) = [known for known in prefect.read_deployments() if known.name == "restarted"]
    assert (len(deployment.schedules), deployment.paused, deployment.tags) == (1, True, ["team"])


def test_a_deployed_benchmark_runs_on_a_process_worker_in_another_folder(prefect, tmp_path):
    from prefect.workers.process import ProcessWorker

    template = ProcessWorker.get_default_base_job_template()
    prefect.create_work_pool(WorkPoolCreate(name="machines", type="process", base_job_template=template))
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    arguments = "deploy", "configs/nightly.yaml", "--splits", 3, "--workers", 1, "--pool"
    assert 'Did you mean "machines"' in Command(*arguments, "machine").finish(2).err
    assert "Its workers need" in Command(*arguments, "machines").finish().out

    deployment = prefect.read_deployment_by_name("bakeoff/nightly")
    assert deployment.entrypoint == "bakeoff.flows.benchmark.deployed"
    run = prefect.create_flow_run_from_deployment(deployment.id)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Command(
        "worker", "start", "--pool", "machines", "--run-once", program=BIN / "prefect", cwd=elsewhere
    ):
        state = eventually(lambda: (state := prefect.read_flow_run(run.id).state).is_final() and state)
    assert state.is_completed(), state.message
    assert prefect.read_flow_run(run.id).name.startswith("nightly · 20")
    assert len(list(tmp_path.glob("bakeoff-results/runs/nightly/*/report.html"))) == 1


def test_a_deployed_run_outlasts_its_lease_and_an_alert_names_a_missing_file(prefect, tmp_path):
    """A server that has restarted no longer knows the lease."""
    path, store = (
        config(tmp_path, "leased", {"slow": unruly(tmp_path, "waits"), "b": "tree"}),
        tmp_path / "store",
    )
    deployment = register(
        DeploymentSpec(name="leased", config=path, options={"store": str(store)}, timetable=None)
    )
    script = """
        import sys
        from prefect import get_client
        from prefect.concurrency import _leases
        from prefect.flow_engine import run_flow
        from prefect.states import Pending
        from bakeoff.flows.benchmark import deployed

        _leases._RENEWAL_FRACTION, _leases._RENEWAL_MAX_ATTEMPTS = 0.001, 1
        client = get_client(sync_client=True)
        client.set_flow_run_state(sys.argv[1], Pending())
        run = client.read_flow_run(sys.argv[1])
        run_flow(deployed, run, run.parameters, return_type="state")
    """

    def started():
        run = prefect.create_flow_run_from_deployment(deployment.id)
        return run.id, Command(write(tmp_path / "run.py", script), run.id, program=sys.executable)

    run, command = started()
    with command:
        eventually(lambda: fits_begun(tmp_path, "waits"))
        lease = prefect.read_flow_run(run).state.state_details.deployment_concurrency_lease_id
        prefect.release_concurrency_slots_with_lease(lease)
        time.sleep(2)  # Several renewals fall due.
        (tmp_path / "waits.go").touch()
        command.process.wait()
    assert prefect.read_flow_run(run).state.is_completed()

    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"datasets": {"t": {"path": "gone.csv", "target": "y"}}})
    )
    run, command = started()
    command.process.wait()
    assert re.search(r"There is no file \S+gone.csv", prefect.read_flow_run(run).state.message)
    assert "gone.csv" in " ".join(Command("history", "leased", "--store", store).finish().out.split())


def test_a_second_deploy_keeps_what_was_set_in_prefect(prefect, tmp_path, capsys):
    for pool in ("images", "bigger"):
        prefect.create_work_pool(WorkPoolCreate(name=pool, type="docker"))
    queue = prefect.request("POST", "/work_pools/images/queues", json={"name": "urgent"}).json()

    def again(pool="images", **options):
        deploy(
            {
                "source": config(tmp_path, "twice", ["linear", "tree"]),
                "worker_config": "/c.yaml",
                "pool": pool,
            }
            | options
        )
        return prefect.read_deployment_by_name("bakeoff/twice")

    assert not again().schedules
    first = again(cron="0 2 * * *")
    variables = {"image": "team/bakeoff:3", "cpu": 4, "env": first.job_variables["env"] | {"REGION": "eu"}}
    own = {"job_variables": variables, "tags": ["team"], "description": "Ours", "paused": True}
    own |= {"pull_steps": [{"prefect.deployments.steps.set_working_directory": {"directory": "/app"}}]}
    prefect.update_deployment(
        first.id, DeploymentUpdate(**own, work_pool_name="images", work_queue_name="urgent")
    )
    prefect.update_deployment_schedule(first.id, first.schedules[0].id, active=False)
    prefect.create_deployment_schedules(first.id, [(timetable("0 9 * * 1", None, None), True)])

    def times(deployment):
        return {(each.schedule.cron, each.active) for each in deployment.schedules}

    second = again(splits="3")
    assert second.model_dump(include=set(own)) == own
    assert (second.parameters["options"]["splits"], str(second.work_queue_id)) == ("3", queue["id"])
    assert times(second) == {("0 2 * * *", False), ("0 9 * * 1", True)}
    capsys.readouterr()
    third = again("bigger", cron="0 4 * * *")
    assert (third.model_dump(include=set(own)), third.work_pool_name) == (own, "bigger")
    assert times(third) == {("0 4 * * *", False), ("0 9 * * 1", True)}
    said = capsys.readouterr().out
    assert "stays paused" in said and "Next runs" not in said


@pytest.mark.parametrize("command", [deploy, schedule])
@pytest.mark.parametrize(
    "address",
    [
        "tls://ann:tiger@127.0.0.1:8786",
        "ann:tiger@127.0.0.1:8786",
        "wss://127.0.0.1/tiger",
        "tcp://127.0.0.1:1?k=tiger",
    ],
)
def test_an_address_with_a_secret_is_not_stored(prefect, tmp_path, command, address):
    path = config(tmp_path, "addressed", ["linear", "tree"])
    with pytest.raises(InputError, match="only a host and a port") as refusal:
        command({"source": path, "every": "1h", "cluster": address})
    assert "tiger" not in str(refusal.value)
    assert "addressed" not in [known.name for known in prefect.read_deployments()]


def test_a_silent_schedule_is_taken_over_and_then_leaves_the_new_one_alone(prefect, tmp_path, monkeypatch):
    prefect.create_work_pool(WorkPoolCreate(name="rival", type="process"))
    with contextlib.ExitStack() as first:
        silent = first.enter_context(claim.claimed("held", "one machine"))
        created = prefect.read_variable_by_name(claim._variable_name("held")).updated
        assert silent.renew()
        assert prefect.read_variable_by_name(claim._variable_name("held")).updated > created
        with pytest.raises(InputError, match="already on a schedule"):
            register(DeploymentSpec(name="held", config=tmp_path, options={}, timetable=None), "rival")
        monkeypatch.setattr(claim, "MAX_SILENCE", timedelta(days=-1))
        with claim.claimed("held", "another machine") as newer:
            assert not silent.renew()
            first.close()
            assert newer.renew()
    monkeypatch.setattr(claim, "MAX_SILENCE", timedelta(days=1))
    claim.check_unclaimed("held")


def test_cron_times_are_in_the_zone_asked_for():
    times = next_times(timetable("30 2 * * 1", None, "asia/tokyo"))
    assert {(t.weekday(), t.hour, t.minute, t.utcoffset()) for t in times} == {(0, 2, 30, timedelta(hours=9))}
    assert times[2] - times[0] == timedelta(weeks=2)


@pytest.mark.parametrize("text", ["90m", "1.5h", "1h 30m", "90 Minutes", "5400s"])
def test_a_period_is_read_as_people_write_it(text):
    assert period(text) == timedelta(minutes=90)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("0 2 * *", None, None), "--cron"),
        (("0 0 31 2 *", None, None), "--cron"),
        ((None, "30", None), "like 30m"),
        ((None, "0s", None), "like 30m"),
        ((None, "1h", "Europe/Pariss"), 'Did you mean "Europe/Paris"'),
    ],
)
def test_bad_times_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        timetable(*arguments)
