"""Is learner A really better than learner B on your data? A verdict that holds its error rate."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.api.benchmark import compare, run
    from bakeoff.api.predictions import compare_items, compare_predictions
    from bakeoff.api.scores import compare_scores
    from bakeoff.api.stored import load
    from bakeoff.custom import metric
    from bakeoff.result import Report, RunError
    from bakeoff.tasks.model.messages import InputError

__all__ = [
    "InputError",
    "Report",
    "RunError",
    "compare",
    "compare_items",
    "compare_predictions",
    "compare_scores",
    "load",
    "metric",
    "run",
]

# Imported on first use, so that workers and `bakeoff --help` pay for none of it.
_HOMES = {
    "InputError": "tasks.model.messages",
    "Report": "result",
    "RunError": "result",
    "compare": "api.benchmark",
    "compare_items": "api.predictions",
    "compare_predictions": "api.predictions",
    "compare_scores": "api.scores",
    "load": "api.stored",
    "metric": "custom",
    "run": "api.benchmark",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("bakeoff")
    if name not in __all__:
        raise AttributeError(f"module 'bakeoff' has no attribute {name!r}")
    if name != "InputError":
        importlib.import_module("bakeoff.tasks.model.messages").check_platform()
    return getattr(importlib.import_module(f"bakeoff.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
