"""One idle worker that is kept between Python calls, since starting one takes longer than a small job."""

import atexit
import os
import threading
from collections.abc import Mapping
from pathlib import Path

from bakeoff.flows.executors.worker import Worker

MAX_IDLE_SECONDS = 60

_spare: dict[tuple[object, ...], Worker] = {}
"""By the conditions that the worker was started under. Whoever pops it owns it."""


def conditions(environment: Mapping[str, str]) -> tuple[object, ...]:
    """What a new process would inherit. A forked process has another id, and so gets no spare worker."""
    return os.getpid(), Path.cwd(), frozenset(environment.items())


def take(under: tuple[object, ...]) -> Worker | None:
    return _spare.pop(under, None)


def keep(worker: Worker, under: tuple[object, ...]) -> None:
    """It replaces any other spare worker, and is closed unless a run takes it soon."""
    _close_all()
    _spare[under] = worker
    timer = threading.Timer(MAX_IDLE_SECONDS, _close, [under])
    timer.daemon = True
    timer.start()


def _close(under: tuple[object, ...]) -> None:
    if worker := take(under):
        worker.close()


@atexit.register
def _close_all() -> None:
    for under in [key for key in _spare if key[0] == os.getpid()]:
        _close(under)
