"""The SQLite database of a server that bakeoff starts. It is never the user's own."""

import asyncio
import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from filelock import FileLock

FILE = "prefect.db"
KEPT_RUNS = 100
KEPT_DAYS = 30
"""The database of another Prefect version is deleted when it has not been used for this long."""


def use_database(path: Path) -> None:
    """Prefect knows this setting under two names. Call this before Prefect is imported."""
    for name in ("PREFECT_SERVER_DATABASE_CONNECTION_URL", "PREFECT_API_DATABASE_CONNECTION_URL"):
        os.environ[name] = f"sqlite+aiosqlite:///{path}"


def create(home: Path) -> None:
    """Build a new database aside: one that is cut off, or built twice at once, is broken for good."""
    path = home / FILE
    if path.exists():
        return
    with FileLock(f"{path}.lock"), tempfile.TemporaryDirectory(dir=home, prefix=".new-") as folder:
        if not path.exists():
            draft, whole = Path(folder, "draft.db"), Path(folder, "whole.db")
            # Use a new process: Prefect cannot switch databases within one, and a fork would crash on macOS.
            subprocess.run([sys.executable, "-P", "-m", __name__, str(draft)], check=True)
            sqlite3.connect(draft).execute("VACUUM INTO ?", [str(whole)]).connection.close()
            whole.rename(path)


def prune(home: Path) -> None:
    """Keep the latest runs of this Prefect version, and the databases of versions that are still in use."""
    database = sqlite3.connect(home / FILE, timeout=5)
    # Another run may be writing. The next one will prune.
    with contextlib.closing(database), contextlib.suppress(sqlite3.OperationalError), database:
        database.execute("PRAGMA foreign_keys = ON")
        old = f"SELECT id FROM flow_run ORDER BY created DESC LIMIT -1 OFFSET {KEPT_RUNS}"
        for table in ("log", "artifact", "task_run"):
            database.execute(f"DELETE FROM {table} WHERE flow_run_id IN ({old})")
        database.execute(f"DELETE FROM flow_run WHERE id IN ({old})")
    for other in home.parent.glob(f"prefect-*/{FILE}"):
        with contextlib.suppress(OSError):
            if other.parent != home and time.time() - other.stat().st_mtime > KEPT_DAYS * 86_400:
                shutil.rmtree(other.parent)


if __name__ == "__main__":
    use_database(Path(sys.argv[1]))
    from prefect.server.database import provide_database_interface

    asyncio.run(provide_database_interface().create_db())
