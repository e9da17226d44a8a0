"""Run a command, and end it and all it started once standard input closes.

Run as a script, with the standard library alone. The process that owns it holds the other end of the pipe,
so the command ends even after ``kill -9``, and even while it is stuck in C code.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time


def watch(child: int, pipe: int) -> int:
    """The child leads a process group. Returns its exit code, or minus the signal that ended it."""

    def signal_all(number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child, number)

    def stop_when_told() -> None:
        if grace := float(os.read(pipe, 32) or 0):
            signal_all(signal.SIGTERM)
            time.sleep(grace)
        signal_all(signal.SIGKILL)

    signal.signal(signal.SIGTERM, lambda *_: signal_all(signal.SIGKILL))
    threading.Thread(target=stop_when_told, daemon=True).start()
    status = os.waitpid(child, 0)[1]
    signal_all(signal.SIGKILL)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, close_fds=False, process_group=0)
    os._exit(bool(watch(command.pid, 0)))
