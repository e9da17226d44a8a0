"""The commands that work on stored runs."""

from bakeoff.cli.flags.command import JSON, STORE, VERDICT, Command, Flags

_FORMAT: Flags = {
    "--format F": "md, latex, csv, html or json",
    "--summary": "with latex or md: only one table of data sets by learners, for a paper",
    "--plots F": "save each plot as pdf, png or svg, in the folder given by --output",
    "--output PATH": "a file to write",
}

COMMANDS = {
    "report": Command(
        "analyse a stored run again, with no refit",
        "RUN_FOLDER",
        {"output": _FORMAT | JSON, "verdict": VERDICT},
        "stored",
    ),
    "accept": Command("make a stored run the baseline of the gate", "RUN_FOLDER", {"output": JSON}, "stored"),
    "history": Command(
        "list a benchmark's runs, and what changed between them",
        "NAME",
        {"output": {"--output PATH": "where to write the page (default: beside the runs)"} | STORE},
        "stored",
    ),
    "clean": Command("delete the fits kept for reuse; runs stay", "", {"output": STORE}, "stored"),
}
