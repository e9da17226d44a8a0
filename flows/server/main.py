"""The process of a Prefect server, on a socket that it is handed."""

import gc
import os
import select
import socket
import sys
from pathlib import Path

from bakeoff.flows.server import database
from bakeoff.flows.server.process import LOGIN_VARIABLE

_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "250",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_TEMPORARY_SETTINGS = {
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}


def serve(is_temporary: bool, home: Path, listener: socket.socket) -> None:
    _use_own_settings(is_temporary, home)
    # Collecting garbage during large imports finds none, and takes a fifth of their time.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    # The server starts early and may not be needed, so it builds no database until the first request.
    if not (home / database.FILE).exists():
        select.select([listener], [], [])
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    database.create(home)
    if is_temporary:
        database.prune(home)
    app = create_app(ephemeral=is_temporary, final=True)
    gc.freeze()
    gc.enable()
    config = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])


def _use_own_settings(is_temporary: bool, home: Path) -> None:
    """The user's settings may name their own database or message broker, which this server must not touch."""
    for name in [name for name in os.environ if name.upper().startswith("PREFECT_")]:
        del os.environ[name]
    os.chdir("/")  # Prefect also reads settings from files in the working folder.
    os.environ.update(
        _SETTINGS | (_TEMPORARY_SETTINGS if is_temporary else {}),
        PREFECT_HOME=str(home),
        PREFECT_SERVER_API_AUTH_STRING=os.environ.pop(LOGIN_VARIABLE),
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"),
    )
    database.use_database(home / database.FILE)


if __name__ == "__main__":
    serve(sys.argv[1] == "temporary", Path(sys.argv[2]), socket.socket(fileno=int(sys.argv[3])))
