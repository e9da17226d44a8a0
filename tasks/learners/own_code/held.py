"""Carry what a Python caller changed in its own modules to the workers, which import them anew.

The caller pickles every value of its modules. The check before the run keeps those that differ from a new
import, and each fit sets them again.
"""

import contextlib
import functools
import io
import pickle
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from bakeoff.tasks.learners.learner import Address, HeldModule, HeldValue
from bakeoff.tasks.learners.own_code.user_code import is_installed
from bakeoff.tasks.model.fingerprint import Fingerprint, is_importable
from bakeoff.tasks.model.messages import InputError

MAX_DEPTH = 6
CachedFunction: Any = type(functools.cache(len))
_FUNCTION_PARTS = ("__code__", "__defaults__", "__kwdefaults__")


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    met_own_code = False

    def reducer_override(self, value: Any) -> Any:
        is_code = isinstance(value, type | FunctionType | CachedFunction)
        if is_code and not str(value.__module__).startswith("bakeoff."):
            self.met_own_code |= not is_importable(value) or is_users(sys.modules.get(value.__module__))
        if isinstance(value, CachedFunction) and not is_importable(value):
            # A notebook's cached function, which cloudpickle would look for by name. Its cache stays behind.
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def pickled_learner(use: Any, params: Mapping[str, Any]) -> tuple[bytes, bool]:
    """The pickle, and whether it refers to any of the user's own code."""
    with io.BytesIO() as file:
        pickler = _Pickler(file)
        pickler.dump((use, params))
        return file.getvalue(), pickler.met_own_code


def _pickled(value: Any) -> bytes:
    with io.BytesIO() as file:
        _Pickler(file).dump(value)
        return file.getvalue()


def is_users(module: Any) -> bool:
    """Whether a module comes from one of the user's own Python files."""
    names = vars(module) if issubclass(type(module), ModuleType) else {}
    file, package = str(names.get("__file__")), str(names.get("__name__")).partition(".")[0]
    is_script = package in {"__main__", "__mp_main__"}
    return file.endswith(".py") and not (is_installed(file) or is_script or package == "bakeoff")


def held_modules() -> dict[str, HeldModule]:
    """The user's modules that this process has imported, as they are now."""
    return {
        name: HeldModule(str(module.__file__), dict(_members(module, name, ())))
        for name, module in list(sys.modules.items())
        if is_users(module)
    }


def restore(module: ModuleType, held: HeldModule) -> HeldModule:
    """Give a newly imported module the caller's values. Returns those that differed."""
    changed = {
        address: value
        for address, value in held.values.items()
        if _digest_at(module, address) != value.digest
    }
    for address, value in changed.items():
        try:
            holder, (is_item, key) = _follow(module, address[:-1]), address[-1]
            if is_item:
                holder[key] = pickle.loads(value.pickled)
            else:
                setattr(holder, key, pickle.loads(value.pickled))
        except Exception as error:
            place = ".".join([module.__name__, *(str(key) for _, key in address)])
            raise InputError(
                f"{place} is not what a new import of {held.path} gives, and cannot be sent to a worker "
                f"({type(error).__name__}). If you edited the file, reload the module or restart Python."
            ) from None
    return HeldModule(held.path, changed)


def _members(holder: Any, module: str, address: Address) -> Iterator[tuple[Address, HeldValue]]:
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        is_bookkeeping = (
            name.startswith("__") and not isinstance(value, FunctionType)
        ) or name == "_abc_impl"
        is_submodule = isinstance(value, ModuleType) and value.__name__ == f"{module}.{name}"
        if not (is_bookkeeping or is_submodule):
            yield from _values(value, module, (*address, (False, name)))


def _values(value: Any, module: str, address: Address) -> Iterator[tuple[Address, HeldValue]]:
    if len(address) > MAX_DEPTH:
        return
    if isinstance(value, staticmethod | classmethod):
        yield from _values(value.__func__, module, (*address, (False, "__func__")))
        return
    try:
        yield address, HeldValue(Fingerprint().of(value), _pickled(value))
    except Exception:
        # A lock or a connection stays as the import makes it. The settings beside it are still sent.
        for key, item in list(value.items()) if isinstance(value, Mapping) else ():
            if isinstance(key, str | int):
                yield from _values(item, module, (*address, (True, key)))
        yield from _members(value, module, address)
        return
    # These are pickled by name alone, so their parts are listed too.
    is_definition = isinstance(value, type | FunctionType | CachedFunction)
    if is_definition and value.__module__ == module and is_importable(value):
        for name in _FUNCTION_PARTS if isinstance(value, FunctionType) else ():
            yield from _values(getattr(value, name), module, (*address, (False, name)))
        if isinstance(value, CachedFunction):
            return
        yield from _members(value, module, address)


def _follow(value: Any, address: Address) -> Any:
    for is_item, key in address:
        if is_item:
            value = value[key]
        else:
            value = vars(value)[key] if isinstance(value, type) else getattr(value, key)
    return value


def _digest_at(module: ModuleType, address: Address) -> bytes | None:
    with contextlib.suppress(Exception):
        return Fingerprint().of(_follow(module, address))
    return None
