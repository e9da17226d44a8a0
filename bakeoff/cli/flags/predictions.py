"""The command that judges trained predictors."""

from bakeoff.cli.flags.command import NAME_AND_STORE, VERDICT, Command, Flags
from bakeoff.cli.flags.reading import READING
from bakeoff.cli.flags.table import MEANING

_PREDICTIONS: Flags = {
    "--truth COL": "the column of true outcomes",
    "--predictors A,B,...": "the predictors' columns (default: all others but ids)",
    "--metric M,...": "the first decides",
} | MEANING

COMMANDS = {
    "predictions": Command(
        "judge trained predictors by their output on held-out rows",
        "FILE",
        {
            "predictions": _PREDICTIONS,
            "verdict": VERDICT,
            "output": NAME_AND_STORE,
            "reading the file": READING,
        },
        "predictions",
        required=("--truth",),
    ),
}
