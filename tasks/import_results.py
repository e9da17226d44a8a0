"""Analyse and store evidence that was made elsewhere: scores, predictions, or scores of test items."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import BaseModel, Field

from bakeoff.tasks.config.checks import Place, checked
from bakeoff.tasks.config.config import DEFAULT_STORE, Store, table_name
from bakeoff.tasks.config.dataset import Reading
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.learners.libraries import installed_versions
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import Provenance, ReportData
from bakeoff.tasks.privacy.redact import redact
from bakeoff.tasks.publish import earlier_evidence, now, statistics, write_report, write_scores
from bakeoff.tasks.store.permissions import permissions_of
from bakeoff.tasks.store.record import Record
from bakeoff.tasks.store.runs import benchmark_folder, drafting, run_id
from bakeoff.tasks.tables.table import Table, read_table

How = TypeVar("How", bound=BaseModel)


class StoreOptions(Analysis):
    name: str = Field(min_length=1)
    store: Store = Path(DEFAULT_STORE)


def import_results(
    command: str,
    source: str | Sequence[str],
    reading: type[How],
    read: Callable[[How], Evidence],
    options: Mapping[str, Any],
    place: Place,
    is_named: bool = True,
) -> ReportData:
    """``options`` holds the name, those of the analysis, and those of ``reading``, all on one level."""
    started = now()
    together = type("Options", (reading, StoreOptions), {"__module__": __name__})
    checked(together, options, place)
    how = checked(reading, {k: v for k, v in options.items() if k in reading.model_fields}, place)
    storage = checked(
        StoreOptions, {k: v for k, v in options.items() if k in StoreOptions.model_fields}, place
    )
    analysis = Analysis(**storage.model_dump(exclude={"name", "store"}))
    earlier = earlier_evidence(storage.store, storage.name, analysis, is_named=is_named)
    evidence = replace(read(how), run=run_id(started))
    if analysis.by and not evidence.outputs:
        raise InputError(
            f"{option('by')} needs a result for each row. Use `bakeoff predictions` or `bakeoff items`."
        )
    settings = how.model_dump(exclude_defaults=True) | analysis.model_dump(exclude_defaults=True)
    sources = [source] if isinstance(source, str) else list(source)
    origin = {"name": storage.name, command: sources[0] if len(sources) == 1 else sources}
    config = redact(origin | settings | {"alpha": analysis.alpha})
    provenance = Provenance(
        started=started.isoformat(timespec="seconds"),
        command=command,
        config=config,
        data={
            str(name): _fingerprint(scores) for name, scores in evidence.fits.groupby("dataset", sort=False)
        },
        versions=installed_versions(["bakeoff", "numpy", "scipy", "pandas"]),
    )
    permissions = permissions_of(sources)
    folder = benchmark_folder(storage.store, storage.name) / evidence.run
    record = Record(
        storage.name, evidence, analysis, provenance, earlier, config=config, permissions=permissions
    )
    with drafting(folder):
        return write_report(statistics(write_scores(record, folder)))


def import_files(
    command: str,
    sources: Sequence[str],
    reading: type[How],
    read: Callable[[Mapping[str, Table], How], Evidence],
    options: Mapping[str, Any],
    place: Place,
) -> ReportData:
    """``read`` gets the tables by their paths. Several files are stored under the command's name."""
    of_file = {key: value for key, value in options.items() if key in Reading.model_fields}
    others = {"name": table_name(sources[0]) if len(sources) == 1 else command}
    others |= {key: value for key, value in options.items() if key not in of_file}
    spelling = checked(Reading, of_file, place)

    def read_all(how: How) -> Evidence:
        return read({source: read_table(source, spelling, keep_text=True) for source in sources}, how)

    return import_results(command, sources, reading, read_all, others, place, is_named="name" in options)


def _fingerprint(scores: pd.DataFrame) -> str:
    """That of the rows where it is known, and else that of the scores."""
    if isinstance(key := scores["data_key"].iloc[0], str):
        return key
    return hashlib.sha256(scores["score"].sort_values().to_numpy().tobytes()).hexdigest()
