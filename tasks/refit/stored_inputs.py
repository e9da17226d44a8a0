"""Load again what a finished run was made from. A run stores where its tables are, and not their cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from bakeoff.tasks.config.checks import Place, checked
from bakeoff.tasks.config.config import IN_MEMORY, Config
from bakeoff.tasks.config.document import read_document
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.load.prepare import load_dataset, with_classes
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.model.report import Provenance
from bakeoff.tasks.plan.plan import InMemory, located_paths
from bakeoff.tasks.privacy.redact import HIDDEN
from bakeoff.tasks.store.parquet import reading
from bakeoff.tasks.tables.cells.text import fold

GIVE_THE_CONFIG = (
    'Give the config that made the run with --config PATH. In Python, config={"learners": ...} works too.'
)
_KEPT = ("datasets", "metric", "resampling", "threshold")

GivenConfig = Path | Mapping[str, Any]


def stored_config(folder: Path) -> dict[str, Any]:
    with reading(folder / "config.yaml"):
        return dict(yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8")))


def stored_request(folder: Path, learners: Mapping[str, Any]) -> Request:
    """The run's request, with these learners. The others may have parameters that are hidden in the store."""
    return _request(folder, {"learners": learners}, Path(), _place_in(folder / "config.yaml"))


def request_again(folder: Path, learner: str, config: GivenConfig | None) -> Request:
    """The run's request for one learner. ``config`` gives that learner, and all else that the store hides."""
    if isinstance(config, Path):
        document = read_document(config)
        return _request(folder, document.values, config.parent, document.place)
    if config is not None:
        return _request(folder, config, Path(), _place_in("config"))
    spec = stored_config(folder)["learners"][learner]
    if HIDDEN in str(spec):
        raise InputError(f"The stored config hides a parameter of {learner}. {GIVE_THE_CONFIG}")
    return stored_request(folder, {learner: spec})


def _request(folder: Path, given: Mapping[str, Any], start: Path, place: Place) -> Request:
    values = {
        key: given.get(key, value) if HIDDEN in str(value) else value
        for key, value in stored_config(folder).items()
        if key in _KEPT
    }
    return Request(checked(Config, values | {"learners": given.get("learners")}, place), start, place)


def _place_in(config: Path | str) -> Place:
    return lambda keys: f"{config} ({'.'.join(keys)})"


def dataset_again(
    request: Request,
    in_memory: InMemory,
    name: str,
    fingerprint: str,
    by: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Dataset:
    """The data set, if it is still the one that has this fingerprint."""
    if (spec := request.config.datasets.get(name)) is None:
        raise InputError(f'The config has no data set "{name}". Give the config that made the run.')
    if (dataset := in_memory.datasets.get(name)) is None:
        if spec.path == IN_MEMORY:
            raise InputError(
                f"{name} was passed from Python, so the run does not hold its columns. Call compare again: "
                "its fits are reused, and it takes by= and gives a report with refit()."
            )
        dataset = load_dataset(name, spec.model_copy(update=located_paths(spec, request.folder)), by, columns)
    if dataset.fingerprint != fingerprint and dataset.could_be_classes:
        dataset = with_classes(dataset)
    if dataset.fingerprint != fingerprint and spec.task is not None:
        # The stored task may be the one that the metrics or the learners chose, after the table was loaded.
        datasets = {name: spec.model_copy(update={"task": None})}
        inferred = replace(request, config=request.config.model_copy(update={"datasets": datasets}))
        return dataset_again(inferred, in_memory, name, fingerprint, by, columns)
    if dataset.fingerprint != fingerprint:
        raise InputError(f"The data of {name} has changed since this run. Run the benchmark again.")
    return dataset


def with_other_segments(
    evidence: Evidence, by: Sequence[str], folder: Path, provenance: Provenance
) -> Evidence:
    """The evidence with the segments of just these columns."""
    if by and not evidence.outputs:
        raise InputError(
            f"Segments need per-row predictions, which this run does not have. Leave {option('by')} out."
        )
    asked, outputs = {fold(name) for name in by}, {}
    for name, of_dataset in evidence.outputs.items():
        segments = {
            column: each for column, each in of_dataset.rows.segments.items() if fold(column) in asked
        }
        if len(segments) < len(asked):
            if provenance.command != "run":
                raise InputError(
                    f"This run does not hold that column. Run `bakeoff {provenance.command}` again with "
                    f"{option('by')}."
                )
            request = stored_request(folder, {"dummy": "dummy"})
            segments = dict(dataset_again(request, InMemory(), name, provenance.data[name], by).rows.segments)
        outputs[name] = replace(of_dataset, rows=replace(of_dataset.rows, segments=segments))
    return replace(evidence, outputs=outputs)
