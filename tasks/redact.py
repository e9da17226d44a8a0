"""Keep credentials out of reports, stored configs and messages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

HIDDEN = "***"

_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|(?<!pad_)(?<!eos_)(?<!bos_)token|credentials?|auth(?:orization)?|bearer"
    r"|(?:api|access|account|private|secret|licen[cs]e|subscription)[_-]?key(?:[_-]?id)?)"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|^key)$|secret|password", re.IGNORECASE)
_SECRET_ASSIGNMENT = re.compile(
    rf"""({_SECRET_WORD}['"]?\s*(?:=|(?<=['"]):)\s*)('[^']*'|"[^"]*"|[^\s,;)&]+)""", re.IGNORECASE
)
# A password may hold a slash, as AWS's do, even though a URL may not.
_URL_USER = re.compile(r"(?<=://)(?:[^/\s:]*:\S*|[^/\s]*)@")
_URL_QUERY = re.compile(r"""(://[^\s?"']*\?)[^\s"']+""")


def redact_text(text: str) -> str:
    """Hide the user, password and query of every URL, and the value in ``password=...``.

    >>> redact_text("https://ann:s3cret@example.org/t.csv?sig=abc")
    'https://***@example.org/t.csv?***'
    """
    text = _URL_QUERY.sub(rf"\1{HIDDEN}", _URL_USER.sub(f"{HIDDEN}@", text))
    return _SECRET_ASSIGNMENT.sub(rf"\1{HIDDEN}", text)


def redact(value: Any) -> Any:
    """A copy of plain data, with secret parameters and URL credentials hidden."""
    if isinstance(value, Mapping):
        return {str(name): HIDDEN if _is_secret(name, item) else redact(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    if value is None or isinstance(value, bool | int | float):
        return value
    return redact_text(value if isinstance(value, str) else repr(value))


def secrets_in(params: Mapping[Any, Any]) -> Iterator[str]:
    """The secret values among parameters, so that a learner's error can be cleared of them."""
    for name, value in params.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif _is_secret(name, value) and str(value):
            yield str(value)


def clear_secrets(text: str, secrets: Iterable[str]) -> str:
    """What a learner said, without its secret parameters and without any URL's credentials."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return redact_text(text)


def _is_secret(name: object, value: object) -> bool:
    return value is not None and not isinstance(value, bool) and bool(_SECRET_NAME.search(str(name)))
