"""Hash a learner, or any other value, by what it is made of, the same in every process.

A pickle cannot be the hash. For a class from a notebook, it holds a random id, a temporary file name and the
order of its sets. For an importable class, it holds no code at all.
"""

import contextlib
import dis
import functools
import hashlib
import sys
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

_PLAIN = (type(None), type(...), bool, int, float, complex, str)
_CLASS_BOOKKEEPING = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


class Fingerprint:
    """Hashes values, and records the modules whose code they use."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._walked: dict[int, tuple[Any, bytes]] = {}

    def of(self, value: Any) -> bytes:
        """If the value cannot be pickled, this raises the same error as pickling."""
        if type(value) in _PLAIN:
            return hashlib.sha256(repr(value).encode()).digest()
        if type(value) is bytes:
            return hashlib.sha256(b"bytes" + value).digest()
        if type(value) is CodeType:
            digest, modules = _of_code(value)
            self.modules |= modules
            return digest
        if id(value) not in self._walked:
            # Keeping the value stops its id from being reused. The temporary hash ends a cycle.
            self._walked[id(value)] = value, self.of(getattr(value, "__qualname__", "cycle"))
            self._walked[id(value)] = value, self.of_parts(type(value), self._parts(value))
        return self._walked[id(value)][1]

    def of_parts(self, kind: type, parts: Iterable[Any]) -> bytes:
        return hashlib.sha256(kind.__name__.encode() + b"".join(map(self.of, parts))).digest()

    def _parts(self, value: Any) -> Any:
        if type(value) in {list, tuple}:
            return value
        if type(value) is dict:
            return value.items()
        if type(value) in {set, frozenset}:
            return sorted(self.of(item) for item in value)
        if isinstance(value, np.ndarray) and type(value) is np.ndarray and not value.dtype.hasobject:
            return str(value.dtype), value.shape, value.tobytes()
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return (value.__name__,)
        if isinstance(value, type | FunctionType | BuiltinFunctionType) and is_importable(value):
            self.modules.add(value.__module__)
            return value.__module__, value.__qualname__
        if isinstance(value, FunctionType):
            used = {
                name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__
            }
            return (
                value.__code__,
                value.__defaults__,
                value.__kwdefaults__,
                value.__closure__,
                vars(value),
                used,
            )
        if isinstance(value, type):
            members = {
                name: item for name, item in sorted(vars(value).items()) if name not in _CLASS_BOOKKEEPING
            }
            return value.__qualname__, value.__bases__, members
        if hasattr(type(value), "__dlpack__") and hasattr(type(value), "data_ptr"):
            # The pickle of a PyTorch tensor holds its address in memory.
            with contextlib.suppress(BufferError, RuntimeError):
                return type(value), np.from_dlpack(value), getattr(value, "__dict__", None)
        return self._pickled_parts(value)

    def _pickled_parts(self, value: Any) -> list[Any]:
        reduce = cloudpickle.Pickler.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            self.modules.add(module := getattr(value, "__module__", None) or type(value).__module__)
            wrapped = getattr(value, "__wrapped__", None)
            return [module, reduced, None if wrapped is None or is_importable(value) else wrapped]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


@functools.lru_cache(50_000)
def _of_code(code: CodeType) -> tuple[bytes, set[str]]:
    """Its hash, and the modules that it imports. Each run hashes every function of the caller's modules."""
    found, module = Fingerprint(), ""
    # Disassembling is slow, and few functions import anything.
    for step in dis.get_instructions(code) if dis.opmap["IMPORT_NAME"] in code.co_code[::2] else ():
        if step.opname == "IMPORT_NAME":
            found.modules.add(module := step.argval)
        elif step.opname == "IMPORT_FROM":
            found.modules.add(f"{module}.{step.argval}")
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    names = code.co_names, code.co_varnames, code.co_freevars
    parts = code.co_code, code.co_consts, code.co_exceptiontable, signature, names
    return found.of_parts(CodeType, parts), found.modules


def is_importable(value: Any) -> bool:
    """Whether another process can find a class or a function by its name."""
    if value.__module__ == "builtins" and isinstance(value, type):
        return True
    found: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
