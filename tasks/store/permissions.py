"""Stored files that hold cells are no more readable than the tables that the cells came from."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FilePermissions:
    """Who may read the data, beside its owner."""

    everyone: bool = False
    group: int | None = None

    def mode_in(self, folder: Path) -> int:
        """The permissions for a new file in this folder, before the umask."""
        found = folder.stat()
        new_files_group = found.st_gid if found.st_mode & stat.S_ISGID else os.getegid()
        return 0o666 if self.everyone else 0o660 if new_files_group == self.group else 0o600


def permissions_of(sources: Iterable[str]) -> FilePermissions:
    """Those who may read all of these tables. What came from memory or a URL is the owner's alone."""
    limited = {permissions for permissions in map(_permissions, sources) if not permissions.everyone}
    if not limited:
        return FilePermissions(everyone=True)
    return limited.pop() if len(limited) == 1 else FilePermissions()


def _permissions(source: str) -> FilePermissions:
    if source.lower().startswith("sklearn:"):
        return FilePermissions(everyone=True)
    try:
        path = Path(source).expanduser().resolve()
        needs = [(path.stat(), stat.S_IROTH), *((folder.stat(), stat.S_IXOTH) for folder in path.parents)]
    except OSError:
        return FilePermissions()
    closed = [(found, bit) for found, bit in needs if not found.st_mode & bit]
    if not closed:
        return FilePermissions(everyone=True)
    # The group's permission bits are three bits to the left of those for other users.
    groups = {found.st_gid if found.st_mode & bit << 3 else None for found, bit in closed}
    return FilePermissions(group=groups.pop() if len(groups) == 1 else None)
