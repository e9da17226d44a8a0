"""Load again what a finished run was made from. A run stores where its tables are, and not their cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from bakeoff.tasks.config.checks import checked
from bakeoff.tasks.config.config import Config
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.load.prepare import load_dataset, with_classes
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.plan.plan import InMemory, located_paths
from bakeoff.tasks.store.parquet import reading

IN_MEMORY = "(in memory)"
"""What stands for the path of data that a Python caller passed."""


def stored_config(folder: Path) -> dict[str, Any]:
    with reading(folder / "config.yaml"):
        return dict(yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8")))


def stored_request(folder: Path, learners: Mapping[str, Any]) -> Request:
    """The run's request, with these learners. The others may have parameters that are hidden in the store."""

    def place(keys: Sequence[str]) -> str:
        return f"{folder / 'config.yaml'} ({'.'.join(keys)})"

    kept = ("datasets", "metric", "resampling")
    values = {key: value for key, value in stored_config(folder).items() if key in kept}
    return Request(checked(Config, values | {"learners": learners}, place), place=place)


def dataset_again(
    request: Request, in_memory: InMemory, name: str, fingerprint: str, by: Sequence[str] = ()
) -> Dataset:
    """The data set, if it is still the one that has this fingerprint."""
    spec = request.config.datasets[name]
    if (dataset := in_memory.datasets.get(name)) is None:
        if spec.path == IN_MEMORY:
            raise InputError(
                f"{name} was passed from Python, so the run does not hold its columns. Call compare again: "
                "its fits are reused, and it takes by= and gives a report with refit()."
            )
        dataset = load_dataset(name, spec.model_copy(update=located_paths(spec, request.folder)), by)
    if dataset.fingerprint != fingerprint and dataset.could_be_classes:
        dataset = with_classes(dataset)
    if dataset.fingerprint != fingerprint and spec.task is not None:
        # The stored task may be the one that the metrics or the learners chose, after the table was loaded.
        datasets = {name: spec.model_copy(update={"task": None})}
        inferred = replace(request, config=request.config.model_copy(update={"datasets": datasets}))
        return dataset_again(inferred, in_memory, name, fingerprint, by)
    if dataset.fingerprint != fingerprint:
        raise InputError(f"The data of {name} has changed since this run. Run the benchmark again.")
    return dataset
