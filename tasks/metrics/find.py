"""Find the metrics that a user names: built in, from Python, or in a file."""

import functools
import inspect
import runpy
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff.tasks.metrics.names import builtin_metric
from bakeoff.tasks.metrics.own import OwnScore, metric, refuse_scorer, unreserved, with_positive
from bakeoff.tasks.metrics.text import metric_text, parse_metric, split_file
from bakeoff.tasks.model.messages import InputError, suggest
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.privacy.redact import redact


def find_metric(text: str, folder: Path = Path()) -> Metric:
    """A built-in metric, or ``file.py:name`` with the path starting from ``folder``."""
    file, _ = split_file(text)
    return metric_from_file(text, folder) if file else builtin_metric(text)


def find_metrics(
    texts: Sequence[str],
    own_metrics: Mapping[str, Metric],
    folder: Path = Path(),
    positive_is_named: bool = False,
) -> list[Metric]:
    """Each metric once, in the order given. ``own_metrics`` are those passed as Python objects."""
    found: dict[str, Metric] = {}
    for text in dict.fromkeys(texts):
        metric = own_metrics.get(text) or find_metric(text, folder)
        if metric.is_own and metric.name in found:
            raise InputError(f'Two metrics have the name "{metric.name}". Rename one of the functions.')
        found.setdefault(metric.name, metric)
    return list(with_positive(found, positive_is_named).values())


def columns_for(metrics: Iterable[Metric]) -> list[str]:
    """The columns of the table that these metrics ask for."""
    return list(dict.fromkeys(name for metric in metrics for name in metric.columns))


def metric_from_file(text: str, folder: Path) -> Metric:
    """The name is of a function, or of what ``bakeoff.metric`` made. Other parameters go to the function."""
    use, params = parse_metric(text)
    file, name = split_file(use)
    if not name:
        raise InputError(f"Name the function in {file}, as in {file}:profit.")
    defined = _run(folder / Path(file).expanduser())
    if name not in defined:
        offered = [key for key, value in defined.items() if callable(value) or isinstance(value, Metric)]
        raise InputError(
            f'{file} does not define "{name}". {suggest(name, offered) if offered else ""}'.strip()
        )
    function, options = defined[name], {"probabilities": False}
    refuse_scorer(function)
    if isinstance(function, Metric) and isinstance(score := function.score, OwnScore):
        options = {"higher_is_better": function.higher_is_better, "probabilities": score.probabilities}
        limits: dict[str, Any] = {"low": score.low, "high": score.high, "columns": score.columns}
        function = score.function
    elif callable(function):
        limits = {}
    else:
        raise InputError(f"{use} is not a function. Name a function of (y_true, y_pred).")
    options |= {key: params[key] for key in params.keys() & {"higher_is_better", "probabilities"}}
    if "higher_is_better" not in options or not all(isinstance(flag, bool) for flag in options.values()):
        raise InputError(
            f"Say whether a higher {name} is better, with true or false: {use}:higher_is_better=true. Add "
            ":probabilities=true if it scores probabilities."
        )
    limits |= {"columns": params["columns"]} if "columns" in params else {}
    keywords = {key: value for key, value in params.items() if key not in (*options, "columns")}
    columns = [limits["columns"]] if isinstance(limits.get("columns"), str) else limits.get("columns", ())
    # The name and the source are stored and shown, so they hold only values that are safe to show.
    shown = redact({"params": keywords})["params"]
    made = metric(
        _with_keywords(use, function, keywords, columns),
        name=unreserved(metric_text(name, shown)),
        higher_is_better=options["higher_is_better"],
        probabilities=options["probabilities"],
        **limits,
    )
    return replace(made, source=metric_text(use, params | shown))


def _with_keywords(use: str, function: Any, keywords: dict[str, Any], columns: Sequence[str]) -> Any:
    try:
        signature = inspect.signature(function)
        weights = {"sample_weight": None} if "sample_weight" in signature.parameters else {}
        signature.bind("y_true", "y_pred", **weights | dict.fromkeys(columns) | keywords)
    except TypeError as error:
        raise InputError(
            f"{use} cannot be called with y_true, y_pred and the given parameters: {error}. Give each "
            f"parameter as in {use}:NAME=VALUE."
        ) from None
    return functools.partial(function, **keywords) if keywords else function


def _run(path: Path) -> dict[str, Any]:
    """What a file defines. It can import the files beside it."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    folder, imported = path.resolve().parent, set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        return runpy.run_path(str(path), run_name="_metric_file")
    except (Exception, SystemExit) as error:
        raise InputError(f"Could not run {path}: {type(error).__name__}: {error}. Fix the file.") from None
    finally:
        sys.path.remove(str(folder))
        # cloudpickle sends the code of modules that are not in sys.modules, so workers need no copy of them.
        for name in set(sys.modules) - imported:
            top = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            if file == top.with_suffix(".py") or file.is_relative_to(top):
                del sys.modules[name]
