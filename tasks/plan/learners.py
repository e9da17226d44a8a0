"""From the config's learners to the entrants of a run: sweeps spelled out, each built once and checked."""

import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bakeoff.tasks.config.checks import refusal
from bakeoff.tasks.config.learner import LearnerSpec
from bakeoff.tasks.config.request import Request
from bakeoff.tasks.fit.builtin import BUILTIN
from bakeoff.tasks.fit.held import held_modules, pickled_learner
from bakeoff.tasks.fit.libraries import KNOWN_LIBRARIES
from bakeoff.tasks.fit.user_code import is_installed
from bakeoff.tasks.fit.values import HeldModule, Learner, Recipe
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.parameters import public_label
from bakeoff.tasks.model.redact import clear_secrets, secrets_in
from bakeoff.tasks.model.report import Sweep
from bakeoff.tasks.model.sample import Task

Describe = Callable[[Recipe], Learner]


@dataclass(frozen=True)
class Entry:
    """A learner as the user gave it, or one value of its sweep."""

    name: str
    spec: LearnerSpec
    place: str
    sweep: Sweep | None = None
    timeout: float | None = None

    @property
    def secrets(self) -> tuple[str, ...]:
        use = self.spec.use
        own = use.get_params() if hasattr(use, "get_params") and not isinstance(use, type) else {}
        return (*secrets_in(self.spec.params), *secrets_in(own))


@dataclass(frozen=True)
class CheckedLearner:
    entry: Entry
    learner: Learner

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


def checked_learners(request: Request, task: Task, describe: Describe) -> dict[str, CheckedLearner]:
    built, held = {}, functools.cache(held_modules)
    for entry in entries(request):
        try:
            built[entry.name] = CheckedLearner(entry, describe(_recipe(entry, task, request.folder, held)))
        except InputError as error:
            raise refusal(entry.place, clear_secrets(str(error), entry.secrets)) from None
    return built


def _swept(entry: Entry) -> Iterator[Entry]:
    if entry.spec.sweep is None:
        yield entry
        return
    ((parameter, values),) = entry.spec.sweep.items()
    labels = [public_label(parameter, value, at) for at, value in enumerate(values, start=1)]
    for at, (value, label) in enumerate(zip(values, labels, strict=True), start=1):
        shown = label if labels.count(label) == 1 else f"#{at}"
        spec = entry.spec.model_copy(update={"params": entry.spec.params | {parameter: value}})
        sweep = Sweep(learner=entry.name, parameter=parameter, value=shown)
        yield Entry(f"{entry.name}[{parameter}={shown}]", spec, entry.place, sweep, entry.timeout)


def _recipe(entry: Entry, task: Task, folder: Path, held: Callable[[], dict[str, HeldModule]]) -> Recipe:
    spec = entry.spec
    try:
        content, has_own_code = pickled_learner(spec.use, spec.params)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"cannot be sent to a worker process: {error}. Open files, locks and connections inside fit."
        ) from None
    use = spec.use.strip() if isinstance(spec.use, str) else None
    has_own_code |= use is not None and use not in BUILTIN and use.partition(".")[0] not in KNOWN_LIBRARIES
    # A learner that is named by its file is that file as it is now, even if the caller has imported it.
    file = (folder / Path((use or "").rpartition(":")[0]).expanduser()).resolve()
    modules = held() if has_own_code else {}
    sklearn = sys.modules.get("sklearn")
    return Recipe(
        content,
        task,
        spec.preprocess == "auto",
        _search_path(folder) if has_own_code or use not in BUILTIN else (),
        held={name: module for name, module in modules.items() if Path(module.path).resolve() != file},
        sklearn_config=sklearn.get_config() if sklearn else {},
        pretrained=spec.pretrained,
        cache=spec.cache,
        timeout=None if use in BUILTIN and not has_own_code else entry.timeout,
    )


def _search_path(folder: Path) -> tuple[str, ...]:
    own = (entry for entry in sys.path if not is_installed(entry) and not entry.startswith("__editable__"))
    return tuple(dict.fromkeys(str(Path(entry).absolute()) for entry in (str(folder), *own)))
