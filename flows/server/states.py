"""What Prefect is told of a run: its states, its log lines and its durations."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http import HTTPStatus
from typing import Any, ParamSpec, TypeVar, cast

from prefect import State, get_run_logger
from prefect.context import TaskRunContext
from prefect.exceptions import PrefectHTTPStatusError, TerminationSignal
from prefect.states import Cancelled, Completed, Failed
from prefect.utilities import annotations

from bakeoff.flows.process.signals import unmasked
from bakeoff.flows.server.watch import RunCancelled, is_cancelled
from bakeoff.tasks.learners.causes import cause_of
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.publish import what_failed

MIN_EXCLUDED_SECONDS = 0.05
MAX_STARTS = 4

Value = TypeVar("Value")
Parameters = ParamSpec("Parameters")


class StepError(Exception):
    """Prefect logs and stores a task's error, so it gets this one, whose text holds no cell and no secret."""

    def __init__(self, original: Exception) -> None:
        super().__init__(cause_of(original))
        self.original = original


def opaque(value: Value) -> Value:
    """A task's argument that Prefect draws an edge for, but does not search through."""
    return cast(Value, annotations.opaque(value))


def log() -> "logging.LoggerAdapter[logging.Logger]":
    """The run's log on the server. It has a level of its own, since Prefect's loggers are kept quiet."""
    logger: logging.LoggerAdapter[logging.Logger] = cast(Any, get_run_logger()).getChild("bakeoff")
    logger.setLevel(logging.INFO)
    return logger


def attempt() -> int:
    """Which attempt of the current task run this is, from 1."""
    context = TaskRunContext.get()
    assert context is not None
    return context.task_run.run_count


def exclude_from_duration(seconds: float) -> None:
    """Leave the time that a fit waited in a cluster's queue out of its task run's duration."""
    context = TaskRunContext.get()
    if context and context.task_run.start_time and seconds > MIN_EXCLUDED_SECONDS:
        context.task_run.start_time += timedelta(seconds=seconds)
        context.task_run.total_run_time -= timedelta(seconds=seconds)


def final_state(
    run: Callable[[], ReportData], on_error: Callable[[Exception], None] | None = None
) -> State[Any]:
    """Run a flow's body. The state holds the report, or the error with its whole text."""
    try:
        # A signal that comes while Prefect creates a task run comes out of it as "Task run is not set".
        with unmasked(KeyboardInterrupt, TerminationSignal):
            report = run()
        if is_cancelled():
            raise RunCancelled
    except RunCancelled:
        return Cancelled(message="Cancelled. Finished fits are kept.")
    except Exception as caught:
        error = caught.original if isinstance(caught, StepError) else caught
        if on_error:
            on_error(error)
        log().error("%s", cause_of(error))
        return Failed(message=cause_of(error), data=error)
    if problem := what_failed(report):
        return Failed(message=problem, data=report)
    return Completed(message=f"The run is stored in {report.files['folder']}", data=report)


def once_accepted(run_flow: Callable[[], State[Any]]) -> State[Any]:
    """A server on SQLite refuses a new flow run while it writes for another. Then nothing has begun yet."""
    for _ in range(MAX_STARTS - 1):
        try:
            return run_flow()
        except PrefectHTTPStatusError as error:
            is_busy = error.response.status_code == HTTPStatus.SERVICE_UNAVAILABLE
            if not (is_busy and error.request.url.path.endswith("/flow_runs/")):
                raise
    return run_flow()


def report_of(state: State[Any]) -> ReportData:
    """The report in a flow's final state. Raises what ended the flow without one."""
    if state.is_cancelled():
        raise RunCancelled
    # In a thread, because under a notebook's event loop this would only return a coroutine.
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(state.result, raise_on_failure=False).result()
    if isinstance(result, BaseException):
        raise result
    assert isinstance(result, ReportData)
    return result
