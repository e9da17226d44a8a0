"""Finished fits, a file each, kept for reuse. Deleting them loses no run."""

import contextlib
import itertools
import json
import os
import re
import struct
import tempfile
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from bakeoff.tasks.files.location import Location, Url
from bakeoff.tasks.fit.messages import FitResult
from bakeoff.tasks.learners.learner import Reads
from bakeoff.tasks.model.messages import InputError, Note, as_note
from bakeoff.tasks.model.rows import Prediction
from bakeoff.tasks.store.copies import TRANSFERS
from bakeoff.tasks.store.files import FORMAT, write_whole, writing_to
from bakeoff.tasks.store.permissions import FilePermissions
from bakeoff.tasks.store.runs import create_store

_MAGIC = b"bakeoff fit\n"
_HEAD = struct.Struct(f"<{len(_MAGIC)}sII")
"""The magic, the format version, and a CRC-32 of the Arrow stream that follows."""
_FACTS = ("fit_seconds", "predict_seconds", "timing", "chosen", "threshold")
_READS = ("reads", "inputs")
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
MISSES_BEFORE_LISTING = 100
"""Each fit that a bucket lacks costs a request. A list of all fits costs one for each thousand stored."""


def encode(key: str, result: FitResult) -> bytes:
    assert result.prediction is not None
    arrays = {name: array for name, array in vars(result.prediction).items() if array is not None}
    facts: dict[str, Any] = {"key": key} | {name: getattr(result, name) for name in _FACTS}
    facts["warnings"] = {note: as_note(note).full for note in result.warnings}
    facts |= {name: vars(reads) for name in _READS if (reads := getattr(result, name))}
    batch = pa.record_batch(
        {name: _column(array) for name, array in arrays.items()}, metadata={"bakeoff": json.dumps(facts)}
    )
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema, options=_COMPRESSED) as stream:
        stream.write_batch(batch)
    body = memoryview(sink.getvalue())
    return b"".join([_HEAD.pack(_MAGIC, FORMAT, zlib.crc32(body)), body])


def decode(content: bytes) -> tuple[str, FitResult]:
    """The key and the result. The bytes must have passed the checksum."""
    batch = pa.ipc.open_stream(memoryview(content)[_HEAD.size :]).read_next_batch()
    facts = json.loads(batch.schema.metadata[b"bakeoff"])
    key = facts.pop("key")
    for name in _READS:
        if reads := facts.get(name):
            facts[name] = Reads(tuple(map(tuple, reads["items"])), reads["salt"], reads["digest"])
    prediction = Prediction(**{name: _array(batch[name]) for name in batch.schema.names})
    facts["warnings"] = tuple(Note(text, full=full) for text, full in facts["warnings"].items())
    return key, FitResult("ok", prediction, **facts)


def _column(array: Any) -> pa.Array:
    flat = pa.array(np.ravel(array))
    return flat if array.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, array.shape[1])


def _array(column: pa.Array) -> Any:
    is_matrix = pa.types.is_fixed_size_list(column.type)
    return column.values.to_numpy().reshape(len(column), -1) if is_matrix else column.to_numpy()


class FitStore:
    """The fits of a store on this machine."""

    def __init__(self, store: Location, permissions: FilePermissions) -> None:
        self._folder, self._permissions = store / "fits", permissions

    def get(self, key: str) -> FitResult | None:
        """Nothing where the fit is absent or damaged."""
        content = self._read(key)
        head = _HEAD.pack(_MAGIC, FORMAT, zlib.crc32(memoryview(content)[_HEAD.size :]))
        if len(content) <= _HEAD.size or not content.startswith(head):
            return None
        stored_key, result = decode(content)
        return result if stored_key == key else None

    def put(self, key: str, content: Callable[[], bytes]) -> None:
        path = Path(str(self._path(key)))
        # `bakeoff clean` may take the folder away at any moment.
        with writing_to(self._folder), contextlib.suppress(FileNotFoundError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content(), self._permissions.mode_in(path.parent))

    def close(self) -> None:
        """Wait until all that was put is stored."""

    def _read(self, key: str) -> bytes:
        with contextlib.suppress(OSError):
            return self._path(key).read_bytes()
        return b""

    def _path(self, key: str) -> Location:
        return self._folder / key[:2] / f"{key}.fit"


class _BucketFitStore(FitStore):
    """No fit waits for an upload, and a run goes on without a bucket that has failed."""

    _folder: Url

    def __init__(self, store: Url, permissions: FilePermissions) -> None:
        super().__init__(store, permissions)
        self._uploads, self._is_lost = ThreadPoolExecutor(TRANSFERS), False
        self._unsent: dict[str, Callable[[], bytes]] = {}
        self._misses = itertools.count(1)
        self._listed: set[str] | None = None

    def put(self, key: str, content: Callable[[], bytes]) -> None:
        self._uploads.submit(self._send, key, content)

    def close(self) -> None:
        """Uploads that failed are tried once more."""
        self._uploads.shutdown()
        unsent, self._unsent, self._is_lost = self._unsent, {}, False
        with ThreadPoolExecutor(TRANSFERS) as threads:
            threads.map(self._send, unsent, unsent.values())

    def _read(self, key: str) -> bytes:
        if self._is_lost or (self._listed is not None and key not in self._listed):
            return b""
        try:
            content = super()._read(key)
        except InputError:
            self._is_lost = True
            return b""
        if not content and next(self._misses) == MISSES_BEFORE_LISTING:
            threading.Thread(target=self._list, daemon=True).start()
        return content

    def _list(self) -> None:
        with contextlib.suppress(InputError):
            self._listed = {Path(name).stem for name in self._folder.sizes()}

    def _send(self, key: str, content: Callable[[], bytes]) -> None:
        if not self._is_lost:
            with contextlib.suppress(InputError):
                self._path(key).write_bytes(content())
                return
        self._is_lost, self._unsent[key] = True, content


def fits_in(store: Location, permissions: FilePermissions) -> FitStore:
    return _BucketFitStore(store, permissions) if isinstance(store, Url) else FitStore(store, permissions)


class Spool:
    """A run's own fits, kept out of memory in a temporary file that ``bakeoff clean`` cannot delete."""

    def __init__(self, store: Location) -> None:
        create_store(store)
        self._store = store if isinstance(store, Path) else Path(tempfile.gettempdir())
        self._lock = threading.Lock()
        with writing_to(self._store):
            self._file = tempfile.TemporaryFile(dir=self._store)  # noqa: SIM115

    def add(self, content: bytes) -> slice:
        with self._lock, writing_to(self._store):
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(content)
            self._file.flush()
        return slice(start, start + len(content))

    def content(self, span: slice) -> bytes:
        with self._lock:
            self._file.seek(span.start)
            return self._file.read(span.stop - span.start)

    def read(self, span: slice) -> Prediction:
        prediction = decode(self.content(span))[1].prediction
        assert prediction is not None
        return prediction

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):  # A full disk refuses the last flush again.
            self._file.close()


_OWN_FILE = re.compile(r"([0-9a-f]{2})/(\1[0-9a-f]{62}\.fit|\.[0-9a-f]{16}\.draft)")


def clear_fits(store: Location) -> tuple[int, int]:
    """Delete the fits, and the folders that held nothing else. Returns their number and their bytes."""
    folder = store / "fits"
    if isinstance(folder, Url):
        sizes = {name: size for name, size in folder.sizes().items() if _OWN_FILE.fullmatch(name)}
        folder.delete(sizes)
        return len(sizes), sum(sizes.values())
    fit_files = [
        path for path in folder.glob("??/*") if _OWN_FILE.fullmatch(path.relative_to(folder).as_posix())
    ]
    fits = size = 0
    with writing_to(folder):
        for path in fit_files:
            with contextlib.suppress(FileNotFoundError):
                size += path.stat().st_size
                path.unlink()
                fits += path.suffix == ".fit"
    for parent in {path.parent for path in fit_files}:
        with contextlib.suppress(OSError):
            parent.rmdir()
            folder.rmdir()
    return fits, size
