import json
import re
import shutil
import signal
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from bakeoff.flows.timetable import next_times, period, timetable
from bakeoff.tasks.errors import InputError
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
        eventually(lambda: re.search('Failed: .*Did you mean "tree"', command.out))
        config(tmp_path, "nightly", ["linear", "knn"])
        eventually(lambda: "Completed:" in command.out.partition("Failed:")[2])
        command.process.send_signal(signal.SIGTERM)
        command.finish(130)
        eventually(lambda: not command.family(), seconds=20)

    runs = Command("history", "nightly", "--json", cwd=tmp_path).finish().json["runs"]
    first, last = ([e["learner"] for e in run["datasets"][0]["estimates"]] for run in (runs[0], runs[-1]))
    assert (first, last) == (["linear", "tree"], ["linear", "knn"])
    assert {"kind": "learner", "subject": "knn"}.items() <= next(
        change for run in runs for change in run["changes"] if change["subject"] == "knn"
    ).items()


def test_runs_never_overlap_and_a_restart_after_kill_9_has_no_duplicate_and_no_burst(prefect, tmp_path):
    path = config(tmp_path, "restarted", {"slow": unruly(tmp_path, "waits"), "tree": "tree"})

    def runs():
        deployment = prefect.read_deployment_by_name("bakeoff/restarted")
        return [run for run in prefect.read_flow_runs() if run.deployment_id == deployment.id]

    with Command("schedule", path, "--every", "4s", "--workers", 1) as killed:
        eventually(lambda: fits_begun(tmp_path, "waits"))
        assert "already on a schedule" in Command("schedule", path, "--every", "1h").finish(2).err
        eventually(lambda: any(run.state.is_cancelled() for run in runs()))
        assert len(fits_begun(tmp_path, "waits")) == 1
        killed.process.kill()
        eventually(lambda: not killed.family(), seconds=20)
    (tmp_path / "waits.go").touch()
    missed = {run.id for run in runs() if run.state.is_scheduled()}
    assert missed

    with Command("schedule", path, "--every", "4s", "--workers", 1) as restarted:
        eventually(lambda: "Completed:" in restarted.out)
        restarted.process.send_signal(signal.SIGINT)
        restarted.finish(130)
    assert not missed & {run.id for run in runs()}
    assert all(run.state.is_final() for run in runs())
    (deployment,) = [known for known in prefect.read_deployments() if known.name == "restarted"]
    assert (len(deployment.schedules), deployment.paused) == (1, True)


def test_a_deployed_benchmark_runs_on_a_process_worker_in_another_folder(prefect, tmp_path):
    from prefect.client.schemas.actions import WorkPoolCreate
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
    assert len(list(tmp_path.glob("bakeoff-results/runs/nightly/*/report.html"))) == 1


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
