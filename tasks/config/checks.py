"""Turn what a user typed into options, or into an error that names the place and the remedy."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.privacy.redact import redact

Keys = tuple[str, ...]
Place = Callable[[Keys], str]
"""Says where the user gave the option that these keys lead to."""

CheckedOptions = TypeVar("CheckedOptions", bound=BaseModel)

_PLAIN_WORDS = {
    "dict_type": "should be a set of `name: value` lines",
    "model_type": "should be a set of `key: value` lines",
    "too_short": "should not be empty",
    "string_too_short": "should not be empty",
    "tuple_type": "should be a name or a list of names",
    "string_type": "should be one name or path",
    "float_parsing": "should be a number, written like 0.05",
    "int_parsing": "should be a whole number",
    "bool_parsing": "should be true or false",
}


def as_flag(keys: Keys) -> str:
    """The place of an option on the command line."""
    if keys[0] == "learners":
        return f'learner "{keys[1]}"' if len(keys) > 1 else "--learners"
    if keys[0] == "datasets" and len(keys) == 2:
        return ""
    return "--" + keys[-1].replace("_", "-")


def as_argument(keys: Keys) -> str:
    """The place of an option in a Python call."""
    flag = as_flag(keys)
    return flag[2:].replace("-", "_") if flag.startswith("--") else flag


def refusal(place: str, problem: str) -> InputError:
    return InputError(f"{place}: {problem}" if place else problem)


def checked(model: type[CheckedOptions], values: Mapping[str, Any], place: Place) -> CheckedOptions:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the spelling is the cause.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        keys = tuple(str(key) for key in first["loc"])
        raise refusal(place(keys), _problem(model, keys, first)) from None


def _problem(model: type[BaseModel], keys: Keys, details: ErrorDetails) -> str:
    if details["type"] == "extra_forbidden":
        return f'there is no option "{keys[-1]}". {suggest(keys[-1], _options_at(model, keys[:-1]))}'
    if details["type"] == "missing":
        return f'"{keys[-1]}" is required. Add it.'
    if details["type"] == "value_error":
        return f"{details['ctx']['error']}."
    rule = _PLAIN_WORDS.get(details["type"], details["msg"].removeprefix("Input "))
    return f"{rule}, but is {redact(details['input'])!r:.80}."


def _options_at(model: type[BaseModel], keys: Keys) -> list[str]:
    if not keys:
        return list(model.model_fields)
    kind: Any = model.model_fields[keys[0]].annotation
    by_name = get_args(kind)
    return _options_at(by_name[1], keys[2:]) if by_name else _options_at(kind, keys[1:])
