"""Prefect's threads that send events and logs and ask for slots. This uses private names of Prefect's.

Prefect keeps the context in which each was started, until the process ends. Inside a run, that context
holds the parameters and results of the flow and a task, and so the whole table.
"""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import Any, cast
from unittest import mock

from prefect._internal.concurrency.threads import get_global_loop
from prefect.concurrency import _leases
from prefect.concurrency.services import ConcurrencySlotAcquisitionWithLeaseService
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker

from bakeoff.flows.server.watch import LIMIT_NAME

MAX_DRAIN_SECONDS = 60


def start_services() -> None:
    """Start those that may outlast a run now, outside its context."""
    APILogWorker.instance()
    ConcurrencySlotAcquisitionWithLeaseService.instance(frozenset([LIMIT_NAME]))


@contextlib.contextmanager
def outlasting_the_lease() -> Iterator[None]:
    """A restarted server has forgotten the deployment's lease, for which Prefect would end the run."""
    with mock.patch.object(_leases, "_handle_lease_renewal_failure", lambda *_: None):
        yield


def drop_unsent_events() -> None:
    """Prefect would try each for seconds on end, also on the way out of the process."""
    for service in list(cast(Any, EventsWorker)._instances.values()):
        service._queue.queue.clear()
        if isinstance(service, EventsWorker):
            service._context_cache.clear()


def stop_services() -> None:
    """Task runs travel as events, which must be out before the server goes."""
    # In a thread, because under a notebook's event loop this would only return a coroutine.
    with ThreadPoolExecutor() as threads:
        for kind in (EventsWorker, APILogWorker):
            threads.submit(kind.drain_all, MAX_DRAIN_SECONDS)
    # These calls stop each service at exit, which needs no context.
    for call in get_global_loop()._on_shutdown:
        call.context = Context()
