"""A worker process: it answers one request at a time, until the connection closes."""

import faulthandler
import gc
import os
import sys
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle


def serve(connection: Connection) -> None:
    # Collecting garbage in the midst of large imports finds none, and takes a fifth of their time.
    gc.disable()
    from bakeoff.flows.executors.parcel import unpack
    from bakeoff.tasks.errors import InputError
    from bakeoff.tasks.fit.describe import describe
    from bakeoff.tasks.fit.fit import Bench
    from bakeoff.tasks.fit.values import Recipe

    gc.freeze()
    gc.enable()
    bench = None
    while True:
        request = connection.recv()
        # Each answer says whether this process must be replaced. None starts the timeout's clock.
        if isinstance(request, Recipe):
            connection.send(None)
            try:
                learner = describe(request)
                connection.send((learner, bool(learner.packages) or learner.key is None))
            except InputError as error:
                connection.send((error, True))
        else:
            bench = bench or Bench(unpack(recv_handle(connection)))
            outcome = bench.fit(request, start_clock=lambda: connection.send(None))
            connection.send((outcome, bench.needs_new_process))


if __name__ == "__main__":
    faulthandler.enable()
    descriptor = int(sys.argv.pop())
    # A program that a learner leaves running must not keep the connection open.
    os.set_inheritable(descriptor, False)
    serve(Connection(descriptor))
