"""How far a run has come, on standard error: a bar in a terminal, and now and then a line in a log.

A notebook gets one line that is updated.
"""

import sys
import time
from collections.abc import Callable, Mapping
from datetime import timedelta

from rich import progress
from rich.console import Console

from bakeoff.stats_core.choice import Pair
from bakeoff.stats_core.rounds import PairState
from bakeoff.tasks.report.text.escape import printable

SECONDS_BETWEEN_LINES, SECONDS_BETWEEN_UPDATES = 30, 0.5
MAX_PAIRS_NAMED = 10

_STATES: dict[PairState, str] = {
    "settled": "settled",
    "open": "still open",
    "cannot_be_settled": "too close to settle",
    "neither_can_be_best": "neither can be the best",
}


def round_summary(number: int, dataset: str, states: Mapping[Pair, PairState]) -> str:
    """
    >>> round_summary(1, "churn", {("a", "b"): "open", ("a", "c"): "settled", ("b", "c"): "settled"})
    'Round 1 on churn. Settled: a vs c, b vs c. Still open: a vs b.'
    """
    parts = [f"Round {number} on {dataset}."]
    for state, words in _STATES.items():
        if pairs := [f"{a} vs {b}" for (a, b), pair_state in states.items() if pair_state == state]:
            named = ", ".join(pairs) if len(pairs) <= MAX_PAIRS_NAMED else f"{len(pairs):,} pairs"
            parts.append(f"{words.capitalize()}: {named}.")
    return " ".join(parts)


def _is_in_a_kernel() -> bool:
    return "ipykernel" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _notebook_line() -> Callable[[str], None] | None:
    """In a notebook: a function that replaces the text of one output."""
    if not _is_in_a_kernel():
        return None
    shown = sys.modules["IPython"].display.display({"text/plain": ""}, raw=True, display_id=True)
    return lambda text: shown.update({"text/plain": text}, raw=True)


class Progress:
    def __init__(self, total: int, is_shown: bool, may_end_early: bool) -> None:
        self._may_end_early = may_end_early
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
            disable=not (is_shown and self._console.is_interactive and not _is_in_a_kernel()),
        )
        self._in_notebook = _notebook_line() if is_shown else None
        self._task = self._bar.add_task(self._state(), total=total)

    def start(self) -> None:
        self._bar.start()

    def stop(self) -> None:
        if self._in_notebook:
            self._in_notebook("")
        if not self._bar.disable:
            self._bar.stop()

    def say(self, text: str) -> None:
        if self._in_notebook:
            self._in_notebook(f"{self._state()}. {printable(text)}")
            return
        self._console.print(printable(text), markup=False, emoji=False, style="dim", soft_wrap=True)

    def advance(self, was_fitted: bool) -> None:
        self._done += 1
        self._fitted += was_fitted
        if self._in_notebook:
            if time.monotonic() - self._last_line > SECONDS_BETWEEN_UPDATES:
                self._last_line = time.monotonic()
                self._in_notebook(self._state())
        elif not self._bar.disable:
            self._bar.update(self._task, completed=self._done, description=self._state())
        elif time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._console.print(self._state())

    def _state(self) -> str:
        count = (
            f"{self._done} of at most {self._total} fits"
            if self._may_end_early
            else f"{self._done}/{self._total} fits"
        )
        if self._done == self._total:
            return f"{count}, writing the report"
        if not self._fitted:
            return count
        # Reused fits take no time, and so say nothing of those to come.
        seconds = (time.monotonic() - self._started) / self._fitted * (self._total - self._done)
        return (
            f"{count}, {'up to' if self._may_end_early else 'about'} {timedelta(seconds=round(seconds))} left"
        )
