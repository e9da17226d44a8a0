"""The versions of the libraries that a fit uses."""

import contextlib
import functools
import hashlib
import platform
import sys
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_CORE = {
    "bakeoff": "bakeoff",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
}
_NO_LIBRARY = {*_CORE, *sys.stdlib_module_names, "__main__", "cloudpickle", "pyarrow"}
FITTING_CODE = (
    "tasks/fit/*.py",
    "tasks/learners/**/*.py",
    "tasks/split/inner.py",
    "tasks/tables/frames.py",
    # Tuning runs the metrics' code, so that code can change a fit.
    "tasks/metrics/*.py",
    "stats_core/metrics/*.py",
    "stats_core/outcomes.py",
    "tasks/model/rows.py",
    "tasks/model/samples.py",
    "tasks/config/learner.py",
)
"""The files of bakeoff that decide a fit's result, and so are part of its key."""
KNOWN_LIBRARIES = {
    *_CORE,
    *("catboost", "lightgbm", "xgboost", "statsmodels", "sksurv"),
    *("jax", "torch", "torchvision", "skorch", "timm"),
    *("huggingface_hub", "safetensors", "sentence_transformers", "tokenizers", "transformers"),
    *("cloudpickle", "joblib", "matplotlib", "numba", "pyarrow", "pydantic", "seaborn", "threadpoolctl"),
    *("tqdm", "yaml"),
}
"""These keep no trained model in their modules, and their own settings are not recorded as reads."""


def installed_versions(names: Iterable[str]) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in names:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


@functools.cache
def core_versions() -> Mapping[str, str]:
    return installed_versions(_CORE.values())


def libraries_of(modules: Iterable[str]) -> list[str]:
    """The distributions, beyond the core ones, that provide these top-level modules."""
    others = set(modules) - _NO_LIBRARY
    return sorted({name for module in others for name in _providers().get(module, ())})


def has_compiled_code(packages: Iterable[str]) -> bool:
    files = (file for name in libraries_of(packages) for file in metadata.files(name) or ())
    return any(file.suffix in {".so", ".dylib"} for file in files)


def fitting_code() -> list[Path]:
    root = Path(__file__).resolve().parents[2]
    return sorted(file for pattern in FITTING_CODE for file in root.glob(pattern))


def libraries_key(libraries: Iterable[str]) -> str:
    """A hash of the core versions, bakeoff's fitting code, these libraries and all that they require.

    A library's file hashes count too, because a user's own package may change and keep its version.
    """
    records: dict[str, str] = {}
    pending = list(libraries)
    while pending:
        name = canonicalize_name(pending.pop())
        if name in records or name in _CORE.values():
            continue
        with contextlib.suppress(metadata.PackageNotFoundError):
            found = metadata.distribution(name)
            files = [line for line in (found.read_text("RECORD") or "").splitlines() if "sha256=" in line]
            records[name] = "\n".join([found.version, *(line for line in files if not line.startswith(".."))])
            required = map(Requirement, found.requires or ())
            pending += [need.name for need in required if not need.marker or need.marker.evaluate()]
    own_code = [file.read_bytes() for file in fitting_code()]
    return hashlib.sha256(repr((core_versions(), sorted(records.items()), own_code)).encode()).hexdigest()


@functools.cache
def _providers() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
