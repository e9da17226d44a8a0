"""Messages are written with flags. A Python caller gets them with the names of Python options."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from bakeoff.tasks.model.errors import InputError

_SWITCHES = {
    "header": "header=True",
    "no-header": "header=False",
    "higher-is-better": "higher_is_better=True",
    "lower-is-better": "higher_is_better=False",
    "independent": "independent=True",
    "independent-rows": "independent_rows=True",
    "fail-if-worse": "fail_if_worse=True",
    "fail-unless-as-good": "fail_unless_as_good=True",
}
_LISTS = ("drop", "keep", "category", "number", "text", "date", "learners", "predictors")

_FLAG = re.compile(
    r"""
    "[^"]*" | `[^`]*`                       # The user's own text and shell commands stay as they are.
    | (?<![^\s(]) --(?: (?P<switch>SWITCHES)(?![\w-]) | (?P<name>[a-z]+(?:-[a-z]+)*)(?![\w-])
      (?:\ (?P<value>
        (?:'[^']*'|"[^"]*")+ | [.,](?=\s|$) | \d+(?:\.\d+)?(?![\w-]) | [A-Z]{2,}\b | %\S*[A-Za-z]
        | (?:classification|regression|adaptive|subsample|kfold|holdout|time|auc|previous)\b
        | (?!out\b)\w(?:[\w,.-]*\w)?(?=[.,;]?$|[.,;]\s)   # One word that ends the clause.
      ))? )
    """.replace("SWITCHES", "|".join(_SWITCHES)),
    re.VERBOSE,
)


def with_python_options(message: str) -> str:
    """
    >>> print(with_python_options("Pass --task regression or --independent-rows. Check --date-format."))
    Pass task="regression" or independent_rows=True. Check `date_format`.
    """
    return _FLAG.sub(_as_option, message)


@contextmanager
def python_errors() -> Iterator[None]:
    """Decorates each function of the Python API, so that its errors name Python options."""
    try:
        yield
    except InputError as error:
        error.args = (with_python_options(str(error)),)
        raise


def _as_option(flag: re.Match[str]) -> str:
    if not flag["name"]:
        return _SWITCHES.get(flag["switch"], flag[0])
    name, value = flag["name"].replace("-", "_"), flag["value"]
    if value is None:
        return f"`{name}`"
    if name not in (*_LISTS, "group", "time", "name") and re.fullmatch(r"\d[\d.]*", value):
        return f"{name}={value}"
    value = shlex.split(value)[0]
    if name in _LISTS and "," in value:
        return "{}=[{}]".format(name, ", ".join(f'"{part.strip()}"' for part in value.split(",")))
    return f'{name}="{value}"'
