"""The ``metric`` option: one metric or a list, each a name or ``{use: NAME, params: {...}}``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from bakeoff.tasks.metrics.text import metric_text, split_file
from bakeoff.tasks.model.messages import suggest

_KEYS = ("use", "params", "higher_is_better", "probabilities", "columns")


def _as_texts(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    listed = value if isinstance(value, list | tuple) else [value]
    return tuple(_as_text(entry) if isinstance(entry, Mapping) else entry for entry in listed)


def _as_text(entry: Mapping[str, Any]) -> str:
    for key in entry:
        if key not in _KEYS:
            raise ValueError(
                f'a metric has no option "{key}". {suggest(str(key), _KEYS)} Its parameters go under params'
            )
    use, params = entry.get("use"), entry.get("params") or {}
    if not isinstance(use, str) or not isinstance(params, Mapping):
        raise ValueError("write a metric as a name, or as in {use: pinball, params: {quantile: 0.9}}")
    given = {**params, **{key: _flag(key, entry[key]) for key in entry.keys() - {"use", "params", "columns"}}}
    given |= {"columns": entry["columns"]} if entry.get("columns") else {}
    try:
        return metric_text(use, {str(key): value for key, value in given.items()})
    except TypeError:
        raise ValueError(f"the params of {use} must be numbers, text, true, false or lists") from None


def _flag(key: str, value: Any) -> bool:
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise ValueError(f"{key} should be true or false") from None


Metrics = Annotated[tuple[str, ...], BeforeValidator(_as_texts)]
"""Each metric as text, such as ``pinball:quantile=0.9``. ``find_metrics`` builds them."""


def located_metric(text: str, folder: Path) -> str:
    """The metric with the path of its file, if it has one, starting from ``folder``."""
    file, rest = split_file(text)
    return f"{folder / Path(file).expanduser()}:{rest}" if file else text


def with_absolute_metrics(options: Mapping[str, Any]) -> dict[str, Any]:
    """For options given beside a config: their files are in the working folder, not in the config's."""
    listed = options.get("metric")
    if not isinstance(listed, list | tuple):
        return dict(options)
    located = [located_metric(entry, Path.cwd()) if isinstance(entry, str) else entry for entry in listed]
    return {**options, "metric": located}
