"""Ask the server about the run in a thread of its own, so that a slow or lost server holds up no fit."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import httpx
from prefect import get_client
from prefect.client.schemas.responses import GlobalConcurrencyLimitResponse
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings, temporary_settings

FIT_TAG = "bakeoff-fit"
LIMIT_NAME = f"tag:{FIT_TAG}"
SECONDS_BETWEEN_CHECKS = 2
POLL_SECONDS = 0.25

Value = TypeVar("Value")


class RunCancelled(KeyboardInterrupt):
    """Someone cancelled the run in Prefect. It stops the caller as Ctrl-C does."""


class ServerWatch:
    """Only Prefect's runners and workers look for a cancellation, so a run from the shell has to ask."""

    def __init__(self) -> None:
        self.has_limit = read_limit() is not None
        """Whether the server answers, and has a limit on fits."""
        self._is_cancelled, self._stop = False, threading.Event()
        _in_thread(self._watch)

    def close(self) -> None:
        self._stop.set()

    def check(self) -> None:
        if self._is_cancelled:
            raise RunCancelled

    def until_cancelled(self, work: Callable[[], Value]) -> Value:
        """The result of ``work``. A cancellation does not wait for it."""
        result = _in_thread(work)
        while not wait([result], POLL_SECONDS).done:
            self.check()
        return result.result()

    def _watch(self) -> None:
        with _without_retries():
            while not self._stop.wait(SECONDS_BETWEEN_CHECKS):
                self._is_cancelled, self.has_limit = is_cancelled(), read_limit() is not None


def _without_retries() -> contextlib.AbstractContextManager[Any]:
    """Changing Prefect's settings takes longer than a request, so it is done only where they differ."""
    if get_current_settings().client.max_retries:
        return temporary_settings({"client.max_retries": 0})
    return contextlib.nullcontext()


@contextlib.contextmanager
def asking_once() -> Iterator[Any]:
    """A client that does not retry. The block ends early if the server gives no answer."""
    with (
        contextlib.suppress(ObjectNotFound, httpx.HTTPError),
        _without_retries(),
        get_client(sync_client=True) as client,
    ):
        yield client


def is_cancelled() -> bool:
    context = FlowRunContext.get()
    assert context is not None and context.flow_run is not None
    with asking_once() as client:
        state = client.read_flow_run(context.flow_run.id).state
        return state is not None and (state.is_cancelling() or state.is_cancelled())
    return False


def read_limit() -> GlobalConcurrencyLimitResponse | None:
    """None if no limit on fits is in force, or if the server does not answer."""
    with asking_once() as client:
        found: GlobalConcurrencyLimitResponse = client.read_global_concurrency_limit_by_name(LIMIT_NAME)
        return found if found.active else None
    return None


def _in_thread(work: Callable[[], Value]) -> Future[Value]:
    """Unlike a pool's thread, this one does not keep the process from ending."""
    result: Future[Value] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return result
