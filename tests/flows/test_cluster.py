import asyncio
import contextlib
import contextvars
import copy
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psutil
import pytest
from distributed import Client, LocalCluster
from distributed.security import Security

from bakeoff.flows.executors import dask_worker
from bakeoff.flows.executors.connection import connect
from bakeoff.tasks.model.messages import InputError
from tests.flows.unruly import fits_begun, unruly
from tests.running import (
    BIN,
    Command,
    eventually,
    flow_run,
    listening_hosts,
    run_learners,
    scores_of,
    task_runs,
    write,
)

LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    """A real scheduler and workers, each in a process and a folder of its own."""

    def __init__(self, folder, stack, *flags):
        self.folder, self.stack, self.flags, self.started = folder, stack, flags, 0
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, threads=1, **env):
        worker = self._start("worker", self.address, "--nthreads", threads, "--no-nanny", env=env)
        eventually(lambda: "Registered to" in worker.err)
        return worker

    def _start(self, *arguments, env=None):
        self.started += 1
        (home := self.folder / f"machine {self.started}").mkdir()
        command = Command(*arguments, *LOCAL, *self.flags, program=BIN / "dask", cwd=home, env=env)
        return self.stack.enter_context(command)


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def cluster(scheduler):
    """With no worker yet."""
    with contextlib.ExitStack() as scheduler.stack:
        yield scheduler
    with Client(scheduler.address, set_as_default=False) as client:
        eventually(lambda: not client.nthreads())


def on(cluster, **more):
    return {"cluster": cluster, "workers": None, "cluster_wait": 60} | more


def config_that_waits(folder):
    values = {"datasets": ["sklearn:iris"], "learners": {"a": unruly(folder, "waits"), "b": "tree"}}
    return write(folder / "c.yaml", json.dumps(values))


def test_a_lost_worker_is_a_visible_retry_and_scores_equal_local_ones_with_the_learners_file_gone(
    prefect, cluster, tmp_path
):
    model = write(
        tmp_path / "models.py",
        """
        from sklearn.ensemble import ExtraTreesClassifier

        def make():
            from settings import TREES
            return ExtraTreesClassifier(TREES)
        """,
    )
    settings = write(tmp_path / "settings.py", "TREES = 3")
    local = run_learners(tmp_path, {"slow": "naive_bayes", "mine": "models.py:make"}, splits=4)

    doomed = cluster.add_worker()
    learners = {"slow": unruly(tmp_path, "waits", on=[1]), "mine": "models.py:make"}
    execution = on(cluster.address, fresh=True)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(
            contextvars.copy_context().run, run_learners, tmp_path, learners, splits=4, execution=execution
        )
        eventually(lambda: running.done() or len(fits_begun(tmp_path, "waits")) == 2)
        model.unlink()
        settings.unlink()
        joined = cluster.add_worker()
        eventually(lambda: running.done() or len(fits_begun(tmp_path, "waits")) == 4)
        doomed.process.kill()
        remote = running.result()

    assert scores_of(remote).equals(scores_of(local))
    assert (remote["fits"]["computed"], remote["fits"]["failed"]) == (8, 0)
    assert len(fits_begun(tmp_path, "waits")) == 5
    tasks = task_runs(prefect, flow_run(prefect, remote), count=13)
    (retried,) = [task for task in tasks.values() if task.run_count > 1]
    assert (retried.name.startswith("fit slow"), retried.run_count, retried.state.is_completed()) == (
        True,
        2,
        True,
    )
    eventually(lambda: not doomed.family() and len(joined.family()) == 1, seconds=20)


def test_crashes_timeouts_and_reuse_work_through_a_client_of_the_users(cluster, tmp_path):
    worker = cluster.add_worker()
    learners = {act: unruly(tmp_path, act, on=[0]) for act in ("segfaults", "hangs_in_c")}
    with Client(cluster.address, set_as_default=False) as client:
        first = run_learners(tmp_path, learners, splits=2, timeout=3, execution=on(client))
        second = run_learners(tmp_path, learners, splits=2, timeout=3, execution=on(client))
        assert client.submit(os.getpid).result() == worker.process.pid
    # Dask decides which of a learner's fits runs first.
    statuses = scores_of(first).groupby("learner").status.agg(sorted).to_dict()
    assert statuses == {"segfaults": ["crash", "ok"], "hangs_in_c": ["ok", "timeout"]}
    assert (second["fits"]["computed"], second["fits"]["reused"], second["fits"]["failed"]) == (2, 2, 0)


def test_a_worker_keeps_its_process_when_dask_drops_its_data_and_ends_it_after_the_run(cluster, tmp_path):
    class Dropping(Client):
        """Each fit gets a copy of the run's data, which Dask drops after it."""

        def submit(self, call, *arguments, **options):
            if call is dask_worker.fit:
                arguments = super().submit(copy.copy, arguments[0], pure=False), *arguments[1:]
            return super().submit(call, *arguments, **options)

    cluster.add_worker()
    learners = {"a": unruly(tmp_path, "chatters"), "b": "dummy"}
    with Dropping(cluster.address, set_as_default=False) as client:
        run_learners(tmp_path, learners, splits=3, execution=on(client))
    pids = fits_begun(tmp_path, "chatters")
    assert pids == [pids[0]] * 3
    eventually(lambda: not psutil.pid_exists(pids[0]))


def test_results_that_are_slow_to_arrive_all_arrive(tmp_path):
    async def slow_down(dask_scheduler):
        gather = dask_scheduler.handlers["gather"]

        async def slowly(keys, **_):
            await asyncio.sleep(1.2)
            return await gather(keys)

        dask_scheduler.handlers["gather"] = slowly

    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.add_worker(threads=4)
        client = stack.enter_context(Client(cluster.address, set_as_default=False))
        client.run_on_scheduler(slow_down)
        report = run_learners(tmp_path, ["dummy", "tree"], splits=4, execution=on(client))
    assert (report["fits"]["computed"], report["fits"]["failed"]) == (8, 0)


def test_an_adaptive_cluster_grows_with_the_backlog_and_waiting_is_no_part_of_a_duration(prefect, tmp_path):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **options) as cluster, Client(cluster, set_as_default=False) as client:
        cluster.adapt(minimum=0, maximum=2, interval="100ms", target_duration="1s")
        learners = {name: unruly(tmp_path, "naps") for name in "ab"}
        report = run_learners(tmp_path, learners, splits=8, execution=on(client))
    assert len(set(fits_begun(tmp_path, "naps"))) >= 2
    tasks = task_runs(prefect, flow_run(prefect, report), count=21)
    fits = [task for name, task in tasks.items() if name.startswith("fit ")]
    whole = max(task.end_time for task in fits) - tasks["split"].end_time
    assert sum((task.total_run_time for task in fits), timedelta()) <= 2 * whole


def test_a_scheduler_that_dies_gives_one_clear_error(prefect, tmp_path):
    config = config_that_waits(tmp_path)
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.add_worker()
        command = stack.enter_context(Command("run", config, "--cluster", cluster.address, "--splits", 2))
        eventually(lambda: fits_begun(tmp_path, "waits"))
        cluster.scheduler.process.kill()
        assert "error: The Dask scheduler no longer answers" in command.finish(2).err


def test_a_cluster_with_no_workers_or_other_versions_is_refused(cluster, tmp_path):
    with pytest.raises(InputError, match="has had no workers for 1 s"):
        run_learners(tmp_path, ["linear", "tree"], execution=on(cluster.address, cluster_wait=1))

    write(tmp_path / "old/scikit_learn-0.24.2.dist-info/METADATA", "Name: scikit-learn\nVersion: 0.24.2\n")
    cluster.add_worker(PYTHONPATH=str(tmp_path / "old"))
    with pytest.raises(InputError, match=r"other library versions.*scikit-learn 0\.24\.2 there"):
        run_learners(tmp_path, ["linear", "tree"], execution=on(cluster.address))


def test_dasks_tls_settings_are_honoured_and_a_scheduler_out_of_reach_is_named(tmp_path, monkeypatch):
    import dask

    monkeypatch.setattr("bakeoff.flows.executors.connection.CONNECT_SECONDS", 3)
    keys = Security.temporary()
    cert, key = (
        write(tmp_path / "cert.pem", keys.tls_ca_file),
        write(tmp_path / "key.pem", keys.tls_client_key),
    )
    settings = {"ca-file": str(cert), "client.cert": str(cert), "client.key": str(key)}
    with contextlib.ExitStack() as stack:
        flags = "--protocol", "tls", "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key
        address = Cluster(tmp_path, stack, *flags).address
        with (
            dask.config.set({f"distributed.comm.tls.{name}": value for name, value in settings.items()}),
            connect(address, None) as client,
        ):
            assert client.scheduler.address == address
        before = set(threading.enumerate())
        with pytest.raises(InputError, match="TLS settings"), connect(address, None):
            pass
        assert "IO loop" not in {thread.name for thread in set(threading.enumerate()) - before}
    gone = address.replace("tls:", "tcp:")
    with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {gone}"), connect(gone, None):
        pass


def test_a_local_cluster_listens_on_this_machine_alone(prefect, tmp_path):
    config = config_that_waits(tmp_path)
    with Command("run", config, "--cluster", "local", "--workers", 1, "--splits", 2, "--json") as command:
        eventually(lambda: fits_begun(tmp_path, "waits"))
        assert listening_hosts([psutil.Process(command.process.pid)]) == {"127.0.0.1"}
        (tmp_path / "waits.go").touch()
        assert command.finish().json["fits"]["computed"] == 4
        assert not command.family()
