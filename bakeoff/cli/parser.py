"""From the command line to a command's name and its options."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from bakeoff.cli.flags import benchmark, results, stored, table
from bakeoff.cli.flags.command import Flags
from bakeoff.tasks.model.messages import suggest

COMMANDS = benchmark.COMMANDS | table.COMMANDS | results.COMMANDS | stored.COMMANDS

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
    for name, declared in COMMANDS.items():
        summary, source = declared.summary, declared.argument
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=" ".join(filter(None, ["%(prog)s", source, "[options]"])),
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        if source:
            several = "+" if source.endswith("...") else None
            command.add_argument("source", metavar=source.removesuffix("..."), nargs=several)
        for heading, flags in declared.flags.items():
            _add(command.add_argument_group(heading), flags, declared.required)
    known, unknown = parser.parse_known_args(arguments)
    options = vars(known)
    if (name := options.pop("command")) is None:
        parser.print_help()
        parser.exit(2)
    if unknown:
        offered = [flag.split()[0] for flags in COMMANDS[name].flags.values() for flag in flags]
        word = unknown[0].partition("=")[0]
        remedy = suggest(word, offered) if word.startswith("-") else "Put quotes around a value with spaces."
        commands.choices[name].error(f'"{word}" is not understood here. {remedy}')
    return name, options


def _add(group: "argparse._ArgumentGroup", flags: Flags, required: tuple[str, ...]) -> None:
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
        elif value.endswith("..."):
            home.add_argument(
                flag, metavar=value[:-3], action="append", required=flag in required, help=explanation
            )
        else:
            home.add_argument(flag, metavar=value, required=flag in required, help=explanation)


def _names(text: str) -> list[str]:
    """As a line of CSV, so that a name with a comma can be put in double quotes."""
    import csv

    return [name.strip() for row in csv.reader([text], skipinitialspace=True) for name in row if name.strip()]
