"""How a command is declared, and the flags that most commands share."""

from dataclasses import dataclass

Flags = dict[str, str]
"""From a flag, with the name of its value if it takes one, to its help. A value that ends in ``,...`` is
a list, and one that ends in ``...`` lets the flag be repeated."""


@dataclass(frozen=True)
class Command:
    summary: str
    argument: str
    """Empty for none. One that ends in ``...`` takes several values."""
    flags: dict[str, Flags]
    """Under their headings."""
    module: str
    """The module in ``cli.commands`` that has a function of the command's name."""
    required: tuple[str, ...] = ()


VERDICT: Flags = {
    "--alpha A": "the accepted chance of a false winner (default 0.05)",
    "--margin M": "differences smaller than this do not matter",
    "--baseline NAME": "compare the others with this one only",
    "--baseline-run RUN": "compare each learner with itself in this run: an id, a folder, or previous "
    "(with a gate: the accepted run and the last that passed)",
    "--fail-if-worse": "exit 4 if a learner is shown to be worse than the baseline",
    "--fail-unless-as-good": "exit 4 unless being worse by more than the margin is ruled out",
    "--by COL,...": "also compare within each segment of these columns",
    "--sigma S": "on held-out rows: the known standard deviation of a row's loss",
}
JSON: Flags = {"--json": "print one JSON document"}
STORE: Flags = {
    "--store PLACE": "a folder or a URL, as in s3://bucket/folder, for the runs (default bakeoff-results)"
} | JSON
NAME_AND_STORE: Flags = {"--name NAME": "the benchmark's name in the store (default: the file's)"} | STORE
