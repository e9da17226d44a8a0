"""The manual's SLURM recipe, on a Slurm of one node that the test starts.

It needs root, Debian's ``slurm-wlm`` and ``munge``, and ``dask-jobqueue``: ``pytest tests/by_hand/slurm.py``.
"""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import distributed
import pytest
from dask_jobqueue import SLURMCluster

import bakeoff
from tests.flows.unruly import fits_begun, unruly
from tests.running import eventually, write

SETTINGS = """
    ClusterName=test
    SlurmctldHost={host}(127.0.0.1)
    SlurmctldPort={ports[0]}
    SlurmdPort={ports[1]}
    CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
    AuthInfo=socket={folder}/munge.socket
    StateSaveLocation={folder}
    SlurmdSpoolDir={folder}
    SlurmctldPidFile={folder}/controller.pid
    SlurmdPidFile={folder}/node.pid
    ProctrackType=proctrack/linuxproc
    TaskPlugin=task/none
    MpiDefault=none
    SelectType=select/cons_tres
    SlurmdParameters=config_overrides
    KillWait=2
    NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
    PartitionName=all Nodes=ALL Default=YES
"""


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


@pytest.fixture(scope="module")
def slurm():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            ports = one.getsockname()[1], other.getsockname()[1]
        host = socket.gethostname().partition(".")[0]
        settings = write(folder / "slurm.conf", SETTINGS.format(host=host, ports=ports, folder=folder))
        write(folder / "cgroup.conf", "CgroupPlugin=cgroup/v1\n")
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(settings))
        (folder / "key").write_bytes(os.urandom(128))
        files = {"key-file": "key", "socket": "munge.socket", "pid-file": "munge.pid", "seed-file": "seed"}
        munge = [
            "munged",
            "--foreground",
            "--force",
            *(f"--{key}={folder / name}" for key, name in files.items()),
        ]
        for command in (munge, ["slurmctld", "-D"], ["slurmd", "-D"]):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
            eventually((folder / "munge.socket").exists, seconds=10)
        eventually(lambda: output("sinfo", "--noheader", "--format=%T") == ["idle"], seconds=30)
        yield
        eventually(lambda: not output("squeue", "--noheader"), seconds=60)


@contextlib.contextmanager
def cluster_of(lifetime):
    options = {"scheduler_options": {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}}
    arguments = ["--host", "127.0.0.1", "--no-dashboard", "--lifetime", lifetime, "--lifetime-stagger", "2s"]
    with SLURMCluster(
        cores=1, memory="3GB", walltime="00:10:00", worker_extra_args=arguments, **options
    ) as cluster:
        cluster.adapt(maximum_jobs=2)
        with distributed.Client(cluster) as client:
            yield client


def run(folder, learner, splits, **options):
    config = {"datasets": ["sklearn:iris"], "learners": {"slow": learner, "tree": "tree"}}
    return bakeoff.run(config, splits=splits, store=folder / "store", fresh=True, **options)


def test_a_run_outlasts_its_workers(slurm, prefect, tmp_path):
    with cluster_of("15s") as client:
        report = run(tmp_path, unruly(tmp_path, "naps"), 120, cluster=client, cluster_wait=120)
    assert len(set(fits_begun(tmp_path, "naps"))) > 2
    assert report.scores.score.equals(run(tmp_path, "naive_bayes", 120).scores.score)


def test_a_job_that_is_cancelled_in_mid_fit_costs_no_fit(slurm, prefect, tmp_path):
    def cancel():
        eventually(lambda: len(fits_begun(tmp_path, "waits")) >= 3)
        output("scancel", *output("squeue", "--noheader", "--format=%i"))

    threading.Thread(target=cancel, daemon=True).start()
    with cluster_of("1h") as client:
        report = run(tmp_path, unruly(tmp_path, "waits", on=[2]), 6, cluster=client, cluster_wait=120)
    assert len(fits_begun(tmp_path, "waits")) > 6
    assert report.scores.score.equals(run(tmp_path, "naive_bayes", 6).scores.score)
