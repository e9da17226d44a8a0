"""The command line."""

import gc
import importlib
import signal
import sys
from collections.abc import Callable, Sequence
from types import FrameType

from bakeoff.cli.parser import COMMANDS, parse
from bakeoff.cli.streams import ignore_closed_streams
from bakeoff.flows.process.garbage import rare_collections
from bakeoff.flows.process.signals import SIGNALS, unmasked
from bakeoff.tasks.model.messages import InputError, check_platform

BAD_INPUT = 2
INTERRUPTED = 130


@rare_collections()
def script() -> int:
    """The ``bakeoff`` program."""
    try:
        check_platform()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT
    ignore_closed_streams()
    try:
        return main()
    finally:
        # The work is done, so a signal may now end the process at once. Its children end with it.
        _on_signals(signal.SIG_DFL)
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    command, options = parse(arguments)
    _on_signals(signal.default_int_handler)
    try:
        with unmasked(KeyboardInterrupt):
            module = importlib.import_module(f"bakeoff.cli.commands.{COMMANDS[command].module}")
            code: int = getattr(module, command)(options)
        sys.stdout.flush()
    except InputError as error:
        from bakeoff.tasks.privacy.redact import redact_text
        from bakeoff.tasks.report.text.escape import printable

        # A message lists its choices on indented lines. Any other line break is the user's text.
        lines = map(printable, redact_text(str(error)).split("\n  "))
        print("error:", "\n  ".join(lines), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        kept = " Finished fits are kept: the same command goes on from there."
        print(f"Stopped.{kept if command in {'compare', 'run'} else ''}", file=sys.stderr)
        return INTERRUPTED
    return code


def _on_signals(handler: Callable[[int, FrameType | None], object] | signal.Handlers) -> None:
    for number in SIGNALS:
        is_under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not is_under_nohup:
            signal.signal(number, handler)
