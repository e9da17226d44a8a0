"""The commands and their flags. Values stay text here; the options' models check them."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from bakeoff.tasks.model.errors import suggest

Flags = dict[str, str]
"""From a flag, with the name of its value if it takes one, to its help."""

_READING: Flags = {
    "--sheet NAME": "the sheet of an Excel file",
    "--header": "the first row holds the column names, where that cannot be told",
    "--no-header": "the first row is data",
    "--date-format PATTERN": "such as %%d/%%m/%%Y, where dates can be read in two ways",
    "--decimal MARK": "the decimal mark, where numbers can be read in two ways",
}
_MEANING: Flags = {
    "--group COL": "rows that share this column's value belong together, as one patient's do",
    "--task TASK": "classification or regression (default: inferred)",
    "--positive CLASS": "the positive class (default: the rarer one)",
}
_COLUMNS: Flags = {
    "--target COL": "the column to predict",
    "--drop COL,...": "columns that are no features",
    "--keep COL,...": "columns to use although they look like ids",
    "--time COL": "train on the past and test on the future, by this column",
    "--independent-rows": "split the rows at random, even if they look grouped or ordered in time",
} | _MEANING
_FITS: Flags = {
    "--metric M,...": "the first decides: error, accuracy, balanced_accuracy, f1, auc, log_loss, brier, "
    "mse, rmse, mae or r2",
    "--scheme S": "subsample (default), kfold, 5x2, disjoint, time or holdout",
    "--splits K": "the number of splits (default 30)",
    "--test-size SHARE": "the share of rows to test on (default 0.4)",
    "--folds K": "for kfold (default 10)",
    "--repeats R": "for kfold (default 1)",
    "--seed N": "for the splits and the learners (default 0)",
    "--timeout SECONDS": "the longest that one fit may take",
    "--stop-early": "stop fitting a learner once its verdicts are settled",
}
_VERDICT: Flags = {
    "--alpha A": "the accepted chance of a false winner (default 0.05)",
    "--margin M": "differences smaller than this do not matter",
    "--baseline NAME": "compare the others with this one only",
    "--baseline-run RUN": "compare each learner with itself in this run: an id, a folder, or previous "
    "(with a gate: the accepted run and the last that passed)",
    "--fail-if-worse": "exit 4 if a learner is shown to be worse than the baseline",
    "--fail-unless-as-good": "exit 4 unless being worse by more than the margin is ruled out",
    "--sigma S": "on held-out rows: the known standard deviation of a row's loss",
}
_MACHINES: Flags = {
    "--workers N": "fits at a time (default: the usable cores)",
    "--cluster ADDRESS": "a Dask scheduler, or local to start one",
    "--cluster-wait SECONDS": "how long to wait while the cluster has no worker (default 15)",
    "--fresh": "reuse no stored fit",
}
_JSON: Flags = {"--json": "print one JSON document"}
_STORE: Flags = {"--store DIR": "where runs and fits are kept (default bakeoff-results)"} | _JSON
_NAME_AND_STORE: Flags = {"--name NAME": "the benchmark's name in the store (default: the file's)"} | _STORE
_LEARNERS: Flags = {
    "--learners A,B,...": "dummy, linear, knn, naive_bayes, tree, forest, boosting, svm, an import path, "
    "or file.py:name (default linear,forest)"
}
_SCORES: Flags = {
    "--metric M": "the metric that the scores are, or the one to use of several",
    "--higher-is-better": "the direction, for a metric that bakeoff does not know",
    "--lower-is-better": "the other direction",
    "--test-size SHARE": "the share of rows that each split tested on",
    "--independent": "the splits share no rows",
    "--learners A,B,...": "compare only these",
} | {
    f"--{role}-column COL": f"the column that holds the {role}"
    for role in ("dataset", "learner", "split", "repeat", "fold", "score")
}
_PREDICTIONS: Flags = {
    "--truth COL": "the column of true outcomes",
    "--predictors A,B,...": "the predictors' columns (default: all others but ids)",
    "--metric M,...": "the first decides",
} | _MEANING
_WHEN: Flags = {
    "--cron EXPR": 'when to run, such as "0 2 * * *"',
    "--every PERIOD": "how often to run, such as 30m, 6h or 1d",
    "--timezone ZONE": "such as Europe/Paris (default: this machine's)",
}
_WHERE: Flags = {
    "--pool NAME": "the work pool",
    "--worker-config PATH": "where the workers find the config (default: where it is here)",
}
_RUN = {"fits": _FITS, "verdict": _VERDICT, "machines": _MACHINES, "output": _NAME_AND_STORE}

# Each command's summary, its argument, and its flags under their headings.
_COMMANDS: dict[str, tuple[str, str, dict[str, Flags]]] = {
    "compare": (
        "compare learners on a table, or on sklearn:breast_cancer and the like",
        "TABLE",
        {"what to compare": _LEARNERS | _COLUMNS, **_RUN, "reading the file": _READING},
    ),
    "run": ("run the benchmark in a YAML config", "CONFIG", _RUN),
    "scores": (
        "analyse scores that were made elsewhere",
        "FILE",
        {"scores": _SCORES, "verdict": _VERDICT, "output": _NAME_AND_STORE, "reading the file": _READING},
    ),
    "predictions": (
        "judge trained predictors by their output on held-out rows",
        "FILE",
        {
            "predictions": _PREDICTIONS,
            "verdict": _VERDICT,
            "output": _NAME_AND_STORE,
            "reading the file": _READING,
        },
    ),
    "inspect": (
        "show what a run would use of a table",
        "TABLE",
        {"columns": _COLUMNS, "output": _JSON, "reading the file": _READING},
    ),
    "report": (
        "analyse a stored run again, with no refit",
        "RUN_FOLDER",
        {
            "output": {"--format F": "md, latex, csv, html or json", "--output PATH": "a file to write"}
            | _JSON,
            "verdict": _VERDICT,
        },
    ),
    "accept": ("make a stored run the baseline of the gate", "RUN_FOLDER", {"output": _JSON}),
    "history": (
        "list a benchmark's runs, and what changed between them",
        "NAME",
        {"output": {"--output PATH": "where to write the page (default: beside the runs)"} | _STORE},
    ),
    "schedule": (
        "run a config again and again, until stopped",
        "CONFIG",
        {
            "when": _WHEN | {"--port N": "for the Prefect server, if one is started (default: a free one)"},
            **_RUN,
        },
    ),
    "deploy": (
        "register a config on a Prefect work pool",
        "CONFIG",
        {"where and when": _WHERE | _WHEN, **_RUN},
    ),
    "clean": ("delete the fits kept for reuse; runs stay", "", {"output": _STORE}),
}
_REQUIRED = {"--truth", "--pool"}
_OPPOSITES = {"--no-header": "header", "--lower-is-better": "higher_is_better"}
_EITHER_OR = [
    {"--header", "--no-header"},
    {"--higher-is-better", "--lower-is-better"},
    {"--cron", "--every"},
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(
            2,
            f"error: {message.rstrip('.')}{'' if message.endswith('?') else '.'} See `{self.prog} --help`.\n",
        )


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> NoReturn:
        from bakeoff import __version__

        print(f"bakeoff {__version__}")
        parser.exit()


def parse(arguments: Sequence[str] | None) -> tuple[str, dict[str, Any]]:
    """The command, and the options that were given. Its argument is under ``source``."""
    parser = _Parser(
        prog="bakeoff",
        description="Is learner A really better than learner B on your data?",
        epilog="Try: bakeoff compare sklearn:breast_cancer",
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (summary, source, headings) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=" ".join(filter(None, ["%(prog)s", source, "[options]"])),
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        if source:
            command.add_argument("source", metavar=source)
        for heading, flags in headings.items():
            _add(command.add_argument_group(heading), flags)
    known, unknown = parser.parse_known_args(arguments)
    options = vars(known)
    if (name := options.pop("command")) is None:
        parser.print_help()
        parser.exit(2)
    if unknown:
        offered = [flag.split()[0] for flags in _COMMANDS[name][2].values() for flag in flags]
        word = unknown[0].partition("=")[0]
        remedy = suggest(word, offered) if word.startswith("-") else "Put quotes around a value with spaces."
        commands.choices[name].error(f'"{word}" is not understood here. {remedy}')
    return name, options


def _add(group: "argparse._ArgumentGroup", flags: Flags) -> None:
    exclusive: dict[int, Any] = {}
    for spelled, explanation in flags.items():
        flag, _, value = spelled.partition(" ")
        home = group
        for position, rivals in enumerate(_EITHER_OR):
            if flag in rivals:
                home = exclusive.get(position) or exclusive.setdefault(
                    position, group.add_mutually_exclusive_group()
                )
        if flag in _OPPOSITES:
            home.add_argument(flag, action="store_false", dest=_OPPOSITES[flag], help=explanation)
        elif not value:
            home.add_argument(flag, action="store_true", help=explanation)
        elif value.endswith(",..."):
            home.add_argument(flag, metavar=value, action="extend", type=_names, help=explanation)
        else:
            home.add_argument(flag, metavar=value, required=flag in _REQUIRED, help=explanation)


def _names(text: str) -> list[str]:
    """As a line of CSV, so that a name with a comma can be put in double quotes."""
    import csv

    return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name.strip()]
