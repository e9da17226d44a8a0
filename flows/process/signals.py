"""Keep Ctrl-C a Ctrl-C, though it lands in a library that would swallow it or turn it into an error."""

import contextlib
import signal
import threading
from collections.abc import Iterator

SIGNALS = tuple(number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP"))


@contextlib.contextmanager
def held_back() -> Iterator[None]:
    """Signals that Python handles wait for the end of the block."""
    is_main = threading.current_thread() is threading.main_thread()
    handled = [number for number in SIGNALS if is_main and callable(signal.getsignal(number))]
    waiting: list[int] = []
    before = {number: signal.signal(number, lambda came, _: waiting.append(came)) for number in handled}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if waiting:
            signal.raise_signal(waiting[0])


@contextlib.contextmanager
def unmasked(*interrupts: type[BaseException]) -> Iterator[None]:
    """An error that one of these led to is raised as that interrupt."""
    try:
        yield
    except Exception as error:
        chain: list[BaseException] = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
            if isinstance(cause, interrupts):
                raise cause from None
            chain.append(cause)
        raise
