"""A config together with where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.checks import Keys, Place, as_argument, checked
from bakeoff.tasks.config.config import Config, Execution
from bakeoff.tasks.config.dataset import DatasetSpec, Resampling
from bakeoff.tasks.config.document import read_document
from bakeoff.tasks.config.globs import with_globs_expanded
from bakeoff.tasks.config.metric import with_absolute_metrics
from bakeoff.tasks.model.messages import InputError, suggest

_DATASET_OPTIONS = frozenset(DatasetSpec.model_fields) - {"path"}


@dataclass(frozen=True)
class Request:
    config: Config
    folder: Path = Path()
    """What the config's paths are relative to."""
    place: Place = as_argument
    is_named: bool = True
    """False where the config has only the name of a file."""


def request_from_file(path: Path, overrides: Mapping[str, Any], place: Place) -> Request:
    """The config in a YAML file, with options given beside it, at ``place``, taking precedence."""
    document = read_document(path)

    def either_place(keys: Keys) -> str:
        given_beside = keys[-1] in overrides and keys[:-1] in {(), ("resampling",)}
        return place(keys) if given_beside else document.place(keys)

    values = _overridden({"name": path.stem} | document.values, with_absolute_metrics(overrides))
    config = with_globs_expanded(checked(Config, values, either_place), path.parent, either_place)
    return Request(config, path.parent, either_place, is_named="name" in {*document.values, *overrides})


def take_execution(options: Mapping[str, Any], place: Place) -> tuple[Execution, dict[str, Any]]:
    """Where and how to run, and the other options."""
    execution = {key: value for key, value in options.items() if key in Execution.model_fields}
    return checked(Execution, execution, place), {
        key: value for key, value in options.items() if key not in execution
    }


def execution_and_request(
    path: Path, options: Mapping[str, Any], place: Place = as_argument
) -> tuple[Execution, Request]:
    execution, overrides = take_execution(options, place)
    return execution, request_from_file(path, overrides, place)


def request_from_values(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> Request:
    def place(keys: Keys) -> str:
        return f"config ({'.'.join(keys)})"

    config = checked(Config, _overridden(values, overrides), place)
    return Request(with_globs_expanded(config, Path(), place), place=place)


def request_for_table(source: str, name: str, options: Mapping[str, Any], place: Place) -> Request:
    """The config for one table, from options that are all on one level."""
    of_table = {key: value for key, value in options.items() if key in _DATASET_OPTIONS}
    others = {key: value for key, value in options.items() if key not in _DATASET_OPTIONS}
    values = _overridden({"name": name, "datasets": {name: {"path": source} | of_table}}, others)
    return Request(checked(Config, values, place), place=place, is_named="name" in options)


def _overridden(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    known = [*Config.model_fields, *Resampling.model_fields]
    for key in overrides.keys() - set(known):
        offered = [*known, *sorted(_DATASET_OPTIONS - {key}), *Execution.model_fields]
        raise InputError(f'There is no option "{key}" here. {suggest(key, offered)}')
    of_resampling = {key: value for key, value in overrides.items() if key in Resampling.model_fields}
    merged = {**values, **{key: value for key, value in overrides.items() if key not in of_resampling}}
    resampling = merged.get("resampling") or {}
    if of_resampling and isinstance(resampling, Mapping):
        merged["resampling"] = {**resampling, **of_resampling}
    return merged
