"""A learner's parameters as reports, stored configs and Prefect may show them.

A secret can have any name, so a value is hidden unless it is known to be an ordinary setting.
"""

import inspect
import math
import re
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import PurePath
from typing import Any

HIDDEN = "***"
MAX_LISTED_VALUES = 20


def _ending_in(words: str) -> re.Pattern[str]:
    """Matches the names whose last word is one of these: ``depth`` stands for ``tree__max_depth`` too."""
    return re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})(?:_?\d)?$", re.IGNORECASE)


_COUNT_NAME = re.compile(r"(?:^|__)(?:n|num|min|max)_")
_NUMBER_NAME = _ending_in(
    r"""alphas? bandwidth beta bins? c coef components cs cv decay degree depth dims? dropout epochs? eps
    epsilon estimators eta factor folds fraction gamma iter iterations k lambda layers leaves length lr
    momentum neighbors nu patience percentile quantiles? radius random_state range rates? ratios? reg
    regularization rounds? samples scale seed sizes? smoothing steps subsample temperature thresholds?
    timeout tol trees trials units weights? width window"""
)
_CHOICE_NAME = _ending_in(
    r"""accents activation affinity algorithm analyzer assign_labels average bandwidth booster bounds centers
    combiner components covariance criterion cst cv device direction dissimilarity distribution encode
    encoding error error_score estimators extrapolation features fun init init_params kernel knots linkage
    loss method metric missing mode model multi_class norm normalizer objective optimizer order penalty
    policy priors rate remainder rotation scoring selection shape solver splitter steps strategy threshold
    transformers type unknown use voting weights? whiten"""
)
_PATH_NAME = _ending_in("dir directory file folder path")

_COMMON_WORDS = frozenset(
    """all auto balanced cpu cuda default drop english first full identity if_binary log log2 mean median none
    passthrough random same scale sqrt uniform warn""".split()  # noqa: SIM905
)
_CHOICE = re.compile(r"[A-Za-z_][\w+-]{0,39}(?:[.:/][\w+-]{1,40}){0,6}")
_PATH = re.compile(r"(?!.*://)[^=@;?\n]+")


def public_parameters(parameters: Mapping[Any, Any]) -> dict[str, Any]:
    """
    >>> public_parameters({"max_depth": 3, "kernel": "rbf", "db_pass": "tiger", "pin": 4711})
    {'max_depth': 3, 'kernel': 'rbf', 'db_pass': '***', 'pin': '***'}
    """
    return {str(name): public_value(str(name), value) for name, value in parameters.items()}


def public_value(name: str, value: Any) -> Any:
    """One parameter's value as plain data. No object's own repr is used, because it may hold anything."""
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        value = value.item()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Real):
        number = int(value) if isinstance(value, Integral) else float(value)
        return number if _takes_numbers(name) or _is_short(number) else HIDDEN
    if isinstance(value, str | PurePath):
        return str(value) if _is_plain_text(name, str(value)) else HIDDEN
    if isinstance(value, Mapping):
        return _public_mapping(name, value)
    if isinstance(value, list | tuple):
        is_setting = _is_known(name) and len(value) <= MAX_LISTED_VALUES
        return [public_value(name, item) for item in value] if is_setting else HIDDEN
    if hasattr(value, "get_params") or inspect.isclass(value) or inspect.isroutine(value):
        return public_object(value)
    return HIDDEN


def public_object(value: Any) -> dict[str, Any]:
    """An estimator, a class or a function, as a config names it: with ``use`` and ``params``."""
    named = value if hasattr(value, "__qualname__") else type(value)
    use = {"use": f"{getattr(named, '__module__', 'builtins')}.{named.__qualname__}"}
    changed = _changed_parameters(value) if named is not value and hasattr(value, "get_params") else {}
    return use | {"params": public_parameters(changed)} if changed else use


def public_label(name: str, value: Any, position: int) -> str:
    """One of a parameter's several values, for a learner's name. A hidden one is given by its position.

    >>> public_label("max_depth", 3, 1), public_label("prompt", "Is Ann ill?", 2)
    ('3', '#2')
    """
    shown = public_value(name, value)
    if isinstance(shown, dict) and "use" in shown:
        listed = ", ".join(f"{key}={item!r}" for key, item in shown.get("params", {}).items())
        shown = f"{shown['use'].rpartition('.')[2]}({listed})"
    return f"#{position}" if HIDDEN in str(shown) else str(shown)


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    declared = inspect.signature(type(estimator).__init__).parameters
    defaults = {name: parameter.default for name, parameter in declared.items()}

    def is_default(name: str, value: Any) -> bool:
        default = defaults.get(name)
        return value is default or (isinstance(value, str | int | float) and repr(value) == repr(default))

    given = estimator.get_params().items()
    return {name: value for name, value in given if "__" not in name and not is_default(name, value)}


def _public_mapping(name: str, values: Mapping[Any, Any]) -> Any:
    """Its keys may be cells, as in a lookup table, so only those that name a known setting stay."""
    if name.endswith("class_weight"):
        return {str(label): public_value(name, weight) for label, weight in values.items()}
    if "use" in values and isinstance(values.get("params"), Mapping):
        return {"use": public_value("use", values["use"]), "params": public_parameters(values["params"])}
    known = public_parameters({key: item for key, item in values.items() if _is_known(str(key))})
    if len(known) == len(values):
        return known
    return known | {HIDDEN: HIDDEN} if known else HIDDEN


def _is_known(name: str) -> bool:
    return _takes_numbers(name) or bool(_CHOICE_NAME.search(name))


def _takes_numbers(name: str) -> bool:
    return bool(_COUNT_NAME.search(name) or _NUMBER_NAME.search(name))


def _is_short(number: float) -> bool:
    """Too few digits for a PIN or an account number."""
    if abs(number) < 100:
        return float(f"{number:.3g}") == number
    return isinstance(number, float) and not math.isfinite(number)


def _is_plain_text(name: str, text: str) -> bool:
    return bool(
        text.lower() in _COMMON_WORDS
        or name.endswith("token_pattern")
        or (_CHOICE_NAME.search(name) and _CHOICE.fullmatch(text))
        or (_PATH_NAME.search(name) and _PATH.fullmatch(text))
    )
