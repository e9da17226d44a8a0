"""A table of scores is long if a column names the learners, and else wide. Where that does not fit, ask."""

from collections.abc import Iterator, Mapping
from typing import NoReturn

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.external.scores.columns import SPLIT_ROLES, ColumnKinds, has_fractions
from bakeoff.tasks.external.scores.names import (
    UNNAMED_METRIC,
    is_numbered_split,
    metric_named,
    owner_and_metric,
    usual_name,
)
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.tools.exports import pr_summary_columns
from bakeoff.tasks.metrics import known_metric
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table

USE_ITEMS = "If each row is one test item, such as a question, use `bakeoff items`."

Meanings = Mapping[str, Mapping[str, str]]
"""By column of scores: what its name says about them, such as their learner or their metric."""


def meanings_of(table: Table, columns: ColumnKinds, options: ScoresOptions) -> Meanings:
    has_units = bool({"dataset", *SPLIT_ROLES, "session", "metric"} & set(columns.roles))
    if columns.matched.tool.name and columns.measures and not has_units:
        raise InputError(
            f"{table.name} has one score for each run, and no column of folds, seeds or data sets, which "
            f"allows no test. Log a score for each fold, or name such a column with {option('split_column')}."
        )
    if "learner" in columns.roles:
        return _long(table, columns, options)
    names = columns.learners or [name for name in columns.numbers if not is_numbered_split(name)]
    meanings = (
        {name: {"learner": name} for name in names} if columns.learners else _with_metrics(names, "learner")
    )
    if "score" in columns.roles or len(names) < (
        2 if not columns.learners and (columns.measures or columns.words) else 1
    ):
        _ask(table, columns, options, _as_long(table, columns))
    # A word in the first column may name a data set or a learner.
    unnamed = [] if has_units else columns.words
    likely = names if columns.learners else _likely_learners(table, meanings, options.metric)
    if (
        unnamed
        or likely != names
        or (columns.measures and not columns.learners and likely == _plain(meanings))
    ):
        flags = [] if likely == names and unnamed else [option("learners", likely)]
        readings = [
            (
                f'"{name}" names the data sets, and {quoted(likely)} are the learners',
                " ".join([option("dataset_column", name), *flags]),
            )
            for name in unnamed
        ] or [(f"{quoted(likely)} are the learners", " ".join(flags))]
        _ask(table, columns, options, [*([] if columns.learners else _as_long(table, columns)), *readings])
    return meanings


def _long(table: Table, columns: ColumnKinds, options: ScoresOptions) -> Meanings:
    measures, numbers = columns.measures, columns.numbers
    if "score" not in columns.roles and (splits := list(filter(is_numbered_split, numbers))):
        return {name: {"split": name} for name in splits}
    if measures:
        deciding = usual_name(options.metric) if options.metric else next(iter(measures.values()))
        rivals = [name for name in measures if measures[name] == deciding]
        rivals = [name for name in rivals if fold(name) == fold(options.metric or "")] or rivals
        metrics = list(measures.values())
        kept = [name for name in measures if name in rivals or metrics.count(measures[name]) == 1]
        meanings = {name: {"metric": measures[name]} for name in kept or measures}
    elif len(numbers) > 1 and not {"dataset", *SPLIT_ROLES} & set(columns.roles):
        meanings = _with_metrics(numbers, "dataset")
        rivals = numbers if 0 < len(_plain(meanings)) < len(numbers) else []
    else:
        rivals, meanings = numbers, {name: {"metric": UNNAMED_METRIC} for name in numbers}
    if len(rivals) > 1 or not meanings:
        _ask(
            table,
            columns,
            options,
            [(f'"{name}" holds the scores', option("score_column", name)) for name in rivals],
        )
    return meanings


def _as_long(table: Table, columns: ColumnKinds) -> list[tuple[str, str]]:
    settings = [name for name in table.kinds if name.startswith("params.")]
    settings += [name for name in columns.numbers if texts(table, name).nunique() <= len(table) / 2]
    names = dict.fromkeys(columns.words + (settings if columns.measures else []))
    return [(f'"{name}" names the learners', option("learner_column", name)) for name in names]


def _ask(
    table: Table, columns: ColumnKinds, options: ScoresOptions, readings: list[tuple[str, str]]
) -> NoReturn:
    if not readings:
        raise InputError(
            f"Could not tell which columns of {table.name} hold the learners and the scores. Its columns are "
            f"{quoted(table.kinds, 20)}. Name them with {option('learner_column')} and "
            f"{option('score_column')}, or with {option('learners')} if each learner has its own column."
        )
    no_header = f"No header row was found. If there is one, give {option('header', True)}. " * (
        "1" in table.kinds and "2" in table.kinds
    )
    raise InputError(
        f"The column names of {table.name} do not say how to read it. {no_header}{choose_from(readings[:8])}"
        + "".join(f"\n  {text}" for text in _also_needed(columns, options))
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
    if not {"dataset", *SPLIT_ROLES} & set(columns.roles):
        yield USE_ITEMS


def choose_from(choices: list[tuple[str, str]]) -> str:
    """Part of a message that lists readings, each with its flags."""
    return "Add the flags of the reading that is right:" + "".join(
        f"\n  {description}: {flags}" for description, flags in choices
    )


def _with_metrics(names: list[str], role: str) -> dict[str, dict[str, str]]:
    """Each name as a learner or a data set, and a metric where it holds one, as in ``forest_auc``."""
    parts = {name: found for name in names if (found := owner_and_metric(name))} | pr_summary_columns(names)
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


def _plain(meanings: Meanings) -> list[str]:
    return [name for name, meaning in meanings.items() if "metric" not in meaning]


def _likely_learners(table: Table, meanings: Meanings, metric: str | None) -> list[str]:
    """Without the columns of another metric, and counts such as a table's size."""
    plain = _plain(meanings)
    scores = [name for name in plain if has_fractions(table, name)]
    highest = max(1, table.frame[scores].max().max()) if scores else float("inf")
    whole = [name for name in plain if name not in scores and table.kinds[name] == "number"]
    counts = [
        name for name in whole if table.frame[name].median() > highest and set(table.frame[name]) != {100}
    ]
    asked = usual_name(metric or "")
    return [
        name
        for name, said in meanings.items()
        if name not in counts and (not plain or said.get("metric", asked) == asked)
    ]
