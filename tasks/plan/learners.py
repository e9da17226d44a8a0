"""Expand the config's sweeps, build each learner once, and check it against each data set."""

import functools
import itertools
import pickle
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.checks import refusal
from bakeoff.tasks.config.learner import LearnerSpec
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.learners.builtin import BUILTIN
from bakeoff.tasks.learners.learner import HeldModule, Learner, Recipe
from bakeoff.tasks.learners.libraries import KNOWN_LIBRARIES
from bakeoff.tasks.learners.own_code.held import held_modules, pickled_learner
from bakeoff.tasks.learners.own_code.user_code import is_installed
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.report import Sweep
from bakeoff.tasks.model.sample import Task
from bakeoff.tasks.privacy.parameters import public_label
from bakeoff.tasks.privacy.redact import clear_secrets, secrets_in

Describe = Callable[[Recipe], Learner]


@dataclass(frozen=True)
class Entry:
    """A learner as the user gave it, or one combination of its sweep."""

    name: str
    spec: LearnerSpec
    place: str
    sweep: Sweep | None = None
    timeout: float | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        use = self.spec.use
        own = use.get_params() if hasattr(use, "get_params") and not isinstance(use, type) else {}
        tuned = (
            secret
            for name, values in (self.spec.tune or {}).items()
            if isinstance(values, list)
            for value in values
            for secret in secrets_in({name: value})
        )
        return (*secrets_in(self.spec.params), *secrets_in(own), *tuned)


@dataclass(frozen=True)
class CheckedLearner:
    entry: Entry
    learner: Learner
    tuned_by: Callable[[Metric], Learner] | None = None
    """For a learner with ``tune``: builds it again with the metric that decides on a data set."""

    @property
    def is_reusable(self) -> bool:
        return self.entry.spec.cache is not False and self.learner.key is not None


def entries(request: Request) -> list[Entry]:
    found: dict[str, Entry] = {}
    for name, spec in request.config.learners.items():
        given = Entry(name, spec, request.place(("learners", name)), timeout=request.config.timeout)
        for entry in _swept(given):
            if found.setdefault(entry.name, entry) is not entry:
                raise refusal(entry.place, f'two learners are called "{entry.name}". Rename one.')
    return list(found.values())


def built(
    entry: Entry,
    task: Task,
    metric: Metric | None,
    request: Request,
    describe: Describe,
    held: Callable[[], dict[str, HeldModule]] = held_modules,
) -> Learner:
    try:
        return describe(_recipe(entry, task, metric, request.folder, held))
    except InputError as error:
        raise refusal(entry.place, clear_secrets(str(error), entry.secrets)) from None


def checked_learners(request: Request, task: Task, describe: Describe) -> dict[str, CheckedLearner]:
    held = functools.cache(held_modules)

    def build(entry: Entry, metric: Metric | None) -> Learner:
        return built(entry, task, metric, request, describe, held)

    return {
        entry.name: CheckedLearner(
            entry, build(entry, None), functools.partial(build, entry) if entry.spec.tune else None
        )
        for entry in entries(request)
    }


def for_dataset(
    learners: Mapping[str, CheckedLearner], dataset: Dataset, metric: Metric
) -> dict[str, CheckedLearner]:
    """Refuse the learners that do not suit a data set, and give the tuned ones the metric that decides."""
    for checked in learners.values():
        _check_columns(checked.entry, dataset)
        if dataset.sample.target.weights is not None and not checked.learner.takes_weights:
            raise refusal(
                checked.entry.place,
                "it cannot take row weights. Every model in it needs sample_weight in its fit, no step may "
                "resample the rows, and an ensemble may hold no Pipeline. "
                "Choose another learner, or use no weights.",
            )
    return {
        name: replace(checked, learner=checked.tuned_by(metric)) if checked.tuned_by else checked
        for name, checked in learners.items()
    }


def _check_columns(entry: Entry, dataset: Dataset) -> None:
    option, named = ("columns", entry.spec.columns) if entry.spec.columns else ("drop", entry.spec.drop)
    if not named:
        return
    if not dataset.kinds:
        raise refusal(
            entry.place, f"a sparse matrix has no column names. Remove {option}, and select in a Pipeline."
        )
    features = list(dataset.features.columns)
    reasons = {column.name: column.dropped for column in dataset.columns}
    for name in named:
        if name in features:
            continue
        if name in reasons:
            why = reasons[name] or "it is the target"
            problem = f'"{name}" is not a feature of {dataset.name} ({why}). Remove it from {option}.'
        else:
            problem = f'{dataset.name} has no column "{name}". {suggest(name, features)} Fix it in {option}.'
        raise refusal(entry.place, problem)
    if set(features) <= set(entry.spec.drop):
        raise refusal(entry.place, "drop leaves no feature. For a learner without features, use dummy.")


def _swept(entry: Entry) -> Iterator[Entry]:
    if entry.spec.sweep is None:
        yield entry
        return
    names = list(entry.spec.sweep)
    for combination in itertools.product(*(_labelled(*item) for item in entry.spec.sweep.items())):
        values, labels = zip(*combination, strict=True)
        spec = entry.spec.model_copy(
            update={"params": entry.spec.params | dict(zip(names, values, strict=True))}
        )
        sweep = Sweep(learner=entry.name, parameter=", ".join(names), value=", ".join(labels))
        settings = ",".join(f"{name}={label}" for name, label in zip(names, labels, strict=True))
        yield Entry(f"{entry.name}[{settings}]", spec, entry.place, sweep, entry.timeout)


def _labelled(parameter: str, values: list[Any]) -> Iterator[tuple[Any, str]]:
    labels = [public_label(parameter, value, at) for at, value in enumerate(values, start=1)]
    for at, (value, label) in enumerate(zip(values, labels, strict=True), start=1):
        yield value, label if labels.count(label) == 1 else f"#{at}"


def _recipe(
    entry: Entry, task: Task, metric: Metric | None, folder: Path, held: Callable[[], dict[str, HeldModule]]
) -> Recipe:
    spec = entry.spec
    try:
        content, has_own_code = pickled_learner(spec.use, spec.params)
        tuning, tunes_with_own_code = pickled_learner(metric, spec.tune) if spec.tune else (None, False)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"cannot be sent to a worker process: {error}. Open files, locks and connections inside fit."
        ) from None
    has_own_code |= tunes_with_own_code
    use = spec.use.strip() if isinstance(spec.use, str) else None
    has_own_code |= use is not None and use not in BUILTIN and use.partition(".")[0] not in KNOWN_LIBRARIES
    # A learner that is named by its file is that file as it is now, even if the caller has imported it.
    file = (folder / Path((use or "").rpartition(":")[0]).expanduser()).resolve()
    modules = held() if has_own_code else {}
    sklearn = sys.modules.get("sklearn")
    return Recipe(
        content,
        task,
        spec.preprocess != "none",
        _search_path(folder) if has_own_code or use not in BUILTIN else (),
        held={name: module for name, module in modules.items() if Path(module.path).resolve() != file},
        sklearn_config=sklearn.get_config() if sklearn else {},
        pretrained=spec.pretrained,
        cache=spec.cache,
        timeout=None if use in BUILTIN and not has_own_code else entry.timeout,
        preprocess_pipelines=spec.preprocess == "auto",
        columns=spec.columns,
        drop=spec.drop,
        tuning=tuning,
    )


def _search_path(folder: Path) -> tuple[str, ...]:
    own = (entry for entry in sys.path if not is_installed(entry) and not entry.startswith("__editable__"))
    return tuple(dict.fromkeys(str(Path(entry).absolute()) for entry in (str(folder), *own)))
