"""``@step`` makes a function a Prefect task that keeps data and the words of errors from the server."""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from bakeoff.flows.server.states import StepError, opaque

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# A profile's defaults must not turn on Prefect's own caching, stored results or retries.
_DEFAULTS: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False, "retries": 0}


class Step(Generic[Parameters, Result]):
    def __init__(
        self,
        function: Callable[Parameters, Result],
        safe: tuple[type[Exception], ...],
        options: dict[str, Any],
    ) -> None:
        @functools.wraps(function)
        def masked(*args: Any, **kwargs: Any) -> Result:
            try:
                return function(*args, **kwargs)
            except safe:
                raise
            except Exception as error:
                raise StepError(error) from None

        self.task = task(masked, **_DEFAULTS | {"task_run_name": function.__name__} | options)

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        # Each item of a list gets its own edge in the run's graph.
        hidden = ([opaque(item) for item in arg] if isinstance(arg, list) else opaque(arg) for arg in args)
        return self.task(*hidden, **kwargs)


def step(
    *safe: type[Exception], **options: Any
) -> Callable[[Callable[Parameters, Result]], Step[Parameters, Result]]:
    """Errors of the ``safe`` types reach Prefect as they are. ``options`` are those of ``prefect.task``."""
    return lambda function: Step(function, safe, options)
