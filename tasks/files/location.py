"""Where a store keeps a file: a ``Path`` on this machine, or a ``Url`` with the methods of ``Path`` it needs.

fsspec's own ``exists`` and ``glob`` take a lost connection for a missing file. A gate would then see a first
run and pass, so here each such failure is an error.
"""

import contextlib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from bakeoff.tasks.files.file_systems import file_system
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.privacy.redact import public_text


@dataclass(frozen=True, order=True)
class Url:
    text: str

    def __str__(self) -> str:
        return self.text

    def __truediv__(self, name: str) -> "Url":
        return Url(f"{self.text}/{name}") if name else self

    @property
    def name(self) -> str:
        return self.text.rpartition("/")[2]

    @property
    def parent(self) -> "Url":
        return Url(self.text.rpartition("/")[0]) if self.text.count("/") > 2 else self

    def absolute(self) -> "Url":
        return self

    resolve = absolute

    def is_file(self) -> bool:
        with self._reached() as (files, path), contextlib.suppress(FileNotFoundError):
            return bool(files.info(path)["type"] == "file")
        return False

    def glob(self, pattern: str) -> list["Url"]:
        """Files only."""
        return [self / name for name in self.sizes() if PurePosixPath("/", name).match(f"/{pattern}")]

    def sizes(self) -> dict[str, int]:
        """Of all files below this folder, by their paths from it."""
        with self._reached() as (files, path), contextlib.suppress(FileNotFoundError):
            found, start = files.find(path, detail=True), f"{path}/"
            inside = (name for name in found if name.startswith(start) and not name.endswith("/"))
            return {name.removeprefix(start): found[name]["size"] for name in inside}
        return {}

    def read_bytes(self) -> bytes:
        with self._reached() as (files, path), contextlib.suppress(FileNotFoundError):
            return bytes(files.cat_file(path))
        raise FileNotFoundError(self.text)

    def write_bytes(self, content: bytes) -> None:
        """A bucket shows the file whole or not at all."""
        with self._reached("written") as (files, path):
            try:
                files.pipe_file(path, content)
            except FileNotFoundError:
                # Some file systems need the folders first. A missing bucket is not made.
                files.info("/".join(path.split("/")[: 1 + path.startswith("/")]))
                files.makedirs(path.rpartition("/")[0], exist_ok=True)
                files.pipe_file(path, content)

    def delete(self, names: Collection[str]) -> None:
        with self._reached("written") as (files, path):
            if names:
                files.rm([f"{path}/{name}" for name in names])

    @contextlib.contextmanager
    def _reached(self, done: str = "read") -> Iterator[tuple[Any, str]]:
        with file_system(self.text, done) as (files, path):
            files.invalidate_cache()  # Another run may have written since.
            yield files, path


Location = Path | Url


def location(place: str | os.PathLike[str] | Url) -> Location:
    """
    >>> location("s3://bucket/store/") / "runs", location("file:///data/store").parts
    (Url(text='s3://bucket/store/runs'), ('/', 'data', 'store'))
    """
    text = str(place) if isinstance(place, Url) else os.fspath(place).removeprefix("file://")
    if "://" not in text:
        return Path(text).expanduser()
    if public_text(text) != text:
        raise InputError(
            f"{public_text(text)} may hold a secret, which reports and Prefect would show. Give credentials "
            "in the environment, as with AWS_ACCESS_KEY_ID, or in fsspec's settings."
        )
    return Url(text.rstrip("/"))
