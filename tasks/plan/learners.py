"""Expand the config's sweeps, build each learner once, and check it against each data set."""

import functools
import itertools
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.checks import refusal
from bakeoff.tasks.config.learner import LearnerSpec
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.learners.builtin import BUILTIN, builtin_name
from bakeoff.tasks.learners.learner import HeldModule, Learner
from bakeoff.tasks.learners.libraries import KNOWN_LIBRARIES
from bakeoff.tasks.learners.own_code.held import held_modules, pickled_learner
from bakeoff.tasks.learners.own_code.user_code import is_installed
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.messages import InputError, Note, suggest
from bakeoff.tasks.model.report import Sweep
from bakeoff.tasks.model.rows import Task
from bakeoff.tasks.model.samples import Samples
from bakeoff.tasks.privacy.parameters import public_label
from bakeoff.tasks.privacy.redact import clear_secrets, secrets_in

Describe = Callable[[Learner], Learner]


@dataclass(frozen=True)
class _NamedSpec:
    """A learner as the user gave it, or one combination of its sweep."""

    name: str
    spec: LearnerSpec
    place: str
    sweep: Sweep | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        use = self.spec.use
        params = use.get_params() if hasattr(use, "get_params") and not isinstance(use, type) else {}
        tuned = (
            secret
            for name, values in (self.spec.tune or {}).items()
            if isinstance(values, list)
            for value in values
            for secret in secrets_in({name: value})
        )
        return (*secrets_in(self.spec.params), *secrets_in(params), *tuned)


def _entries(request: Request) -> list[_NamedSpec]:
    found: dict[str, _NamedSpec] = {}
    for name, spec in request.config.learners.items():
        given = _NamedSpec(name, spec, request.place(("learners", name)))
        for entry in _swept(given):
            if found.setdefault(entry.name, entry) is not entry:
                raise refusal(entry.place, f'two learners are called "{entry.name}". Rename one.')
    return list(found.values())


def learner_names(request: Request) -> list[str]:
    return [entry.name for entry in _entries(request)]


def built(
    request: Request, task: Task, metric: Metric | None, describe: Describe, only: str | None = None
) -> dict[str, Learner]:
    """The learners by name, or ``only`` one of them. Tuning chooses by ``metric``."""
    held, learners = functools.cache(held_modules), {}
    for entry in (entry for entry in _entries(request) if only in (None, entry.name)):
        try:
            learners[entry.name] = describe(_unchecked(entry, task, metric, request, held))
        except InputError as error:
            # The message may repeat the words of the user's code.
            full = f"{entry.place}: {clear_secrets(str(error), entry.secrets)}"
            raise InputError(Note(f"{entry.place}: the learner cannot be used.", full=full)) from None
    return learners


def check_suits(learner: Learner, dataset: Dataset) -> None:
    _check_columns(learner, dataset)
    if learner.builtin and dataset.rows.target.is_opaque:
        raise refusal(
            learner.place,
            f"{learner.builtin} needs a y of numbers or labels. Choose a learner that takes this y.",
        )
    if learner.builtin not in (None, "dummy") and isinstance(dataset.given, Samples):
        raise refusal(
            learner.place,
            f"{learner.builtin} needs a table, but X has {dataset.given.description}. Give an estimator in "
            "a Pipeline whose first step makes a table, such as FunctionTransformer(lambda X: "
            "X.reshape(len(X), -1)).",
        )
    if dataset.rows.target.weights is not None and not learner.takes_weights:
        raise refusal(
            learner.place,
            "it cannot take row weights. Every model in it needs sample_weight in its fit, no step may "
            "resample the rows, and an ensemble may hold no Pipeline. "
            "Choose another learner, or use no weights.",
        )


def _check_columns(learner: Learner, dataset: Dataset) -> None:
    key, named = ("columns", learner.columns) if learner.columns else ("drop", learner.drop)
    if not named:
        return
    if not dataset.kinds:
        raise refusal(learner.place, f"this X has no column names. Remove {key}, and select in a Pipeline.")
    features = list(dataset.features.columns)
    reasons = {column.name: column.dropped for column in dataset.columns}
    for name in named:
        if name in features:
            continue
        if name in reasons:
            why = reasons[name] or "it is the target"
            problem = f'"{name}" is not a feature of {dataset.name} ({why}). Remove it from {key}.'
        else:
            problem = f'{dataset.name} has no column "{name}". {suggest(name, features)} Fix it in {key}.'
        raise refusal(learner.place, problem)
    if set(features) <= set(learner.drop):
        raise refusal(learner.place, "drop leaves no feature. For a learner without features, use dummy.")


def _swept(entry: _NamedSpec) -> Iterator[_NamedSpec]:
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
        yield _NamedSpec(f"{entry.name}[{settings}]", spec, entry.place, sweep)


def _labelled(parameter: str, values: list[Any]) -> Iterator[tuple[Any, str]]:
    labels = [public_label(parameter, value, at) for at, value in enumerate(values, start=1)]
    for at, (value, label) in enumerate(zip(values, labels, strict=True), start=1):
        yield value, label if labels.count(label) == 1 else f"#{at}"


def _unchecked(
    entry: _NamedSpec,
    task: Task,
    metric: Metric | None,
    request: Request,
    held: Callable[[], dict[str, HeldModule]],
) -> Learner:
    spec, folder = entry.spec, request.folder
    try:
        content, has_own_code = pickled_learner(spec.use, spec.params)
        tuning, tunes_with_own_code = (
            pickled_learner(metric, spec.tune or {}) if request.config.is_tuned(spec) else (None, False)
        )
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
    return Learner(
        content,
        task,
        spec.preprocess != "none",
        _search_path(folder) if has_own_code or use not in BUILTIN else (),
        held={name: module for name, module in modules.items() if Path(module.path).resolve() != file},
        sklearn_config=sklearn.get_config() if sklearn else {},
        pretrained=spec.pretrained,
        cache=spec.cache,
        threads=spec.threads,
        gpu=spec.gpu,
        builtin=builtin_name(spec.use),
        timeout=None if use in BUILTIN and not has_own_code else request.config.timeout,
        preprocess_pipelines=spec.preprocess == "auto",
        columns=spec.columns,
        drop=spec.drop,
        tuning=tuning,
        threshold=request.config.threshold_of(spec),
        place=entry.place,
        sweep=entry.sweep,
        secrets=entry.secrets,
    )


def _search_path(folder: Path) -> tuple[str, ...]:
    folders = (
        entry for entry in sys.path if not is_installed(entry) and not entry.startswith("__editable__")
    )
    return tuple(dict.fromkeys(str(Path(entry).absolute()) for entry in (str(folder), *folders)))
