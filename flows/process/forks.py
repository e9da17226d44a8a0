"""A fork server imports its libraries once, and then makes each new process in milliseconds.

It runs none of the user's code, so all runs of this process share it. The one in ``multiprocessing`` has a
single environment, imports the user's script again, and lets its processes outlive a killed owner.
"""

import atexit
import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle

from bakeoff.flows.process import watchdog
from bakeoff.flows.process.supervised import SupervisedProcess

MAX_IDLE_SECONDS = 60

_lock = threading.RLock()
_servers: dict[tuple[object, ...], "_ForkServer"] = {}


class _ForkServer:
    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self.requests, theirs = Pipe()
        with theirs:
            end = theirs.fileno()
            self.process = SupervisedProcess(module, [str(end)], environment, subprocess.DEVNULL, [end])
        self.timer: threading.Timer | None = None


def fork_server(module: str, environment: Mapping[str, str]) -> Connection:
    """Start the module, which must call ``serve_forks``, unless it runs with this environment already."""
    key = os.getpid(), module, frozenset(environment.items())
    with _lock:
        if key not in _servers or not _servers[key].process.is_running:
            _servers[key] = _ForkServer(module, environment)
        _retire_after(MAX_IDLE_SECONDS, key)
        return _servers[key].requests


def retire_servers() -> None:
    """For a process that outlives its runs, such as a Dask worker. A later fork starts a new server."""
    with _lock:
        for key in _servers:
            _retire_after(0, key)


def _retire_after(seconds: float, key: tuple[object, ...]) -> None:
    if (server := _servers[key]).timer:
        server.timer.cancel()
    server.timer = threading.Timer(seconds, _retire, [key, server])
    server.timer.daemon = True
    server.timer.start()


def _retire(key: tuple[object, ...], server: _ForkServer) -> None:
    """The server takes no more requests, and ends after its last process."""
    with _lock, contextlib.suppress(OSError), server.requests:
        if _servers.get(key) is server:
            del _servers[key]
        server.requests.send(None)
    server.process.wait()
    server.process.stop()


@atexit.register
def _stop_all() -> None:
    for (owner, *_), server in list(_servers.items()):
        if owner == os.getpid():
            server.process.stop()


class ForkedProcess:
    """A copy of the fork server, in the working folder and under a watchdog. It gets the ``descriptors``."""

    def __init__(self, module: str, environment: Mapping[str, str], descriptors: Sequence[int]) -> None:
        self._watchdog, theirs = Pipe()
        self._code: int | None = None
        self._lock = threading.Lock()
        # If the server has just died, so does this process, and ``wait`` says so.
        with _lock, theirs:
            requests, folder = fork_server(module, environment), os.getcwd()  # noqa: PTH109
            with contextlib.suppress(OSError):
                requests.send((folder, len(descriptors)))
                for descriptor in (theirs.fileno(), *descriptors):
                    send_handle(requests, descriptor, None)

    @property
    def is_running(self) -> bool:
        return self._code is None and not self._watchdog.poll()

    def stop(self) -> None:
        """End it and all that it started."""
        with contextlib.suppress(OSError):
            os.write(self._watchdog.fileno(), b"0")
        self.wait()

    def wait(self) -> int:
        """Its exit code, or minus the signal that ended it."""
        with self._lock:
            if self._code is None:
                try:
                    self._code = self._watchdog.recv()
                except (EOFError, OSError):
                    self._code = -signal.SIGKILL
            return self._code

    def close(self) -> None:
        self.stop()
        self._watchdog.close()


def serve_forks(descriptor: int) -> list[int]:
    """Run the fork server. This returns only in a new process, with the descriptors that it was given."""
    signal.signal(signal.SIGCHLD, lambda *_: _reap(os.WNOHANG))
    with Connection(descriptor) as requests:
        while request := requests.recv():
            folder, count = request
            owner, *given = (recv_handle(requests) for _ in range(1 + count))
            if not os.fork():
                requests.close()
                _fork_watched(owner, given)
                os.chdir(folder)
                return given
            for received in (owner, *given):
                os.close(received)
    _reap(0)
    os._exit(0)


def _fork_watched(owner: int, given: Sequence[int]) -> None:
    """Become the watchdog of a new process, in which alone this returns."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setsid()
    child = os.fork()
    os.setpgid(child, 0)  # In both, since either may run first.
    for descriptor in given if child else [owner]:
        os.close(descriptor)
    if child:
        with contextlib.suppress(OSError):
            Connection(owner).send(watchdog.watch(child, owner))
        os._exit(0)


def _reap(options: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
