"""The workers' fork server, and a worker: it answers one request at a time, until the connection closes."""

import contextlib
import faulthandler
import gc
import importlib
import os
import resource
import sys
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

from bakeoff.flows.process.forks import serve_forks

_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024
_SHARED = ("bakeoff.tasks.fit.runner", "bakeoff.tasks.learners.describe", "sklearn.ensemble")
"""Imported once for all workers, but only on Linux: the system libraries of macOS do not survive a fork."""


def main(requests: int) -> None:
    # Collecting garbage in the midst of large imports finds none, and takes a fifth of their time.
    gc.disable()
    with contextlib.suppress(Exception):  # A worker then meets the error again, and can report it.
        for name in _SHARED if sys.platform == "linux" else ():
            importlib.import_module(name)
    gc.freeze()
    connection, output = serve_forks(requests)
    # A program that a learner leaves running must not keep the connection open.
    os.set_inheritable(connection, False)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
    os.close(output)
    faulthandler.enable()
    importlib.invalidate_caches()
    serve(Connection(connection))


def serve(connection: Connection) -> None:
    from bakeoff.flows.executors.shared_memory import unpack
    from bakeoff.tasks.fit.runner import FitRunner
    from bakeoff.tasks.learners.describe import describe
    from bakeoff.tasks.learners.learner import Learner
    from bakeoff.tasks.model.messages import InputError

    gc.freeze()
    gc.enable()
    runner = None
    while True:
        request = connection.recv()
        # Each answer says whether this process must be replaced. None starts the timeout's clock.
        if isinstance(request, Learner):
            connection.send(None)
            try:
                learner = describe(request)
                connection.send((learner, bool(learner.packages) or learner.key is None))
            except InputError as error:
                connection.send((error, True))
        else:
            runner = runner or FitRunner(unpack(recv_handle(connection)))
            outcome = runner.fit(request, start_clock=lambda: connection.send(None))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_A_UNIT
            connection.send((replace(outcome, peak_bytes=peak), runner.needs_new_process))


if __name__ == "__main__":
    main(int(sys.argv.pop()))
