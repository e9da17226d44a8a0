"""How far a run has come, on standard error: a bar in a terminal, and now and then a line in a log."""

import time
from datetime import timedelta

from rich import progress
from rich.console import Console

SECONDS_BETWEEN_LINES = 30


class Progress:
    def __init__(self, total: int, is_shown: bool) -> None:
        self._total, self._done, self._fitted = total, 0, 0
        self._started = self._last_line = time.monotonic()
        self._console = Console(stderr=True, force_jupyter=False, quiet=not is_shown, highlight=False)
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.TextColumn("{task.description}"),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not (is_shown and self._console.is_interactive),
        )
        self._task = self._bar.add_task(self._state(), total=total)

    def start(self) -> None:
        self._bar.start()

    def stop(self) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def advance(self, was_fitted: bool) -> None:
        self._done += 1
        self._fitted += was_fitted
        if not self._bar.disable:
            self._bar.update(self._task, completed=self._done, description=self._state())
        elif time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(self._state())

    def _state(self) -> str:
        count = f"{self._done}/{self._total} fits"
        if self._done == self._total:
            return f"{count}, writing the report"
        if not self._fitted:
            return count
        # Reused fits take no time, and so say nothing of those to come.
        seconds = (time.monotonic() - self._started) / self._fitted * (self._total - self._done)
        return f"{count}, about {timedelta(seconds=round(seconds))} left"
