"""The command line."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from bakeoff.cli.parser import parse
from bakeoff.tasks.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def script() -> int:
    """The ``bakeoff`` program. Imports make no garbage, and looking for it takes a fifth of their time."""
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    command, options = parse(arguments)
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in [signal.SIGINT, signal.SIGTERM] + ([] if is_under_nohup else [signal.SIGHUP]):
        signal.signal(number, signal.default_int_handler)
    try:
        from bakeoff.cli.commands import COMMANDS

        code = COMMANDS[command](options)
        sys.stdout.flush()
    except InputError as error:
        from bakeoff.tasks.redact import redact_text
        from bakeoff.tasks.report.escape import printable

        print(f"error: {printable(redact_text(str(error)))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        kept = " Finished fits are kept: the same command goes on from there."
        print(f"Stopped.{kept if command in {'compare', 'run'} else ''}", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return code
