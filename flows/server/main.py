"""The process of a Prefect server, on a socket that it is handed."""

import asyncio
import gc
import os
import select
import socket
import sqlite3
import sys
import tempfile
import traceback
from pathlib import Path


def serve(is_temporary: bool, listener: socket.socket) -> None:
    # Collecting garbage in the midst of large imports finds none, and takes a fifth of their time.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    # It may have been started on a guess: touch no database until someone asks for it.
    select.select([listener], [], [])
    _create_database()
    app = create_app(ephemeral=is_temporary, final=True)
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _create_database() -> None:
    """Build a new SQLite database aside: one that is cut off, or built twice at once, is broken for good."""
    from filelock import FileLock
    from prefect.settings import get_current_settings
    from sqlalchemy import make_url

    secret = get_current_settings().server.database.connection_url
    url = make_url(secret.get_secret_value() if secret else "")
    if url.get_backend_name() != "sqlite" or not url.database or ":memory:" in url.database:
        return
    path = Path(url.database)
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=path.parent, prefix=".new-") as folder:
        if not path.exists():
            draft, whole = Path(folder, "draft.db"), Path(folder, "whole.db")
            _migrate(url.set(database=str(draft)).render_as_string())
            sqlite3.connect(draft).execute("VACUUM INTO ?", [str(whole)]).connection.close()
            whole.rename(path)


def _migrate(url: str) -> None:
    """In a fork, since Prefect keeps to the first database that a process opens."""
    from prefect.server.database import provide_database_interface
    from prefect.settings import temporary_settings

    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            sys.exit(1)
        return
    try:
        with temporary_settings({"server.database.connection_url": url}):
            asyncio.run(provide_database_interface().create_db())
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    serve(sys.argv[1] == "temporary", socket.socket(fileno=int(sys.argv[2])))
