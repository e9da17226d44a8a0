"""Files that the user asks for, at a place of their choice."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.store.files import write_whole, writing_to


def save_bytes(content: bytes, path: Path) -> None:
    if any(
        (folder / "run.json").is_file() and (folder / "scores.parquet").is_file()
        for folder in path.absolute().parents
    ):
        raise InputError(f"{path} is inside a finished run, which is never changed. Choose another place.")
    with writing_to(path):
        if path.exists() and not path.is_file():
            # A pipe or a device must not be replaced, and its reader may stop early.
            with contextlib.suppress(BrokenPipeError):
                path.write_bytes(content)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path.resolve(), content)


def save_in_folder(files: Mapping[str, bytes], folder: Path) -> list[Path]:
    for name, content in files.items():
        save_bytes(content, folder / name)
    return [folder / name for name in files]
