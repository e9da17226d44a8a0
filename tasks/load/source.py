"""Fetch a file's bytes by path or URL, unpack them, and decode them."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import chardet
from xopen import xopen

from bakeoff.tasks.load.limits import check_bytes, check_unpacked
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.redact import redact_text

CHUNK_BYTES = 16_000_000
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

# What Windows saves text as. A wider choice only adds look-alikes that garble accents.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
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
    except InputError:
        raise
    except Exception as error:  # Each kind of compression has errors of its own.
        raise InputError(f"{name} cannot be unpacked: it is cut off or damaged ({error}).") from None
    if not source.data or source.data.isspace():
        raise InputError(f"{name} is empty. Export the table again.")
    return source


def decoded(source: Source) -> tuple[str, tuple[str, ...]]:
    """The text, and a note if it is not in UTF-8."""
    data = source.data
    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=ENCODINGS, compat_names=False, no_match_encoding=None
    )
    encoding = found["encoding"]
    if encoding is None:
        raise InputError(
            f"{source.name} is binary, or text in an unknown encoding. "
            "Save it as CSV in UTF-8, or as Parquet."
        )
    is_utf8 = encoding in ("ascii", "utf-8", "utf-8-sig")
    notes = () if is_utf8 else (f"The text is not UTF-8, and was read as {encoding}.",)
    return data.decode(encoding), notes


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
    if inner.suffix == ".zip":
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [
            m for m in archive.namelist() if not m.endswith(("/", ".DS_Store")) and "__MACOSX" not in m
        ]
        if len(members) != 1:
            raise InputError(f"{name} holds {len(members)} files. Unpack it, and name the table's file.")
        inner, stream = PurePosixPath(members[0].lower()), archive.open(members[0])
    else:
        inner = inner.with_suffix("") if inner.suffix in PACKED_SUFFIXES else inner
        stream = xopen(io.BytesIO(data), "rb", threads=0)
    with stream:
        unpacked = _read_stream(stream, lambda size: check_unpacked(name, len(data), size))
    return Source(name, inner.suffix, unpacked)
