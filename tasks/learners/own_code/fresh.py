"""Start each fit from the same state, whatever the fits before it did in this process."""

import contextlib
import os
import random
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
import sklearn

from bakeoff.tasks.learners.learner import HeldModule, Learner
from bakeoff.tasks.learners.own_code.contents import contents, first_trained
from bakeoff.tasks.learners.own_code.held import CachedFunction, is_users, restore
from bakeoff.tasks.learners.own_code.user_code import UserCode
from bakeoff.tasks.model.fingerprint import Fingerprint

DEFAULT_SKLEARN_CONFIG = sklearn.get_config()


class FreshState:
    """The user's modules are imported anew inside ``entered``, and its changes are undone on leaving."""

    def __init__(self, learner: Learner) -> None:
        self.code = UserCode(learner.search_path, learner.sources, self._imported)
        self.changes: dict[str, HeldModule] = {}
        """The caller's values that differ from those of a new import."""
        self._learner = learner

    @contextlib.contextmanager
    def entered(self, seed: int) -> Iterator[None]:
        # A module may draw numbers while it is imported.
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        # Otherwise cloudpickle gives back the class from the last fit, with what that fit stored on it.
        cloudpickle.cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID.clear()
        environment, folder, modules = dict(os.environ), Path.cwd(), set(sys.modules)
        try:
            with sklearn.config_context(**self._learner.sklearn_config), self.code.importable():
                yield
        finally:
            for name in sys.modules.keys() - modules:
                if is_users(sys.modules[name]):
                    del sys.modules[name]
            os.chdir(folder)
            if dict(os.environ) != environment:
                os.environ.clear()
                os.environ.update(environment)

    def holds(self, name: str) -> bool:
        held, source = self._learner.held.get(name), self.code.sources.get(name)
        return held is not None and source is not None and Path(held.path) == Path(source.path)

    def _imported(self, name: str, importing: Collection[str]) -> None:
        # Modules that import each other are complete only when the outermost one is.
        if self.holds(name) and not any(map(self.holds, importing)):
            for done in list(self.code.sources):
                if done in sys.modules and self.holds(done) and done not in self.changes:
                    self.changes[done] = self._learner.held[done]  # Restoring may call this method again.
                    self.changes[done] = restore(sys.modules[done], self._learner.held[done])
            sklearn.set_config(**self._learner.sklearn_config)


class LibraryState:
    """The caches, globals and class attributes of installed packages, which only a new process resets."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = packages
        self._before: dict[str, dict[tuple[str, ...], Any]] = {}

    def remember(self) -> None:
        self._before = {name: dict(_states(module, name, ())) for name, module in self._modules()}

    def has_changed(self) -> bool:
        return any(self._has_changed(name, module) for name, module in self._modules())

    def _has_changed(self, name: str, module: ModuleType) -> bool:
        now = dict(_states(module, name, ()))
        if name in self._before:
            return now != self._before[name]
        # The module was imported during the fit, so its state before the fit is not known.
        has_used_cache = any(kind == "cache" and state for kind, state in now.values())
        held = [value for key, value in vars(module).items() if not key.startswith("__")]
        return has_used_cache or first_trained(contents(held)) is not None

    def _modules(self) -> Iterator[tuple[str, ModuleType]]:
        for name, module in list(sys.modules.items()) if self._packages else ():
            if name.partition(".")[0] in self._packages and isinstance(module, ModuleType):
                yield name, module


def _states(holder: Any, module: str, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        value = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        if name.startswith("__") or isinstance(value, ModuleType | FunctionType | property):
            continue
        if isinstance(value, CachedFunction):
            yield (*place, name), ("cache", sum(value.cache_info()[:2]))
        elif not isinstance(value, type):
            try:
                yield (*place, name), ("value", Fingerprint().of(value))
            except Exception:
                yield (*place, name), ("value", (id(value), len(value) if isinstance(value, dict) else None))
        elif value.__module__ == module and not place:
            yield from _states(value, module, (*place, name))
