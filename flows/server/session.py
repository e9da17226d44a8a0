"""The Prefect server that a run reports to: the user's own, or else a temporary one for this process."""

import atexit
import contextlib
import os
import secrets
import sys
import threading
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from bakeoff.flows.process.signals import held_back
from bakeoff.flows.server.process import Server
from bakeoff.flows.server.quiet import import_prefect, muted, private_environment
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.privacy.redact import redact_text

MAX_RETRIES = 2

_LOGGERS = ("prefect", "prefect._internal", "EventsWorker", "APILogWorker", "httpx")


class ServerLostError(InputError):
    """The server answered at first, and later did not."""


class _Shared:
    """What all calls in this process have in common, even from several threads."""

    lock = threading.Lock()
    server: Server | None = None
    users = 0
    changes = contextlib.ExitStack()


def configured_server() -> str | None:
    # Prefect's import takes an interrupt for a broken plugin, and goes on.
    with private_environment(None), held_back():
        from prefect.settings import get_current_settings

    return get_current_settings().api.url


def start_server_early() -> None:
    """Start the temporary server if it will probably be needed.

    Only Prefect knows whether a profile names a server, and it takes a second to import.
    """
    with _Shared.lock:
        if "prefect" not in sys.modules and not os.environ.get("PREFECT_API_URL"):
            _temporary_server()


def temporary_home() -> Path:
    """The folder with the temporary server's database. Each Prefect version has its own."""
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    return home / "bakeoff" / f"prefect-{metadata.version('prefect')}"


@contextlib.contextmanager
def prefect_session() -> Iterator[None]:
    """Flows called in this block have a server, and are quiet. Inside the user's flow, all stays as it is."""
    with _Shared.lock:
        url = configured_server()
        from prefect.context import FlowRunContext, TaskRunContext

        is_nested = bool(FlowRunContext.get() or TaskRunContext.get())
        server = None if url or is_nested else _temporary_server()
        if url and _Shared.server is not None and not _Shared.server.is_ready:
            _Shared.server.stop()
    if is_nested:
        yield
        return
    with quiet(), reporting_to(server):
        yield


@contextlib.contextmanager
def reporting_to(server: Server | None) -> Iterator[None]:
    """A server of our own, or with none the configured one, once it answers."""
    import httpx
    from prefect.settings import temporary_settings

    from bakeoff.flows.server.services import drop_unsent_events, stop_services

    if server is None:
        _check_configured_server()
    else:
        server.wait_until_ready()
    overrides: dict[Any, str] = (
        {} if server is None else {"api.url": f"{server.address}/api", "api.auth_string": server.auth}
    )
    with temporary_settings(overrides, set_defaults={"client.max_retries": MAX_RETRIES}):
        try:
            yield
        except httpx.HTTPError as error:
            drop_unsent_events()
            raise ServerLostError(f"The Prefect server failed on the way ({type(error).__name__}).") from None
        finally:
            stop_services()


def _temporary_server() -> Server:
    if _Shared.server is None or not _Shared.server.is_running:
        _Shared.server = Server("temporary", f"bakeoff:{secrets.token_urlsafe(24)}", temporary_home())
        atexit.register(_Shared.server.stop)
    return _Shared.server


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    with _Shared.lock:
        if not _Shared.users:
            _Shared.changes.enter_context(private_environment(configured_server()))
            import_prefect()
            _Shared.changes.enter_context(muted(*_LOGGERS))
        _Shared.users += 1
    try:
        yield
    finally:
        with _Shared.lock:
            _Shared.users -= 1
            if not _Shared.users:
                _Shared.changes.close()


def _check_configured_server() -> None:
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.read_flows(limit=1)
    except (httpx.HTTPError, RuntimeError, ValueError, ImportError) as error:
        refused = isinstance(error, httpx.HTTPStatusError) and error.response.status_code in {401, 403}
        problem, remedy = (
            ("refuses this login", "Set PREFECT_API_AUTH_STRING or PREFECT_API_KEY")
            if refused
            else ("does not answer", "Start it")
        )
        raise InputError(
            f"The Prefect server at {redact_text(str(configured_server()))} {problem}. {remedy}, or unset "
            "PREFECT_API_URL (in the environment or the Prefect profile) to use a temporary server."
        ) from None
