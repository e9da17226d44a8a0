"""The command that analyses scores from other tools."""

from bakeoff.cli.flags.command import NAME_AND_STORE, VERDICT, Command, Flags
from bakeoff.cli.flags.reading import READING

_SCORES: Flags = {
    "--metric M": "the metric that the scores are, or the one to use of several",
    "--higher-is-better": "the direction, for a metric that bakeoff does not know",
    "--lower-is-better": "the other direction",
    "--test-size SHARE": "the share of rows that each split tested on",
    "--independent": "the splits share no rows",
    "--same-rows": "the repeats or seeds tested on the same rows: use their mean",
    "--learners A,B,...": "compare only these",
    "--learner-column COL,...": "the column that names the learner, or several that name it together",
} | {
    f"--{role}-column COL": f"the column that holds the {role}"
    for role in ("dataset", "split", "repeat", "fold", "score")
}

COMMANDS = {
    "scores": Command(
        "analyse scores that were made elsewhere",
        "FILE",
        {"scores": _SCORES, "verdict": VERDICT, "output": NAME_AND_STORE, "reading the file": READING},
        "scores",
    ),
}
