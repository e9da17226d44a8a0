"""The ways to read a table of scores. A table is read only if exactly one of them fits it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.external.roles import ColumnsByRole
from bakeoff.tasks.external.scores.columns import SPLIT_ROLES, ColumnKinds, has_fractions
from bakeoff.tasks.external.scores.names import (
    UNNAMED_METRIC,
    is_numbered_split,
    metric_named,
    owner_and_metric,
)
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table

MAX_READINGS_LISTED = 8
USE_ITEMS = "If each row is one test item, such as a question, use `bakeoff items`."

Meanings = Mapping[str, Mapping[str, str]]
"""By column of scores: what its name says about them, such as their learner or their metric."""


@dataclass(frozen=True)
class Shape:
    roles: ColumnsByRole
    meanings: Meanings
    description: str
    flags: str = ""
    """The flags that choose this shape."""
    is_doubtful: bool = False
    """Whether the user must confirm it, even if no other shape fits."""


def shape_of(table: Table, columns: ColumnKinds, options: ScoresOptions) -> Shape:
    shapes = list(_shapes(table, columns, options.metric))
    fitting = [shape for shape in shapes if _fits(table, shape)]
    if not fitting and ("learner" in columns.roles or len(shapes) == 1):
        # The later checks name the rows that do not fit.
        fitting = shapes
    if len(fitting) == 1 and not fitting[0].is_doubtful:
        return fitting[0]
    if columns.matched.tool.name and columns.measures and not _unit_columns(columns.roles):
        raise InputError(
            f"{table.name} has one score for each run, and no column of folds, seeds or data sets, which "
            f"allows no test. Log a score for each fold, or name such a column with {option('split_column')}."
        )
    if not fitting:
        raise InputError(
            f"Could not tell which columns of {table.name} hold the learners and the scores. Its columns are "
            f"{quoted(table.kinds, 20)}. Name them with {option('learner_column')} and "
            f"{option('score_column')}, or with {option('learners')} if each learner has its own column."
        )
    choices = [(shape.description, shape.flags) for shape in fitting[:MAX_READINGS_LISTED]]
    may_be_items = not set(SPLIT_ROLES) & set(columns.roles) and "dataset" not in columns.roles
    no_header = f"No header row was found. If there is one, give {option('header', True)}. " * (
        "1" in table.kinds and "2" in table.kinds
    )
    raise InputError(
        f"The column names of {table.name} do not say how to read it. {no_header}{choose_from(choices)}"
        + "".join(f"\n  {text}" for text in [*_also_needed(columns, options), *[USE_ITEMS] * may_be_items])
    )


def _also_needed(columns: ColumnKinds, options: ScoresOptions) -> Iterator[str]:
    """What would be asked next, so that one more command is enough."""
    metrics = [options.metric] if options.metric else list(columns.measures.values())
    if options.higher_is_better is None and not any(known_metric(metric_named(m) or m) for m in metrics):
        yield f"Also give {option('higher_is_better', True)} or {option('higher_is_better', False)}."
    has_design = options.test_size or options.independent or options.same_rows
    if not has_design and {"split", "seed", "repeat"} & set(columns.roles) and "fold" not in columns.roles:
        yield (
            f"Also say how the rows were split: {option('test_size', 'SHARE')}, "
            f"{option('independent', True)} or {option('same_rows', True)}."
        )


def choose_from(choices: list[tuple[str, str]]) -> str:
    """Part of a message that lists readings, each with its flags."""
    return "Add the flags of the reading that is right:" + "".join(
        f"\n  {description}: {flags}" for description, flags in choices
    )


def _shapes(table: Table, columns: ColumnKinds, metric: str | None) -> Iterator[Shape]:
    if columns.learners and "learner" not in columns.roles:
        meanings = {name: {"learner": name} for name in columns.learners}
        yield from _with_named_rows(table, columns, Shape(columns.roles, meanings, "the given learners"))
    elif "learner" in columns.roles:
        yield from _learners_in_rows(columns, columns.roles, metric)
    else:
        settings = [name for name in table.kinds if name.startswith("params.") and name not in columns.words]
        for name in columns.words + (columns.numbers + settings if columns.measures else []):
            for shape in _learners_in_rows(columns, {**columns.roles, "learner": (name,)}, metric):
                yield replace(
                    shape,
                    description=f'"{name}" names the learners, and {shape.description}',
                    flags=f"{option('learner_column', name)} {shape.flags}".strip(),
                    is_doubtful=name not in columns.words or not columns.matched.tool.name,
                )
        if "score" not in columns.roles:
            for shape in _learners_in_columns(table, columns, metric):
                yield from _with_named_rows(table, columns, shape)


def _learners_in_rows(columns: ColumnKinds, roles: ColumnsByRole, metric: str | None) -> Iterator[Shape]:
    def scores_in(name: str, named: str) -> Shape:
        return Shape(
            roles, {name: {"metric": named}}, f'"{name}" holds the scores', option("score_column", name)
        )

    measures = columns.measures
    if "score" not in roles and (splits := list(filter(is_numbered_split, columns.numbers))):
        yield Shape(roles, {name: {"split": name} for name in splits}, f"{quoted(splits)} are splits")
    elif measures:
        deciding = (metric_named(metric) or metric) if metric else next(iter(measures.values()))
        rivals = [name for name in measures if measures[name] == deciding]
        rivals = [name for name in rivals if fold(name) == fold(metric or "")] or rivals
        if len(rivals) > 1:
            yield from (scores_in(name, deciding) for name in rivals)
            return
        metrics = list(measures.values())
        kept = [name for name in measures if name in rivals or metrics.count(measures[name]) == 1]
        kept = kept or list(measures)
        yield Shape(
            roles, {name: {"metric": measures[name]} for name in kept}, f"the scores are {quoted(kept)}"
        )
    elif len(columns.numbers) > 1 and not {"dataset", *SPLIT_ROLES} & set(roles):
        meanings = _with_metrics(columns.numbers, "dataset")
        if len({"metric" in meaning for meaning in meanings.values()}) == 1:
            yield Shape(roles, meanings, f"{quoted(columns.numbers)} are data sets")
    else:
        yield from (scores_in(name, UNNAMED_METRIC) for name in columns.numbers)


def _with_metrics(names: list[str], role: str) -> Meanings:
    """Each name as a learner or a data set, and a metric where it holds one, as in ``forest_auc``."""
    parts = {name: found for name in names if (found := owner_and_metric(name))}
    owners = sorted({owner for owner, _ in parts.values()}, key=len)
    for owner in owners:
        # Beside "forest_auc" and "linear_auc", "forest_lift" and "linear_lift" hold another metric.
        for name in (name for name in names if name.startswith(owner) and name not in parts):
            ending = name.removeprefix(owner)
            if len(owners) > 1 and ending and all(other + ending in names for other in owners):
                parts[name] = owner, ending.strip(" _.:/-")
    return {
        name: {role: parts[name][0], "metric": parts[name][1]} if name in parts else {role: name}
        for name in names
    }


def _learners_in_columns(table: Table, columns: ColumnKinds, metric: str | None) -> Iterator[Shape]:
    def confirmed(names: list[str], more_flags: str = "") -> Shape:
        flags = option("learners", names) + more_flags
        meanings = {name: {"learner": name} for name in names}
        return Shape(columns.roles, meanings, f"{quoted(names)} are the learners", flags, is_doubtful=True)

    names = [name for name in columns.numbers if not is_numbered_split(name)]
    if len(names) < (2 if columns.measures or columns.words else 1):
        return
    meanings = _with_metrics(names, "learner")
    plain = [name for name in names if "metric" not in meanings[name]]
    counts = _counts_among(table, plain)
    if plain and plain != names:
        metrics = dict.fromkeys(meanings[name]["metric"] for name in names if name not in plain)
        for each in [metric_named(metric) or metric] if metric else metrics:
            learners = [name for name in names if meanings[name].get("metric", each) == each]
            yield confirmed([name for name in learners if name not in counts], " " + option("metric", each))
    elif counts or (columns.measures and plain):
        yield confirmed([name for name in names if name not in counts])
    else:
        yield Shape(columns.roles, meanings, f"{quoted(names)} are the learners")


def _counts_among(table: Table, names: list[str]) -> list[str]:
    """The columns of whole numbers that lie above all other scores, such as the size of each data set."""
    scores = [name for name in names if has_fractions(table, name)]
    highest = max(1, table.frame[scores].max().max()) if scores else float("inf")
    whole = [name for name in names if name not in scores and table.kinds[name] == "number"]
    return [
        name for name in whole if table.frame[name].median() > highest and set(table.frame[name]) != {100}
    ]


def _with_named_rows(table: Table, columns: ColumnKinds, shape: Shape) -> Iterator[Shape]:
    """The shape as it is if its rows are named already, or else with each column that could name them."""
    is_named = bool(_unit_columns(shape.roles)) and _fits(table, shape)
    if is_named or "dataset" in shape.roles or not columns.words:
        yield shape
        return
    for name in columns.words:
        yield replace(
            shape,
            roles={**shape.roles, "dataset": (name,)},
            description=f'"{name}" names the data sets, and {shape.description}',
            flags=f"{option('dataset_column', name)} {shape.flags}".strip(),
        )


def _unit_columns(roles: ColumnsByRole) -> list[str]:
    return [name for role in ("dataset", *SPLIT_ROLES, "session", "metric") for name in roles.get(role, ())]


def _fits(table: Table, shape: Shape) -> bool:
    """Whether each fit has one row. Learners in rows must also have several scores, and share a split."""
    units = _unit_columns(shape.roles)
    learners = [*shape.roles.get("learner", ()), *shape.roles.get("variant", ())]
    keys = pd.DataFrame({name: texts(table, name, keep_na=True) for name in units + learners})
    if not units:
        in_columns = "metric" not in (first := next(iter(shape.meanings.values()))) or len(first) > 1
        return in_columns and not (learners and keys.duplicated().any())
    return not keys.duplicated().any() and (
        not learners or all(keys.duplicated(by).any() for by in (units, learners))
    )
