"""A process that makes fits, so that a crash or a timeout costs one fit and no more."""

import os
import platform
import signal
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle
from typing import IO, TYPE_CHECKING, Any

from bakeoff.flows.executors import gpus
from bakeoff.flows.process.forks import ForkedProcess
from bakeoff.tasks.model.messages import InputError

if TYPE_CHECKING:
    from bakeoff.tasks.fit.messages import FitRequest, FitResult
    from bakeoff.tasks.learners.learner import Learner

MAIN = "bakeoff.flows.executors.worker_main"
MAX_OUTPUT_BYTES = 16_000

_THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
)
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
"""Left to itself, glibc hands a network's tensors back to the system after each batch, and asks again."""
_SET_BY_SKLEARN = {"KMP_DUPLICATE_LIB_OK": "True", "KMP_INIT_AT_FORK": "FALSE"}
"""Its import sets these in the caller too, which would otherwise call for a second fork server."""


@dataclass(frozen=True)
class Resources:
    """What a worker's process is started with. Libraries read it once, so it cannot change later."""

    threads: int = 1
    """The same on any machine, so that sums add up in one order."""

    gpu: str | None = None
    """The one that it sees, or "" for none. With None, it sees those of the caller."""

    def added_to(self, environment: Mapping[str, str]) -> dict[str, str]:
        gpu = {} if self.gpu is None else {gpus.VARIABLE: self.gpu}
        fixed = {"PYTHONHASHSEED": "0"} | dict.fromkeys(_THREAD_VARIABLES, str(self.threads)) | gpu
        return {**_MALLOC, **_SET_BY_SKLEARN, **environment, **fixed}


class _Process:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.connection, theirs = Pipe()
        self.output = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self.has_run_data = False
        with theirs:
            self.supervised = ForkedProcess(MAIN, environment, [theirs.fileno(), self.output.fileno()])

    def receive(self, timeout: float | None) -> Any:
        """The answer to a request. The worker sends None each time that the timeout should count anew."""
        message = self.connection.recv()
        while message is None:
            if not self.connection.poll(timeout):
                self.supervised.stop()
                raise TimeoutError(f"still running after the timeout of {timeout:g} s")
            message = self.connection.recv()
        answer, needs_replacing = message
        if needs_replacing:
            self.supervised.stop()
        return answer

    def close(self) -> None:
        self.supervised.close()
        self.connection.close()
        self.output.close()

    def take_output(self) -> str:
        descriptor = self.output.fileno()
        size = os.fstat(descriptor).st_size
        text = os.pread(descriptor, MAX_OUTPUT_BYTES, max(0, size - MAX_OUTPUT_BYTES))
        self.output.truncate(0)
        self.output.seek(0)
        return text.decode(errors="replace")

    def cause_of_death(self) -> str:
        code = self.supervised.wait()
        if -code not in list(signal.Signals):
            return f"the process exited with code {code}"
        hint = ", most likely for lack of memory" if -code == signal.SIGKILL else ""
        return f"the process was killed by {signal.Signals(-code).name}{hint}"


class Worker:
    """For one thread at a time, though any may close it. Its process starts, and restarts, on demand."""

    def __init__(self, environment: Mapping[str, str], resources: Resources) -> None:
        self._environment, self.resources = resources.added_to(environment), resources
        self._process: _Process | None = None
        self._is_closed = False
        self._lock = threading.Lock()
        self._in_use = threading.RLock()

    def start(self) -> _Process:
        with self._lock:
            if self._is_closed:
                raise InterruptedError("the run was stopped")
            if self._process is None or not self._process.supervised.is_running:
                if self._process is not None:
                    self._process.close()
                self._process = _Process(self._environment)
            return self._process

    def describe(self, learner: "Learner") -> "Learner":
        with self._in_use:
            process = self.start()
            try:
                process.connection.send(learner)
                answer: Learner | InputError = process.receive(learner.timeout)
            except TimeoutError as error:
                raise InputError(
                    f"cannot be built: its import or construction was {error}. Raise the timeout."
                ) from None
            except (EOFError, OSError):
                last_words = process.take_output().strip().splitlines()[-1:]
                cause = ": ".join([process.cause_of_death(), *last_words])
                raise InputError(f"cannot be built: {cause}. Try building it in plain Python.") from None
            process.take_output()
        if isinstance(answer, InputError):
            raise answer
        return answer

    def fit(self, request: "FitRequest", run_data: IO[bytes]) -> "FitResult":
        from bakeoff.tasks.fit.messages import FitResult

        with self._in_use:
            started, process = time.monotonic(), self.start()
            try:
                process.connection.send(request)
                if not process.has_run_data:
                    send_handle(process.connection, run_data.fileno(), None)
                    process.has_run_data = True
                result: FitResult = process.receive(request.timeout)
            except TimeoutError as error:
                result = FitResult("timeout", error=str(error))
            except (EOFError, OSError):
                result = FitResult("crash", error=process.cause_of_death())
            if self._is_closed:
                raise InterruptedError("the run was stopped")
            output = process.take_output()
        result = replace(result, worker_seconds=time.monotonic() - started)
        return result if result.reused else replace(result, output=output, timing=platform.node())

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            process, self._process = self._process, None
        if process is not None:
            process.supervised.stop()
            # A thread that waits for an answer now stops waiting, and releases the connection.
            with self._in_use:
                process.close()
