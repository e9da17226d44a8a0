"""An ``X`` that is no table, such as images or a list of paths. Only the user's learner looks inside it."""

import hashlib
import importlib
import mmap
import os
import pickle
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.fingerprint import Fingerprint

MAX_BYTES_IN_MEMORY = 1 << 22
"""More rows of a memory-mapped array than this go into a temporary file, so many bytes at a time."""


def row_count(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def take(X: Any, positions: IntArray) -> Any:
    """A copy of these rows, in a container of the same type where there is one, and else in a list."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[positions]
    if isinstance(X, Samples):
        return X.loaded(positions)
    if isinstance(X, np.memmap):
        return _taken_on_disk(X, positions)
    if hasattr(X, "shape"):
        return X[positions]
    rows = [X[at] for at in positions.tolist()]
    return tuple(rows) if isinstance(X, tuple) else rows


def _taken_on_disk(X: "np.memmap[Any, Any]", positions: IntArray) -> Any:
    step = max(MAX_BYTES_IN_MEMORY // (X[0].nbytes or 1), 1)
    if len(positions) <= step:
        return X[positions].view(np.memmap)
    with tempfile.TemporaryFile() as file:
        for start in range(0, len(positions), step):
            X[positions[start : start + step]].tofile(file)
        file.flush()
        return np.memmap(file, X.dtype, "c", shape=(len(positions), *X.shape[1:]))


@dataclass(frozen=True, eq=False)
class _Held:
    """A container, in the form in which all workers share one copy of it."""

    array: NDArray[Any] | None = None
    is_tensor: bool = False
    in_file: tuple[str, dict[str, Any]] | None = None
    """For a memory-mapped array: its file, and the arguments of ``np.ndarray`` that find it there."""
    pickled: NDArray[np.uint8] | None = None
    """Any other container. Its classes may be the user's own, which can be imported only during a fit."""

    @classmethod
    def of(cls, X: Any) -> "_Held":
        if (torch := sys.modules.get("torch")) and isinstance(X, torch.Tensor) and X.dtype != torch.bfloat16:
            return cls(np.ascontiguousarray(X.numpy(force=True)), is_tensor=True)
        if isinstance(X, np.memmap) and X.filename and X.mode != "c":
            whole = X
            while not isinstance(whole.base, mmap.mmap) and isinstance(whole.base, np.memmap):
                whole = whole.base
            offset = whole.offset + X.ctypes.data - whole.ctypes.data
            layout = {"shape": X.shape, "dtype": X.dtype, "offset": offset, "strides": X.strides}
            return cls(in_file=(os.fspath(X.filename), layout))
        if isinstance(X, np.ndarray) and not X.dtype.hasobject:
            return cls(np.ascontiguousarray(X))
        return cls(pickled=np.frombuffer(cloudpickle.dumps(X), np.uint8))

    def rows(self, positions: IntArray) -> Any:
        if self.in_file is not None:
            path, layout = self.in_file
            return take(np.ndarray(buffer=np.memmap(path, mode="r"), **layout).view(np.memmap), positions)
        if self.array is None:
            assert self.pickled is not None
            return take(pickle.loads(self.pickled.data), positions)
        if self.is_tensor:
            return importlib.import_module("torch").from_numpy(self.array[positions])
        return self.array[positions]


@dataclass(frozen=True, eq=False)
class Samples:
    """Some rows of the caller's ``X`` and, after them, of a test set."""

    parts: tuple[_Held, ...]
    starts: IntArray
    """The position of each part's first row."""
    positions: IntArray
    hashes: NDArray[np.uint64]
    """Of each row's content, for all rows of the parts."""
    description: str
    row_bytes: int

    @classmethod
    def of(cls, *containers: Any) -> "Samples":
        hashes = np.frombuffer(
            b"".join(_digest(X[at]) for X in containers for at in range(row_count(X))), np.uint64
        )
        first, starts = containers[0], np.cumsum([0, *map(row_count, containers[:-1])])
        description = f"a {type(first).__name__} of {type(first[0]).__name__}"
        if hasattr(first, "shape") and hasattr(first, "dtype"):
            description = f"{first.dtype} rows of shape {tuple(first.shape[1:])}, in a {type(first).__name__}"
        in_memory = 0 if isinstance(first, np.memmap) else getattr(first[0], "nbytes", 0)
        return cls(
            tuple(map(_Held.of, containers)), starts, np.arange(len(hashes)), hashes, description, in_memory
        )

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, positions: IntArray) -> "Samples":
        return replace(self, positions=self.positions[positions])

    def loaded(self, positions: IntArray) -> Any:
        """Only the final model trains on rows of several parts, and it takes them in their order."""
        wanted = self.positions[positions]
        part_of = np.searchsorted(self.starts, wanted, "right") - 1
        found = [self.parts[at].rows(wanted[part_of == at] - self.starts[at]) for at in np.unique(part_of)]
        if len(found) == 1:
            return found[0]
        if isinstance(found[0], Sequence):
            return found[0] + found[1]
        return np.concatenate(found) if isinstance(found[0], np.ndarray) else sys.modules["torch"].cat(found)


def names_a_file(row: Any) -> bool:
    # Unlike Path.is_file, this takes a long text too.
    return isinstance(row, str | os.PathLike) and os.path.isfile(row)  # noqa: PTH113


def _digest(row: Any) -> bytes:
    """A path stands for the content of its file."""
    if names_a_file(row):
        with Path(row).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()[:8]
    if isinstance(row, np.ndarray) and not row.dtype.hasobject:
        return hashlib.sha256(np.ascontiguousarray(row).view(np.uint8).data).digest()[:8]
    return Fingerprint().of(row)[:8]
