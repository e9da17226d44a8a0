"""Keep credentials out of reports, stored configs and messages."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from bakeoff.tasks.model.messages import Note, as_note
from bakeoff.tasks.privacy.parameters import HIDDEN, public_object, public_parameters, public_value

__all__ = ["HIDDEN", "clear_secrets", "public_text", "redact", "redact_text", "secrets_in"]

# A password may hold a slash, as AWS's do, even though a URL may not.
_URL_USER = re.compile(r"(?<=://)(?:[^/\s:]*:\S*|[^/\s]*)@")
_URL_QUERY = re.compile(r"""(://[^\s?#"']*[?#])[^\s"']+""")
_WEB_PATH = re.compile(r"""((?:http|ws|dav)s?://[^\s/?#"']+/)([^\s?#"']+)""", re.IGNORECASE)
_FILE_NAME = re.compile(r"[\w%+-]+(?:\.[a-z][a-z0-9]{1,6}){1,2}[.,:;)]?", re.IGNORECASE)
_CALL = re.compile(r"([\w.]+)\(.*\)", re.DOTALL)

# These names are only an extra guard for the terminal and output.log. Reports do not depend on them.
_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|(?<!pad_)(?<!eos_)(?<!bos_)token|credentials?|auth(?:orization)?|bearer"
    r"|(?:api|access|account|private|secret|licen[cs]e|subscription)[_-]?key(?:[_-]?id)?)"
)
_SECRET_NAME = re.compile(rf"(?:{_SECRET_WORD}|^key)$|secret|password", re.IGNORECASE)
_SECRET_ASSIGNMENT = re.compile(
    rf"""({_SECRET_WORD}['"]?\s*(?:=|(?<=['"]):)\s*)('[^']*'|"[^"]*"|[^\s,;)&]+)""", re.IGNORECASE
)


def redact_text(text: str) -> str:
    """For the terminal: hide the user, password and query of every URL, and the value in ``password=...``.

    >>> redact_text("https://ann:s3cret@example.org/t.csv?sig=abc")
    'https://***@example.org/t.csv?***'
    """
    text = _URL_QUERY.sub(rf"\1{HIDDEN}", _URL_USER.sub(f"{HIDDEN}@", text))
    return _SECRET_ASSIGNMENT.sub(rf"\1{HIDDEN}", text)


def public_text(text: str) -> str:
    """For reports: also hide the path of a web address, which is the key to a shared link.

    >>> public_text("https://example.org/share/Zk81x/t.csv")
    'https://example.org/***/t.csv'
    """

    def shown(match: re.Match[str]) -> str:
        folders, _, last = match[2].rpartition("/")
        if not _FILE_NAME.fullmatch(last):
            return match[1] + HIDDEN
        return f"{match[1]}{HIDDEN}/{last}" if folders else match[0]

    return _WEB_PATH.sub(shown, redact_text(text))


def redact(value: Any) -> Any:
    """A config, or a part of one, as plain data that anyone may see.

    bakeoff's own options stay. Of URLs and of learners' parameters, only what is known to be safe stays.
    """
    if isinstance(value, Mapping):
        return {str(name): _option(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    if isinstance(value, str):
        return public_text(value)
    return value if isinstance(value, int | float) else public_value("", value)


def _option(name: Any, value: Any) -> Any:
    if name in {"datasets", "learners"} and isinstance(value, Mapping):
        # These keys are names, and no options: a learner may be called "token" or "params".
        return {str(called): redact(spec) for called, spec in value.items()}
    if name == "params" and isinstance(value, Mapping):
        return public_parameters(value)
    if name in {"sweep", "tune"} and isinstance(value, Mapping):
        return {str(parameter): _candidates(str(parameter), values) for parameter, values in value.items()}
    if name == "use" and isinstance(value, str) and (call := _CALL.fullmatch(value)):
        return f"{call[1]}({HIDDEN})"  # Stored runs may hold an estimator's repr here.
    if name == "use" and not isinstance(value, str):
        return public_object(value)["use"]
    return HIDDEN if _is_secret(name, value) else redact(value)


def _candidates(parameter: str, values: Any) -> Any:
    """A list of values, or the ends of a range."""
    if isinstance(values, Mapping):
        return {str(end): public_value(parameter, value) for end, value in values.items()}
    if isinstance(values, list | tuple):
        return [public_value(parameter, value) for value in values]
    return HIDDEN


def secrets_in(params: Mapping[Any, Any]) -> Iterator[str]:
    """The values of parameters that are named like secrets, to clear a learner's output of them."""
    for name, value in params.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif _is_secret(name, value) and str(value):
            yield str(value)


def clear_secrets(text: str, secrets: Collection[str]) -> Note:
    """What a learner said, without these secrets and without any URL's credentials."""
    return Note(_cleared(text, secrets), full=_cleared(as_note(text).full, secrets))


def _cleared(text: str, secrets: Collection[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return redact_text(text)


def _is_secret(name: object, value: object) -> bool:
    return value is not None and not isinstance(value, bool) and bool(_SECRET_NAME.search(str(name)))
