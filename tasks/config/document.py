"""Read a YAML config safely, and remember the line of each key."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bakeoff.tasks.config.checks import Keys
from bakeoff.tasks.model.messages import InputError

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 30

_YAML_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {_YAML_TAG + name for name in ("str", "bool", "int", "float", "timestamp", "value")}


class _Loader(yaml.SafeLoader):
    """Also reads ``1e-3`` and ``None`` as Python does."""


_Loader.add_implicit_resolver(_YAML_TAG + "float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789")
_Loader.add_implicit_resolver(_YAML_TAG + "null", re.compile(r"None$"), "N")


@dataclass(frozen=True)
class Document:
    name: str
    values: dict[str, Any]
    lines: dict[Keys, int]

    def place(self, keys: Keys) -> str:
        known = next((keys[:length] for length in range(len(keys), 0, -1) if keys[:length] in self.lines), ())
        return f"{self.name}, line {self.lines[known]} ({'.'.join(known)})" if known else self.name


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the config {path}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the {MAX_BYTES:,} bytes that a config may have. Is it a table?")
    try:
        reader = _Reader(content, str(path))
        values = reader.read(reader.loader.get_single_node(), ())
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = (
            "It holds non-breaking spaces, as text from a web page does: replace them with plain ones."
            if "\N{NO-BREAK SPACE}".encode() in content
            else "Indent with spaces, close each bracket, and quote text that holds a colon or a bracket."
        )
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}. {remedy}") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text. Save the config as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path} is nested more than {MAX_DEPTH} deep. Flatten it.") from None
    if not isinstance(values, dict):
        raise InputError(
            f"{path} is not a config: it needs `datasets:` and `learners:`. "
            "For a table, use `bakeoff compare`."
        )
    return Document(str(path), {key: v for key, v in values.items() if v is not None}, reader.lines)


class _Reader:
    """Outside parameters all values stay text, so a column called ``no`` or ``007`` is found."""

    def __init__(self, content: bytes, name: str) -> None:
        self.loader = _Loader(content)
        self.name = name
        self.lines: dict[Keys, int] = {}
        self._values_read = 0

    def read(self, node: yaml.Node | None, keys: Keys) -> Any:
        self._values_read += 1
        if self._values_read > MAX_VALUES or len(keys) > MAX_DEPTH:
            raise InputError(
                f"{self.name} expands to over {MAX_VALUES:,} values or {MAX_DEPTH} levels. Simplify it."
            )
        if node is None:
            return None
        if isinstance(node, yaml.MappingNode) and node.tag == _YAML_TAG + "map":
            return self._mapping(node, keys)
        if isinstance(node, yaml.SequenceNode) and node.tag == _YAML_TAG + "seq":
            return [self.read(item, (*keys, str(position))) for position, item in enumerate(node.value)]
        if not isinstance(node, yaml.ScalarNode) or node.tag not in {*_TEXT_TAGS, _YAML_TAG + "null"}:
            raise self._refusal(node, f"the tag {node.tag} is not allowed. Write a plain value.")
        if not _is_parameter(keys) and (node.tag in _TEXT_TAGS or (*keys[-1:], node.value) in _WORDS):
            return node.value.strip()
        try:
            return self.loader.construct_object(node)
        except ValueError as error:
            raise self._refusal(node, f"{error}. Put quotes around it if it is text.") from None

    def _mapping(self, node: yaml.MappingNode, keys: Keys) -> dict[Any, Any]:
        merged: dict[Any, Any] = {}
        written: dict[Any, Any] = {}
        for key_node, value_node in node.value:
            if key_node.tag == _YAML_TAG + "merge":
                bases = self.read(value_node, keys)
                for base in bases if isinstance(bases, list) else [bases]:
                    if not isinstance(base, dict):
                        raise self._refusal(key_node, "`<<` needs a set of `key: value` lines to merge.")
                    merged = base | merged
                continue
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._refusal(key_node, "a key must be a plain name. Put quotes around it.")
            key = self.read(key_node, keys) if _is_parameter(keys) else _spelled(key_node.value, keys)
            if key in written:
                first = self.lines[*keys, str(key)]
                raise self._refusal(key_node, f'"{key}" is also on line {first}. Remove or rename one.')
            self.lines[*keys, str(key)] = key_node.start_mark.line + 1
            written[key] = self.read(value_node, (*keys, str(key)))
        return merged | written

    def _refusal(self, node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{self.name}, line {node.start_mark.line + 1}: {problem}")


# For these keys, "None" is the name of a class or a column, not a null.
_WORDS = {("positive", "None"), ("target", "None")}


def _is_parameter(keys: Keys) -> bool:
    if keys[:1] == ("metric",):
        return "params" in keys[1:3]
    return len(keys) > 2 and keys[0] == "learners" and keys[2] in {"params", "sweep", "tune"}


def _spelled(key: str, keys: Keys) -> str:
    """Options are found in any letter case; the names of data sets and learners are the user's own."""
    return key if keys in {("datasets",), ("learners",)} else key.lower().replace("-", "_")
