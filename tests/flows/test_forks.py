import os
import signal
from multiprocessing import Pipe

import psutil
import pytest

from bakeoff.flows.process import forks
from tests.running import eventually, write

PROGRAM = """
    import os, subprocess, sys
    from multiprocessing.connection import Connection
    from bakeoff.flows.process.forks import serve_forks

    server = os.getpid()
    connection = Connection(*serve_forks(int(sys.argv[1])))
    connection.send((server, os.getpid(), subprocess.Popen(["sleep", "600"]).pid, os.getcwd()))
    os._exit(connection.recv())
"""


@pytest.fixture
def fork(tmp_path):
    write(tmp_path / "program.py", PROGRAM)
    made = []

    def new():
        ours, theirs = Pipe()
        with theirs:
            made.append(
                forks.ForkedProcess("program", os.environ | {"PYTHONPATH": str(tmp_path)}, [theirs.fileno()])
            )
        return made[-1], ours, *ours.recv()

    yield new
    for process in made:
        process.close()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_processes_share_a_server_start_in_the_callers_folder_and_end_alone(fork, tmp_path, monkeypatch):
    first, _kept_open, server, pid, program, _ = fork()
    monkeypatch.chdir(tmp_path)
    second, connection, same_server, _, _, folder = fork()
    assert (same_server, folder) == (server, str(tmp_path))
    first.stop()
    assert (first.wait(), first.is_running, second.is_running) == (-signal.SIGKILL, False, True)
    eventually(lambda: is_gone(pid) and is_gone(program))
    connection.send(7)
    assert second.wait() == 7


def test_a_server_that_is_killed_is_replaced_and_its_processes_go_on(fork):
    first, connection, server, *_ = fork()
    os.kill(server, signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(server))
    assert fork()[2] != server
    connection.send(3)
    assert first.wait() == 3


def test_an_idle_server_takes_no_more_requests_and_ends_after_its_last_process(fork, monkeypatch):
    monkeypatch.setattr(forks, "MAX_IDLE_SECONDS", 0)
    first, _connection, server, *_ = fork()
    eventually(lambda: fork()[2] != server)
    assert first.is_running
    assert not is_gone(server)
