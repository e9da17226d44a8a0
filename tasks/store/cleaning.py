"""Delete a store's fits. The store may be a folder of the user's, so only bakeoff's own file names match."""

import contextlib
import re
from pathlib import Path

from bakeoff.tasks.store.files import writing_to

_OWN_FILE = re.compile(r"([0-9a-f]{2})/(\1[0-9a-f]{62}\.fit|\.[0-9a-f]{16}\.draft)")


def clear_fits(store: Path) -> tuple[int, int]:
    """Delete the fits, and the folders that held nothing else. Returns their number and their bytes."""
    folder = store / "fits"
    own = [path for path in folder.glob("??/*") if _OWN_FILE.fullmatch(path.relative_to(folder).as_posix())]
    fits = size = 0
    with writing_to(folder):
        for path in own:
            with contextlib.suppress(FileNotFoundError):
                size += path.stat().st_size
                path.unlink()
                fits += path.suffix == ".fit"
    for parent in {path.parent for path in own}:
        with contextlib.suppress(OSError):
            parent.rmdir()
            folder.rmdir()
    return fits, size
