"""The run folders of a store. A run appears whole, and is never changed after that."""

import contextlib
import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from bakeoff.tasks.files.location import Location, Url, location
from bakeoff.tasks.model.messages import InputError, option, suggest
from bakeoff.tasks.store.copies import copy_of, keep_copy, upload
from bakeoff.tasks.store.files import MANIFEST, folder_name, writing_to

_DRAFTS = ".drafts"
_RUN_ID = re.compile(r"\d{8}-\d{6}-\d{3}[0-9a-f]{4}")


def run_id(started: datetime) -> str:
    """Sorts by time."""
    return f"{started:%Y%m%d-%H%M%S}-{started.microsecond // 1000:03d}{secrets.token_hex(2)}"


def create_store(path: Location) -> None:
    """Make the store's folder. Git ignores a new or empty one, unless it is the working directory."""
    if isinstance(path, Url):
        (path / ".bakeoff").write_bytes(b"Each run writes this first, to check that it can.\n")
        return
    with writing_to(path):
        path.mkdir(parents=True, exist_ok=True)
        if not any(path.iterdir()) and not path.samefile("."):
            (path / ".gitignore").write_text("# Written by bakeoff: runs hold values from your data.\n*\n")


def benchmark_folder(store: Location, name: str) -> Location:
    return store.absolute() / "runs" / folder_name(name)


def runs_in(benchmark: Location) -> list[Location]:
    """Oldest first."""
    return sorted((manifest.parent for manifest in benchmark.glob(f"*/{MANIFEST}")), key=str)


def all_runs(runs: Location) -> list[Location]:
    """Those of all benchmarks in STORE/runs, oldest first."""
    return sorted((manifest.parent for manifest in runs.glob(f"*/*/{MANIFEST}")), key=lambda run: run.name)


def store_of(run: Location) -> Location:
    return run.parent.parent.parent


def runs_of(store: Location, name: str) -> list[Location]:
    """The runs of a benchmark, by its name or its folder's, oldest first. There is at least one."""
    if runs := runs_in(benchmark_folder(store, name)):
        return runs
    names = sorted({run.parent.name for run in all_runs(store / "runs")})
    remedy = suggest(name, names) if names else f"Run it first, or name its store with {option('store')}."
    raise InputError(f'{store} holds no run of "{name}". {remedy}')


def find_run(benchmark: Location, run: str, folder: Path = Path()) -> Location:
    """A run by its id, or by its path from ``folder``."""
    runs = {path.name: path for path in runs_in(benchmark)}
    given = location(run)
    for found in (runs.get(run), folder / given if isinstance(given, Path) else given):
        if found is not None and (found / MANIFEST).is_file():
            return found
    remedy = f"The latest is {max(runs)}." if runs else f"{benchmark} holds none yet."
    raise InputError(
        f'There is no run "{run}". Give {option("baseline_run")} a run\'s id, its folder, or "previous". '
        f"{remedy}"
    )


def draft_of(final: Location) -> Path:
    """Where the run at STORE/runs/NAME/RUN is written before it is complete."""
    return copy_of(final) if isinstance(final, Url) else final.parents[2] / _DRAFTS / final.name


def keep_draft(final: Location) -> Path:
    """Move it to where it will not be deleted with the run."""
    draft = draft_of(final)
    return keep_copy(final) if isinstance(final, Url) else draft.rename(draft.with_suffix(".unfinished"))


def drafting(final: Location) -> contextlib.AbstractContextManager[Path]:
    """A folder to fill, which becomes ``final`` unless the block raises."""
    return _uploaded(final) if isinstance(final, Url) else _renamed(final)


@contextlib.contextmanager
def _uploaded(final: Url) -> Iterator[Path]:
    with writing_to(draft := draft_of(final)):
        draft.mkdir(parents=True)
    yield draft
    try:
        upload(final)
    except InputError as error:
        kept = (
            f"The run is kept in {keep_copy(final)}. Copy it to {final}, with {MANIFEST} last, or run again."
        )
        raise InputError(f"{error} {kept}") from None


@contextlib.contextmanager
def _renamed(final: Path) -> Iterator[Path]:
    store, draft = final.parents[2], draft_of(final)
    create_store(store)
    with writing_to(store):
        draft.parent.mkdir(exist_ok=True)
        with _locked(draft.parent, fcntl.LOCK_SH):
            try:
                draft.mkdir()
                yield draft
                for path in [*draft.rglob("*"), draft]:
                    _sync(path)
                final.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(final)
            finally:
                shutil.rmtree(draft, ignore_errors=True)


def clear_drafts(store: Location) -> int:
    """Delete what killed runs left behind, unless a run is being written. Returns the bytes freed."""
    size = 0
    drafts = store / _DRAFTS
    if isinstance(drafts, Url) or not drafts.is_dir():
        return 0
    with (
        contextlib.suppress(FileNotFoundError, BlockingIOError),
        _locked(drafts, fcntl.LOCK_EX | fcntl.LOCK_NB),
    ):
        for draft in drafts.iterdir():
            if not _RUN_ID.fullmatch(draft.name) or draft.is_symlink():
                continue
            size += sum(path.stat().st_size for path in draft.rglob("*"))
            shutil.rmtree(draft, ignore_errors=True)
    return size


@contextlib.contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _sync(path: Path) -> None:
    """So that a power cut cannot leave a finished run with empty files."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
