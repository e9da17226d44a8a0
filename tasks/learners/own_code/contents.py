"""Look through a built learner for trained models, and for paths that it may read."""

import contextlib
import dis
import functools
import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from bakeoff.tasks.learners.own_code.held import CachedFunction, is_users
from bakeoff.tasks.learners.own_code.user_code import is_installed
from bakeoff.tasks.model.fingerprint import Fingerprint

MAX_PATH_LENGTH = 1000
MAX_PATHS = 1000
_TRAINING_METHODS = ("fit", "partial_fit")


def contents(root: Any) -> list[Any]:
    """All that ``root`` holds, and all that the user's code in it refers to. Libraries' code is left out."""
    found: dict[int, Any] = {}
    pending = [root]
    while pending:
        value = pending.pop()
        if id(value) not in found:
            found[id(value)] = value
            pending += _inside(value)
    return list(found.values())


def first_trained(values: Iterable[Any]) -> Any:
    return next((value for value in values if not isinstance(value, type) and _is_trained(value)), None)


def named_paths(values: Iterable[Any]) -> tuple[str, ...]:
    """The texts that could be paths. Only the worker can tell which exist."""
    texts = {str(value) for value in values if isinstance(value, str | Path)}
    names = sorted(
        os.path.expanduser(text)  # noqa: PTH111
        for text in texts
        if text.strip("./") and text.isprintable() and len(text) <= MAX_PATH_LENGTH
    )
    return tuple(sorted(names, key=lambda name: not {".", "/"} & set(name))[:MAX_PATHS])


def names_any(codes: Iterable[CodeType], names: set[str]) -> bool:
    """Whether the code uses one of these names, for a module, a function or a keyword."""
    for code in (inner for outer in codes for inner in _nested(outer)):
        keywords = (word for constant in code.co_consts if isinstance(constant, tuple) for word in constant)
        words = {word.partition(".")[0] for word in (*code.co_names, *keywords) if isinstance(word, str)}
        if words & names:
            return True
    return False


def _inside(value: Any) -> Iterable[Any]:
    if isinstance(value, str | bytes | int | float | ModuleType | Path):
        return ()
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple | set | frozenset):
        return value
    if isinstance(value, type):
        members = [item for name, item in vars(value).items() if callable(item) or not name.startswith("__")]
        return [*members, *value.__bases__] if _is_users_class(value) else ()
    if isinstance(value, FunctionType):
        return _used_by(value)
    if isinstance(value, CodeType):
        return value.co_consts
    if isinstance(value, MethodType):
        return value.__self__, value.__func__
    if isinstance(value, functools.partial):
        return value.func, value.args, value.keywords
    if isinstance(value, staticmethod | classmethod | CachedFunction):
        return (value.__wrapped__,)
    if isinstance(value, property):
        return (value.fget,)
    return type(value), *_attributes(value).values()


def _used_by(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The cell is empty.
            yield cell.cell_contents
    if is_installed(function.__code__.co_filename) or str(function.__module__).startswith("bakeoff."):
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    attributes = _operands(function.__code__, "LOAD_ATTR", "LOAD_METHOD")
    for name in _operands(function.__code__, "LOAD_GLOBAL"):
        yield (value := function.__globals__.get(name))
        if is_users(value):
            yield from (vars(value).get(attribute) for attribute in attributes)


def _is_trained(value: Any) -> bool:
    kind = type(value)
    if kind.__name__ == "Booster" and kind.__module__.startswith(("lightgbm", "xgboost")):
        return True
    if not any(hasattr(kind, method) for method in _TRAINING_METHODS):
        return False
    if kind.__module__.startswith("catboost"):
        return bool(value.is_fitted())
    filled = {name: item for name, item in _attributes(value).items() if not _is_empty(item)}
    learned = {name for name in filled if name.endswith("_") and not name.startswith("__")}
    learned |= filled.keys() & _assigned_by(kind, _TRAINING_METHODS) if _is_users_class(kind) else set()
    learned -= _parameters(kind).keys()
    return bool(learned) and _differs_from_new(value, learned)


def _differs_from_new(value: Any, names: set[str]) -> bool:
    """Whether these attributes differ from a new object's. Random starting weights do not count."""
    kind, attributes = type(value), _attributes(value)
    if names - _assigned_by(kind, ("__init__", "__post_init__")) - set(dir(kind)):
        return True
    try:
        arguments = {name: attributes[name] for name in _parameters(kind) if name in attributes}
        one, other = kind(**arguments), kind(**arguments)
        for name in names:
            given, first, second = (Fingerprint().of(getattr(made, name)) for made in (value, one, other))
            if first == second != given and not _is_setting(attributes[name], getattr(one, name)):
                return True
    except Exception:
        return False  # It cannot be built again from its attributes, so there is nothing to compare with.
    return False


def _is_setting(value: Any, new: Any) -> bool:
    """An inner estimator may differ by its seed or its parameters, and is judged on its own."""
    return hasattr(value, "fit") and hasattr(new, "fit")


def _assigned_by(kind: type, methods: Iterable[str]) -> set[str]:
    """The attributes that these methods assign, or the methods that they call."""
    assigned: set[str] = set()
    pending, seen = set(methods), set()
    while pending:
        seen.add(name := pending.pop())
        for method in (vars(base).get(name) for base in kind.__mro__):
            if isinstance(method, FunctionType):
                code = inspect.unwrap(method).__code__
                assigned |= _operands(code, "STORE_ATTR")
                pending |= set(code.co_names) - seen
    return assigned


def _parameters(kind: Any) -> Mapping[str, Any]:
    try:
        return inspect.signature(kind).parameters
    except ValueError:
        return {}  # A class written in C may have no signature.


def _attributes(value: Any) -> dict[str, Any]:
    slots = [
        name
        for base in type(value).__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if inspect.ismemberdescriptor(member)
    ]
    return {name: getattr(value, name, None) for name in slots} | dict(getattr(value, "__dict__", {}))


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, int | float | str | list | tuple | dict | set) and not value)


def _is_users_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or kind.__module__ == "__main__" or is_users(module)


def _operands(code: CodeType, *operations: str) -> set[str]:
    steps = (step for inner in _nested(code) for step in dis.get_instructions(inner))
    return {step.argval for step in steps if step.opname in operations}


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
