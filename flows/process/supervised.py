"""Child processes that cannot outlive this one."""

import contextlib
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO

from bakeoff.flows.process import watchdog


class SupervisedProcess:
    """A Python module run in a session of its own, so that Ctrl-C reaches only the process that owns it."""

    def __init__(
        self,
        module: str,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        output: IO[bytes] | int,
        descriptors: Sequence[int] = (),
    ) -> None:
        # -P keeps the working folder, which may hold the user's own tasks.py or random.py, off the path.
        command = [sys.executable, "-P", "-u", "-m", module, *arguments]
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", watchdog.__file__, *command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            pass_fds=descriptors,
            start_new_session=True,
        )

    @property
    def is_running(self) -> bool:
        return self._watchdog.poll() is None

    def stop(self, grace_seconds: float = 0) -> None:
        """End it and all that it started: at once, or with time to shut down."""
        assert self._watchdog.stdin is not None
        # Send a message: closing the pipe is not enough if a fork also holds it.
        with contextlib.suppress(OSError, ValueError), self._watchdog.stdin as pipe:
            pipe.write(str(grace_seconds).encode())
        self.wait()

    def wait(self) -> None:
        self._watchdog.wait()
