"""A run in a bucket is written and read through a copy on this machine. A finished run never changes."""

import functools
import hashlib
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bakeoff.tasks.files.location import Location, Url
from bakeoff.tasks.store.files import MANIFEST, writing_to

TRANSFERS = 8


@functools.cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    """Only its owner can read it, and it ends with the process."""
    return tempfile.TemporaryDirectory(prefix="bakeoff-")


def copy_of(run: Url) -> Path:
    return Path(_copies().name, hashlib.sha256(run.text.encode()).hexdigest()[:16], run.name)


def on_disk(run: Location) -> Path:
    """The run's folder, or its copy."""
    if isinstance(run, Path):
        return run
    copy = copy_of(run)

    def download(name: str) -> None:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes((run / name).read_bytes())

    if not (copy / MANIFEST).exists():
        with writing_to(copy), ThreadPoolExecutor(TRANSFERS) as threads:
            # A key in a bucket can hold "..", which would lead out of the copy.
            names = [name for name in run.sizes() if copy.resolve() in (copy / name).resolve().parents]
            list(threads.map(download, set(names) - {MANIFEST}))
            download(MANIFEST)
    return copy


def upload(run: Url) -> None:
    """The manifest goes last: without it, a folder is no run."""
    copy = copy_of(run)

    def send(name: str) -> None:
        (run / name).write_bytes((copy / name).read_bytes())

    names = {path.relative_to(copy).as_posix() for path in copy.rglob("*") if path.is_file()}
    with ThreadPoolExecutor(TRANSFERS) as threads:
        list(threads.map(send, names - {MANIFEST}))
    send(MANIFEST)


def keep_copy(run: Url) -> Path:
    """Move it to a folder that outlasts the process."""
    return Path(shutil.move(copy_of(run), tempfile.mkdtemp(prefix="bakeoff-kept-")))
