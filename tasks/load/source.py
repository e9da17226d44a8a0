"""Fetch a file's bytes by path or URL, unpack them, and decode them."""

import bz2
import gzip
import io
import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from charset_normalizer import CharsetMatch, from_bytes

from bakeoff.tasks.errors import InputError, suggest
from bakeoff.tasks.load.limits import check_bytes, check_unpacked
from bakeoff.tasks.redact import redact_text

CHUNK_BYTES = 16_000_000
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
UNPACKERS: dict[bytes | tuple[bytes, ...], Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda packed: pa.CompressedInputStream(packed, "zstd"),
}
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)

# What Windows saves text as. A wider choice only adds look-alikes that garble accents.
ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"),
]


@dataclass(frozen=True)
class Source:
    name: str
    """The file's name, with no folder, host or credentials."""
    suffix: str
    """In lower case, and of the unpacked file."""
    data: bytes


def fetch(location: str) -> Source:
    if "://" in location:
        name = unquote(re.split("[?#]", redact_text(location))[0].rstrip("/").rsplit("/", 1)[-1])
        data = _download(location, name)
    else:
        name, data = Path(location).name, _read_file(Path(location).expanduser())
    try:
        source = _unpacked(name, data)
    except DAMAGE as error:
        raise InputError(f"{name} cannot be unpacked: it is cut off or damaged ({error}).") from None
    if not source.data or source.data.isspace():
        raise InputError(f"{name} is empty. Export the table again.")
    return source


def as_utf8(source: Source) -> tuple[bytes, tuple[str, ...]]:
    """The text in UTF-8, and a note if it was in another encoding."""
    # A table's digits and marks look like chaos beside prose, so none is ruled out for that alone.
    matches = from_bytes(source.data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(matches, key=_unlikeliness, default=None)
    data = b"" if best is None else str(best).encode()
    if best is None or _is_binary(data):
        raise InputError(
            f"{source.name} is binary, or text in an unknown encoding. "
            "Save it as CSV in UTF-8, or as Parquet."
        )
    if best.encoding in ("ascii", "utf_8"):
        return data, ()
    encoding = "cp1252" if "cp1252" in best.could_be_from_charset else best.encoding
    return data, (f"The text is not UTF-8, and was read as {encoding}.",)


def _unlikeliness(match: CharsetMatch) -> tuple[bool, bool, float, bool]:
    """A few accents fit several code pages equally well; the Western one is the commonest."""
    fits = match.could_be_from_charset
    return _is_binary(str(match)[:100].encode()), "utf_8" not in fits, match.chaos, "cp1252" not in fits


def _is_binary(data: bytes) -> bool:
    start = data[:4096]
    return len(start) - len(start.translate(None, bytes([*range(9), *range(14, 27)]))) > len(start) / 20


def _read_file(path: Path) -> bytes:
    try:
        check_bytes(path.name, path.stat().st_size)
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as stream:
            return _read_stream(stream, lambda size: check_bytes(path.name, size))
    except FileNotFoundError:
        offer = suggest(path.name, (other.name for other in path.parent.glob("*")))
        remedy = offer if offer.startswith("Did") else "Check the path."
        raise InputError(f"There is no file {path}. {remedy}") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name the table's file.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _download(url: str, name: str) -> bytes:
    import fsspec

    # Without block_size=0, HTTP is read by ranges, which many servers do not offer.
    options = {"block_size": 0} if url.startswith(("http://", "https://")) else {}
    protocol = url.split("::")[0].split("://")[0]
    if protocol not in fsspec.available_protocols():
        raise InputError(
            f"{redact_text(url)} has an unknown protocol. Give a path, or a URL that fsspec reads."
        )
    try:
        system, path = fsspec.url_to_fs(url)
        with system.open(path, "rb", **options) as stream:
            check_bytes(name, getattr(stream, "size", None) or 0)
            return _read_stream(stream, lambda size: check_bytes(name, size))
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{redact_text(url)} needs another package: {error}") from None
    except Exception as error:
        # Each file system has errors of its own, and their text may quote the credentials in any spelling.
        cause = error.__cause__ or error
        status = getattr(cause, "status", None)
        raise InputError(
            f"{redact_text(url)} cannot be read ({f'HTTP {status}' if status else type(cause).__name__}). "
            "Check the address and your access to it."
        ) from None


def _read_stream(stream: Any, check: Callable[[int], None]) -> bytes:
    held = io.BytesIO()
    while chunk := stream.read(CHUNK_BYTES):
        held.write(chunk)
        check(held.tell())
    return held.getvalue()


def _unpacked(name: str, data: bytes) -> Source:
    inner = PurePosixPath(name.lower())
    stream = next(
        (unpack(io.BytesIO(data)) for mark, unpack in UNPACKERS.items() if data.startswith(mark)), None
    )
    if inner.suffix == ".zip" and data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [
            m for m in archive.namelist() if not m.endswith(("/", ".DS_Store")) and "__MACOSX" not in m
        ]
        if len(members) != 1:
            raise InputError(f"{name} holds {len(members)} files. Unpack it, and name the table's file.")
        inner, stream = PurePosixPath(members[0].lower()), archive.open(members[0])
    elif inner.suffix in PACKED_SUFFIXES:
        inner = inner.with_suffix("")
    if stream is None:
        return Source(name, inner.suffix, data)
    with stream:
        return Source(
            name, inner.suffix, _read_stream(stream, lambda size: check_unpacked(name, len(data), size))
        )
