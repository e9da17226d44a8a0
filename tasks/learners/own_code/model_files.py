"""Tell whether a file that a fit read holds a trained model, which may have seen the test rows."""

import bz2
import contextlib
import functools
import importlib
import lzma
import os
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import joblib

from bakeoff.tasks.learners.own_code.contents import contents, first_trained
from bakeoff.tasks.learners.own_code.user_code import is_installed

WEIGHTS_OPENED_UNSEEN = {".onnx", ".safetensors"}
"""Compiled code opens these, so it counts if a fit only names one or asks whether it exists."""
WEIGHTS = {".ckpt", ".keras", ".pt", ".pth", *WEIGHTS_OPENED_UNSEEN}
_BOOSTER_LOADERS = {
    "lightgbm": ("Booster.__init__", "LGBMModel.fit", "train"),
    "xgboost": ("Booster.load_model",),
    "catboost": ("CatBoost.load_model",),
}
_DOWNLOAD_FOLDERS = ("~/.cache", "~/Library/Caches", "~/.keras")
_DOWNLOAD_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "TORCH_HOME", "KERAS_HOME", "XDG_CACHE_HOME")
_PICKLE_START = b"\x80"
_HEAD_BYTES = 1 << 20
"""Enough for the first block of any compressed file."""


def booster_loaders(libraries: Collection[str]) -> Iterator[tuple[Any, str]]:
    """The owner and the name of each function of these libraries that can load a model in compiled code."""
    for module, functions in _BOOSTER_LOADERS.items():
        if any(name.startswith(module) for name in libraries):  # As in xgboost-cpu.
            for *classes, name in (function.split(".") for function in functions):
                yield functools.reduce(getattr, classes, importlib.import_module(module)), name


def first_model(models: Iterable[Path], pickles: Iterable[Path]) -> Path | None:
    """Of the files that were loaded as models, and those that may have been unpickled.

    Call it while the learner's code is importable.
    """
    trained = (path for path in pickles if _holds_trained(path, path.stat().st_ctime_ns))
    return next((path for path in (*models, *trained) if not _is_public(path)), None)


def _is_public(path: Path) -> bool:
    """Whether it came with a library, or is in a folder where libraries keep what they download."""
    folders = (*_DOWNLOAD_FOLDERS, *filter(None, map(os.environ.get, _DOWNLOAD_VARIABLES)))
    downloads = map(os.path.expanduser, folders)
    return is_installed(str(path)) or any(map(path.is_relative_to, downloads))


@functools.cache
def _holds_trained(path: Path, version: int) -> bool:
    """Each version of a file is loaded once more, however many fits load it."""
    try:
        return _is_pickle(path) and first_trained(contents(joblib.load(path))) is not None
    except Exception:
        return False  # Another library's format may start as a pickle does.


def _is_pickle(path: Path) -> bool:
    """Loading runs code, so a file that the fit read as plain data must never be loaded."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    zlib_or_gzip = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for decompressor in (zlib_or_gzip, bz2.BZ2Decompressor(), lzma.LZMADecompressor()):
        with contextlib.suppress(zlib.error, OSError, lzma.LZMAError):
            if decompressor.decompress(head, 1) == _PICKLE_START:
                return True
    return head.startswith(_PICKLE_START)
