"""Reach a Dask scheduler, or start one."""

import contextlib
from collections.abc import Iterator
from typing import Any

from distributed import Client, LocalCluster

from bakeoff.flows.executors.gpus import visible_gpus
from bakeoff.flows.executors.local import usable_cores
from bakeoff.flows.server.quiet import muted
from bakeoff.tasks.model.messages import InputError

CONNECT_SECONDS = 10
HOST = "127.0.0.1"

# Dask gives each of these a handler of its own.
_LOGGERS = ("distributed", "distributed.client", "distributed.gc", "tornado.application")


@contextlib.contextmanager
def connect(cluster: Any, workers: int | None) -> Iterator[Client]:
    """A client for an address, a cluster object or ``local``. A client of the user's is left open."""
    if isinstance(cluster, Client):
        if cluster.status != "running" or cluster.asynchronous:
            raise InputError("cluster: this Client is closed or asynchronous. Pass a plain, open one.")
        yield cluster
        return
    with muted(*_LOGGERS), contextlib.ExitStack() as stack:
        if isinstance(cluster, str) and cluster.lower() == "local":
            cluster = stack.enter_context(_local_cluster(workers or usable_cores()))
        yield stack.enter_context(contextlib.closing(_connected(cluster)))


def _local_cluster(threads: int) -> Any:
    """In this process, so it ends with it. Its throwaway TLS keys keep the machine's other users out."""
    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=1,
        threads_per_worker=threads,
        processes=False,
        memory_limit=0,
        resources={"GPU": len(visible_gpus())},
        host=HOST,
        protocol="tls://",
        security=True,
        dashboard_address=f"{HOST}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=False,
    )


class _Client(Client):
    def start(self, **options: Any) -> None:
        """Dask leaves a failed client to the garbage collector, where its closing can block the next one."""
        try:
            super().start(**options)  # type: ignore[no-untyped-call]
        except Exception:
            self.close()  # type: ignore[no-untyped-call]
            raise


def _connected(cluster: Any) -> Client:
    try:
        return _Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = str(error).splitlines()[0].rstrip(".") if str(error) else type(error).__name__
        raise InputError(
            f"Cannot reach a Dask scheduler at {cluster}: {cause}. Check that it runs, that the address is "
            "like tcp://HOST:8786, and for tls:// that Dask's TLS settings are there."
        ) from None
