"""The runs that ended without a result while nobody was watching, for ``bakeoff history``."""

import contextlib
from datetime import UTC, datetime

from bakeoff.tasks.files.location import Location
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.report import FailedRun
from bakeoff.tasks.store.files import save_bytes
from bakeoff.tasks.store.record import read_json
from bakeoff.tasks.store.runs import benchmark_folder, create_store, run_id

_SUFFIX = ".failed.json"


def record_failure(store: Location, name: str, cause: str) -> None:
    now = datetime.now(UTC)
    content = FailedRun(ended=now.isoformat(timespec="seconds"), cause=cause).model_dump_json(indent=2)
    with contextlib.suppress(InputError):  # The store may be what failed.
        create_store(store)
        save_bytes(content.encode(), benchmark_folder(store, name) / f"{run_id(now)}{_SUFFIX}")


def failed_runs(benchmark: Location) -> list[FailedRun]:
    """Oldest first."""
    names = sorted(path.name for path in benchmark.glob(f"*{_SUFFIX}"))
    return [read_json(benchmark / name, FailedRun) for name in names]
