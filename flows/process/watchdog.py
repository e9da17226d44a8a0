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

SIGNALLED = 128


def main(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, close_fds=False, process_group=0)

    def signal_all(number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)

    def watch() -> None:
        if grace := float(os.read(0, 32) or 0):
            signal_all(signal.SIGTERM)
            time.sleep(grace)
        signal_all(signal.SIGKILL)

    signal.signal(signal.SIGTERM, lambda *_: signal_all(signal.SIGKILL))
    threading.Thread(target=watch, daemon=True).start()
    code = child.wait()
    signal_all(signal.SIGKILL)
    return SIGNALLED - code if code < 0 else code


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
