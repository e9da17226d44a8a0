"""scikit-learn's ``cv_results_``: a row for each candidate, and a column for each split and metric."""

import ast
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.external.scores.entries import Entries
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.tools.exports import SCIKIT_LEARN
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.privacy.parameters import public_label
from bakeoff.tasks.tables.table import Table

_TEST_SCORES = re.compile(r"split(\d+)_test_(.+)", re.IGNORECASE)


def is_cv_results(table: Table) -> bool:
    return any(_TEST_SCORES.fullmatch(name) for name in table.kinds)


def cv_entries(table: Table, options: ScoresOptions) -> Entries:
    rows, set_aside = table.frame.index, []
    if {"iter", "n_resources"} <= set(table.kinds):
        rows = rows[table.numbers("iter") == np.nanmax(table.numbers("iter"))]
        set_aside.append("all but the last round of this halving search")
    named_by = tuple(table.columns(options.learner_column, option("learner_column")))
    if named_by:
        cells = [texts(table, name)[rows] for name in named_by]
        learners = [" ".join(parts) for parts in zip(*cells, strict=True)]
    else:
        learners = _candidates(table, rows.tolist())
    parts = []
    for name in table.kinds:
        if found := _TEST_SCORES.fullmatch(name):
            part = {"row": rows, "column": name, "learner": learners, "split": found[1], "metric": found[2]}
            part["score"] = table.numbers(name)[rows]
            if (on_training := f"split{found[1]}_train_{found[2]}") in table.kinds:
                part["train_score"] = table.numbers(on_training)[rows]
            parts.append(pd.DataFrame(part))
    roles = {"learner": named_by or tuple(name for name in table.kinds if name.lower().startswith("param"))}
    return Entries(pd.concat(parts, ignore_index=True), roles, tuple(set_aside), SCIKIT_LEARN)


def _literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _listed(text: str) -> dict[str, object]:
    params = _literal(text)
    return {str(name): value for name, value in params.items()} if isinstance(params, dict) else {}


def _shown(name: str, values: list[str], at: int) -> str:
    """The value as it is written. One that could be a secret is shown as its number among the values."""
    text = values[at]
    position = list(dict.fromkeys(values)).index(text) + 1
    if estimator := re.fullmatch(r"([A-Z]\w+)\((.*)\)", text, re.DOTALL):
        return f"{estimator[1]}(#{position})" if estimator[2] else text
    label = public_label(name, _literal(text), position)
    return label if label.startswith("#") else text


def _candidates(table: Table, rows: list[int]) -> list[str]:
    """Names such as ``C=1 kernel=rbf``, from the parameters that vary. They hold no comma, for --learners."""
    listed = texts(table, "params") if "params" in table.kinds else pd.Series("", table.frame.index)
    settings: dict[str, list[str]] = {}
    for column in (name for name in table.kinds if name.lower().startswith("param_")):
        name, values = column[len("param_") :], texts(table, column)
        if table.frame[column].dtype.kind == "f":
            values = values.mask(table.frame[column] % 1 > 0, table.frame[column].map("{:.5g}".format))
        # An empty cell is either the value None, or a parameter that this candidate does not have.
        settings[name] = [values[row] or ("None" if f"'{name}': None" in listed[row] else "") for row in rows]
    varied = {name: values for name, values in settings.items() if len(set(values)) > 1} or settings
    names = [
        " ".join(f"{name}={_shown(name, values, at)}" for name, values in varied.items() if values[at])
        or " ".join(f"{name}={public_label(name, v, at + 1)}" for name, v in _listed(listed[row]).items())
        or "candidate"
        for at, row in enumerate(rows)
    ]
    names = [" ".join(name.replace(",", " ").split()) for name in names]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} #{row}" for name, row in zip(names, rows, strict=True)]


def tested_share(search: Any) -> float | None:
    """The share of the rows that each split of a fitted search tested, if it used plain folds."""
    if search.cv is None or isinstance(search.cv, int) or "KFold" in type(search.cv).__name__:
        return float(getattr(search.cv, "n_repeats", 1) / search.n_splits_)
    share = getattr(search.cv, "test_size", None)
    return share if isinstance(share, float) else None
