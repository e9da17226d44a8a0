"""What all files share: a format version, safe names and whole writes."""

import contextlib
import errno
import hashlib
import os
import re
import secrets
from collections.abc import Iterator, Mapping

from bakeoff.tasks.files.location import Location, Url
from bakeoff.tasks.model.messages import InputError

FORMAT = 1
MANIFEST, SCORES = "run.json", "scores.parquet"
"""Every run has these."""
LONGEST_NAME_BYTES = 100


@contextlib.contextmanager
def writing_to(place: str | Location) -> Iterator[None]:
    """Turn a failure to write into an error that names the place and the remedy."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        is_full = error.errno in {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
        remedy = (
            "Free some space, and run the same command again. Finished fits and runs are kept."
            if is_full
            else "Choose a place that you can write to."
        )
        raise InputError(f"Cannot write to {place}: {cause}. {remedy}") from None


def write_whole(path: Location, content: bytes, mode: int = 0o666) -> None:
    """Readers see the old file or the new one, never a part."""
    if isinstance(path, Url):
        path.write_bytes(content)
        return
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        draft.touch(mode)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_format(path: Location, number: object) -> None:
    if not str(number).isdigit():
        raise InputError(f"{path} has no format version, so bakeoff did not write it. Check the path.")
    if int(str(number)) > FORMAT:
        raise InputError(f"{path} has format {number}; this bakeoff reads format {FORMAT}. Upgrade bakeoff.")


def folder_name(name: str) -> str:
    """A name as one part of a path. Names that had to be changed stay apart by a hash.

    >>> folder_name("churn"), folder_name("../x")
    ('churn', 'x-d6b96a97')
    """
    plain = re.sub(r"[^\w.-]+", "-", name).strip(".-")
    plain = plain.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore")
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return name if plain == name else f"{plain}-{digest}".lstrip("-")


def save_bytes(content: bytes, path: Location) -> None:
    folder = path.absolute()
    while folder != (folder := folder.parent):
        if all((folder / name).is_file() for name in (MANIFEST, SCORES)):
            raise InputError(
                f"{path} is inside a finished run, which is never changed. Choose another place."
            )
    with writing_to(path):
        if isinstance(path, Url) or (path.exists() and not path.is_file()):
            # A pipe or a device must not be replaced, and its reader may stop early.
            with contextlib.suppress(BrokenPipeError):
                path.write_bytes(content)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path.resolve(), content)


def save_in_folder(files: Mapping[str, bytes], folder: Location) -> list[Location]:
    for name, content in files.items():
        save_bytes(content, folder / name)
    return [folder / name for name in files]
