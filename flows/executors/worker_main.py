"""A worker process: it answers one request at a time, until the connection closes."""

import faulthandler
import gc
import os
import resource
import sys
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle

_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


def serve(connection: Connection) -> None:
    # Collecting garbage in the midst of large imports finds none, and takes a fifth of their time.
    gc.disable()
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
        if request is None:  # The run is over, and another may follow.
            runner = None
        elif isinstance(request, Learner):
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
    faulthandler.enable()
    descriptor = int(sys.argv.pop())
    # A program that a learner leaves running must not keep the connection open.
    os.set_inheritable(descriptor, False)
    serve(Connection(descriptor))
