"""Use Prefect inside someone else's process: no analytics, no chatter, and nothing left changed."""

import contextlib
import importlib
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from bakeoff.flows.process.signals import held_back

_LOGGERS_PREFECT_TAKES = ("", "uvicorn", "fastapi")


@contextlib.contextmanager
def private_environment(server_url: str | None) -> Iterator[None]:
    """No analytics, and no proxy between this process and a server on this machine."""
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    is_local = server_url is None or urlsplit(server_url).hostname in ("127.0.0.1", "localhost", "::1")
    # httpx cannot even build a client beside a SOCKS proxy that it lacks a library for, unless it uses none.
    if is_local and any(proxy.lower().startswith("socks") for proxy in getproxies_environment().values()):
        direct = "*"
    changes = {"DO_NOT_TRACK": "1", "no_proxy": direct}
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def import_prefect() -> None:
    """Prefect's first import configures logging, which closes every handler and takes over the root."""
    if "prefect.main" in sys.modules:
        return
    has_own_log = bool(logging.root.handlers)
    # dictConfig closes the handlers that it finds in these two, and there is no public way to spare them.
    listed, named = vars(logging)["_handlerList"], vars(logging)["_handlers"]
    spared = listed[:], dict(named)
    listed.clear()
    with _restored(map(logging.getLogger, _LOGGERS_PREFECT_TAKES)):
        try:
            with held_back():
                importlib.import_module("prefect.main")
        finally:
            listed[:0] = spared[0]
            named.update(spared[1])
            # The user's own flows, later in this process, still get Prefect's console log.
            logging.getLogger("prefect").handlers += [] if has_own_log else logging.root.handlers


@contextlib.contextmanager
def muted(*names: str) -> Iterator[None]:
    """Keep these loggers off the console, and out of the user's own log."""
    loggers = [logging.getLogger(name) for name in names]
    with _restored(loggers):
        for logger in loggers:
            logger.handlers, logger.propagate = [logging.NullHandler()], False
            logger.setLevel(logging.WARNING)
        yield


@contextlib.contextmanager
def _restored(loggers: Iterable[logging.Logger]) -> Iterator[None]:
    before = [(logger, logger.handlers[:], logger.propagate, logger.level) for logger in loggers]
    try:
        yield
    finally:
        for logger, handlers, propagate, level in before:
            logger.handlers, logger.propagate = handlers, propagate
            logger.setLevel(level)
