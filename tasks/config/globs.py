"""A path with ``*``, ``?`` or ``[...]`` in ``datasets`` makes one data set for each file that it matches."""

import glob
import os
import re
from collections import Counter
from pathlib import Path

from bakeoff.tasks.config.checks import Place, refusal
from bakeoff.tasks.config.config import Config, is_local_path, table_name


def with_globs_expanded(config: Config, folder: Path, place: Place) -> Config:
    """Each file gets the entry's options, and is named after itself. Paths start from ``folder``."""
    patterns = {name: spec.path for name, spec in config.datasets.items() if _is_pattern(spec.path, folder)}
    datasets = {}
    for name, spec in config.datasets.items():
        if name not in patterns:
            datasets[name] = spec
            continue
        files, at = _matching(spec.path, folder), place(("datasets", name))
        if not files:
            raise refusal(at, f'no file matches "{spec.path}" in {folder.absolute()}. Check the pattern.')
        for dataset, file in zip(_names(files), files, strict=True):
            # Two entries may read the same files in different ways, such as with different targets.
            is_named = name != table_name(spec.path) and not name.startswith(f"{table_name(spec.path)} (")
            called = f"{name}/{dataset}" if is_named and len(config.datasets) > 1 else dataset
            if called in datasets or called in config.datasets.keys() - patterns.keys():
                raise refusal(
                    at, f'two data sets would be named "{called}". Name each entry, as in `old: {spec.path}`.'
                )
            datasets[called] = spec.model_copy(update={"path": file})
    return config.model_copy(update={"datasets": datasets})


def _is_pattern(path: str, folder: Path) -> bool:
    """A file that really has such a name, like ``sales[2024].csv``, is not a pattern."""
    has_wildcard = is_local_path(path) and re.search(r"[*?]|\[.+\]", path) is not None
    return has_wildcard and not (folder / Path(path).expanduser()).exists()


def _matching(pattern: str, folder: Path) -> list[str]:
    # Path.glob would refuse absolute patterns, and match hidden files.
    found = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    # Excel keeps a lock file, "~$NAME", beside a workbook that is open.
    return sorted(
        file for file in found if (folder / file).is_file() and not Path(file).name.startswith("~$")
    )


def _names(files: list[str]) -> list[str]:
    """The usual names. Files that would share one are named by the part of their paths that differs."""
    counts = Counter(map(table_name, files))
    shared = os.path.commonpath([Path(file).parent for file in files])
    return [
        table_name(file) if counts[table_name(file)] == 1 else str(Path(file).relative_to(shared))
        for file in files
    ]
