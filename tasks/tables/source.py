"""Fetch the bytes of a file or a folder by path or URL, unpack them, and decode them."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import chardet
from xopen import xopen

from bakeoff.tasks.files.file_systems import WEB, file_system
from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.privacy.redact import redact_text
from bakeoff.tasks.tables.limits import check_bytes, check_unpacked

CHUNK_BYTES = 16_000_000
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")

# The encodings that Windows saves text in. With more to choose from, detection gets accents wrong.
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


@dataclass(frozen=True)
class Folder:
    name: str
    files: Mapping[str, bytes]
    """The Parquet files, by their path within the folder."""
    skipped: tuple[str, ...]


def fetch(location: str) -> Source | Folder:
    if "://" in location:
        name = unquote(re.split("[?#]", redact_text(location))[0].rstrip("/").rsplit("/", 1)[-1])
        with file_system(location) as (system, path):
            is_web = location.startswith(tuple(f"{protocol}://" for protocol in WEB))
            if not is_web and system.isdir(path):
                return _read_folder(name, system, path)
            # Without block_size=0, HTTP is read by ranges, which many servers do not offer.
            with system.open(path, "rb", **({"block_size": 0} if is_web else {})) as stream:
                check_bytes(name, getattr(stream, "size", None) or 0)
                data = _read_stream(stream, lambda size: check_bytes(name, size))
    elif isinstance(local := _read_path(Path(location).expanduser()), Folder):
        return local
    else:
        name, data = Path(location).name, local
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


def _read_path(path: Path) -> bytes | Folder:
    try:
        if path.is_dir():
            import fsspec

            return _read_folder(path.resolve().name, fsspec.filesystem("file"), str(path.resolve()))
        check_bytes(path.name, path.stat().st_size)
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as stream:
            return _read_stream(stream, lambda size: check_bytes(path.name, size))
    except FileNotFoundError:
        offer = suggest(path.name, (other.name for other in path.parent.glob("*")))
        remedy = offer if offer.startswith("Did") else "Check the path."
        raise InputError(f"There is no file {path}. {remedy}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _read_folder(name: str, system: Any, path: str) -> Folder:
    root = path.rstrip("/") + "/"
    found = {part.removeprefix(root): about for part, about in system.find(path, detail=True).items()}
    if any("_delta_log/" in part or ".hoodie/" in part or part.endswith(".metadata.json") for part in found):
        raise InputError(
            f"{name} is a Delta, Hudi or Iceberg table, whose files may hold deleted rows. "
            "Export its current rows as Parquet."
        )
    # Writers add files such as _SUCCESS and .crc, which hold no rows. A partition may be named _day=1.
    visible = [part for part in found if not re.search(r"(^|/)(\.|_[^=/]*(/|$))", part)]
    # Hive and Athena write files with no suffix.
    parts = [
        part
        for part in visible
        if part.lower().endswith(PARQUET_SUFFIXES) or system.cat_file(root + part, 0, 4) == b"PAR1"
    ]
    if not parts:
        raise InputError(f"{name} is a folder with no Parquet files. Name the table's file.")
    check_bytes(name, sum(found[part]["size"] for part in parts))
    # Dask numbers its files without leading zeros, and part.2 comes before part.10.
    parts.sort(key=lambda part: re.sub(r"\d+", lambda digits: digits[0].zfill(20), part))
    skipped = tuple(sorted(set(visible) - set(parts)))
    return Folder(name, {part: system.cat_file(root + part) for part in parts}, skipped)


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
