"""A metric and its parameters as one piece of text, such as ``pinball:quantile=0.9``.

The command line takes this form and the scores table stores it. It needs no quotes in a shell, and it has no
comma, since commas separate metrics.
"""

import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from bakeoff.tasks.model.messages import InputError


def metric_text(use: str, params: Mapping[str, Any]) -> str:
    """
    >>> metric_text("cost", {"false_positive": 1.0, "false_negative": 5})
    'cost:false_negative=5:false_positive=1.0'
    """
    return ":".join([use, *(f"{_escaped(key)}={_escaped(_written(params[key]))}" for key in sorted(params))])


def parse_metric(text: str) -> tuple[str, dict[str, Any]]:
    """
    >>> parse_metric("metrics.py:profit:margin=0.3:region=north")
    ('metrics.py:profit', {'margin': 0.3, 'region': 'north'})
    """
    file, _ = split_file(text)
    start = len(file) + 1 if file else 0
    name, *pairs = text[start:].split(":")
    params = {}
    for pair in pairs:
        key, equals, value = (unquote(part.strip()) for part in pair.partition("="))
        if not (key and equals and value) or key in params:
            raise InputError(
                f'Could not read "{pair}" in "{text}". Write each parameter once, as in pinball:quantile=0.9.'
            )
        params[key] = _read(value)
    return text[:start] + name.strip(), params


def split_file(text: str) -> tuple[str, str]:
    """The Python file that a metric is in, or "" if there is none, and the rest of the text."""
    found = re.fullmatch(r"([^:]*\.py|.*?\.py(?=:)):?(.*)", text)
    return (found[1], found[2]) if found else ("", text)


def _read(value: str) -> Any:
    try:
        return json.loads(value.lower() if value in ("True", "False") else value)
    except ValueError:
        return value


def _written(value: Any) -> str:
    is_plain_text = isinstance(value, str) and value and _read(value) == value
    return value if is_plain_text else json.dumps(value, separators=(",", ":"))


def _escaped(text: str) -> str:
    return re.sub(r"[%:=,]|^\s|\s$|\.(?=py$)", lambda found: quote(found[0]).replace(".", "%2E"), text)
