"""Which file has the truth, and which columns say what row, learner and fold a prediction is for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import pandas as pd

from bakeoff.tasks.config.metric import Metrics
from bakeoff.tasks.config.options import AnyCase, Names, OneOrSeveral
from bakeoff.tasks.external.cases import SEED_NAMES, PerRowOptions, may_hold_seeds
from bakeoff.tasks.external.cells import holds_numbers, keys_of, numbers_first, texts
from bakeoff.tasks.external.parts import (
    TablePart,
    by_learner,
    check_count,
    find_column,
    is_named_as_id,
    whole_files,
)
from bakeoff.tasks.external.predictions.columns import (
    AN_ID,
    chosen_predictors,
    doubtful_predictors,
    predictors_in,
)
from bakeoff.tasks.external.predictions.labels import Classes
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.external.roles import MatchedRoles, ask_once, match_roles, only_one
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.model.rows import Task
from bakeoff.tasks.tables.cells.text import fold, words_of
from bakeoff.tasks.tables.table import Table


class PredictionsOptions(PerRowOptions):
    """How to read held-out or out-of-fold predictions."""

    truth: OneOrSeveral = None
    truth_file: str | None = None
    predictors: Names = ()
    metric: Metrics = ()
    """The first decides."""
    weight: str | None = None
    task: Annotated[Task | None, AnyCase] = None
    positive: str | None = None


_TRUTH_FILE_WORDS = {"solution", "solutions", "truth", "answers", "gold"}
_ROLE_NAMES = {"learner": "", "variant": "", "id": "", "repeat": "", "fold": "resample", "seed": SEED_NAMES}


@dataclass(frozen=True, eq=False)
class PredictionFile:
    """One learner's rows, or the truth's, with the names that its table has for each role."""

    part: TablePart
    truth: str | None
    keys: Mapping[str, str]
    """The columns of "id", "time", "repeat" and "fold", as far as the table has them."""
    predictors: Mapping[str, OutputColumns]
    seed: str | None = None
    """The column of seeds."""


@dataclass(frozen=True, eq=False)
class PredictionLayout:
    sources: Sequence[PredictionFile]
    """The first has the truth."""
    aside: Mapping[str, str]
    """Why each column that is not used is set aside."""
    learners: Mapping[str, Mapping[str, str]]
    """By learner and seed: the predictor's name in the sources."""


def layout_of(tables: Mapping[str, Table], options: PredictionsOptions) -> PredictionLayout:
    files = whole_files(tables)
    if not isinstance(options.truth, str):
        raise InputError(
            f"Name the column of {files[0].table.name} that has the true outcomes with {option('truth')}."
        )
    for key in (
        "truth",
        "id",
        "learner_column",
        "fold_column",
        "repeat_column",
        "seed_column",
        "group",
        "time",
        "weight",
    ):
        name = getattr(options, key)
        if name is not None and not any(find_column(file.table, name) for file in files):
            files[0].table.column(name, option(key))
    solution = _truth_file(dict(zip(tables, files, strict=True)), options)
    first = solution or files[0]
    true_cells = texts(first.table, first.table.column(options.truth, option("truth")))
    if not true_cells.any():
        raise InputError(
            f'{first.table.name}: column "{options.truth}" is empty. Name the truth with {option("truth")}.'
        )
    classes = Classes(sorted(set(true_cells) - {""}), [])
    sources: list[PredictionFile] = []
    aside: dict[str, str] = {}
    doubtful: list[str] = []
    outputs_named: list[str] = []
    for file in [first, *(file for file in files if file is not first)]:
        table = file.table
        truth = table.column(options.truth, option("truth")) if solution in (None, file) else None
        roles = _roles(table, truth, classes, options, must_pair=len(files) > 1)
        learner = roles.first("learner")
        keys = {role: name for role in ("id", "time", "repeat", "fold") if (name := roles.first(role))}
        free = roles.free
        if outputs := tuple(roles.tool.outputs.split()):
            others = [name for name in free if not (fold(name).startswith(outputs) or classes.is_true(name))]
            others = [name for name in others if name not in options.predictors]
            aside |= {
                name: AN_ID if is_named_as_id(name) else f"no prediction of {roles.tool.name}"
                for name in others
            }
            free = [name for name in free if name not in others]
        if file is solution:
            sources.append(PredictionFile(file, truth, keys, {}))
            aside |= dict.fromkeys(free, "in the truth's file")
            continue
        is_wide = len(files) == 1 and learner is None
        found, reasons = predictors_in(table, free, truth, classes, options.predictors, only_named=is_wide)
        aside |= reasons
        if not any(find_column(table, name) for name in options.predictors) and not (
            is_wide and options.predictors
        ):
            doubtful += doubtful_predictors(found)
            found = {name: columns for name, columns in found.items() if name not in doubtful} or found
        outputs_named += list(found)
        if is_wide and len(found) == 1 and not options.predictors:
            _refuse_stacked_learners(file, str(truth), list(reasons), next(iter(found)))
        for part in by_learner(file, roles) if learner else [file]:
            if len(found) > 1 and not is_wide:
                _refuse_unclear_output(table, found, files)
            named = found if is_wide or len(found) > 1 else dict.fromkeys([part.name], *found.values())
            sources.append(PredictionFile(part, truth, keys, named, roles.first("seed")))
    learners: dict[str, dict[str, str]] = {}
    sources = [
        part
        for whole in _with_chosen_predictors(sources, options.predictors)
        for part in _by_seed(whole, learners)
    ]
    if solution is None:
        # The truth comes from the learner with the most rows, so that a learner cannot skip any.
        sources.sort(key=lambda source: -len(source.part.rows))
    questions = (
        [] if options.group or options.time or options.independent_rows else _about_groups(sources[0], aside)
    )
    if doubtful:
        question = (
            f"{quoted(dict.fromkeys(doubtful))} may be no predictions. List the predictors with "
            f"{option('predictors')}."
        )
        questions.append(
            (question, option("predictors", list(dict.fromkeys([*outputs_named, *options.predictors]))))
        )
    ask_once(first.table, questions)
    return PredictionLayout(sources, aside, learners)


def _by_seed(source: PredictionFile, learners: dict[str, dict[str, str]]) -> Iterator[PredictionFile]:
    """The source's rows for each seed. Its predictors are added to ``learners``."""
    if source.seed is None:
        learners |= {name: {"": name} for name in source.predictors}
        yield source
        return
    table, seeds = source.part.table, keys_of(source.part.table, source.seed).iloc[source.part.rows]
    learners |= {name: {} for name in source.predictors}
    for seed in sorted(seeds.unique(), key=numbers_first):
        part, named = replace(source.part, rows=source.part.rows[seeds == seed]), {}
        for name, columns in source.predictors.items():
            # In a wide table, a learner with fewer seeds has empty cells under the others.
            filled = table.frame[columns.all()].notna().any(axis=1).to_numpy()
            if filled[part.rows].any() or not filled[source.part.rows].any() or len(source.predictors) == 1:
                learners[name][seed] = f"{name} (seed {seed})" if seed else name
                named[learners[name][seed]] = columns
        if named:
            yield replace(source, part=part, predictors=named)


def _about_groups(source: PredictionFile, aside: Mapping[str, str]) -> list[tuple[str, str]]:
    """Rows that share an id may not be independent, which would make the intervals too narrow."""
    part = source.part
    if "id" in source.keys:
        part = replace(part, rows=part.rows[~part.texts(source.keys["id"]).duplicated()])
    names = (
        name for name in part.table.kinds if name in aside and (is_named_as_id(name) or fold(name) == "group")
    )
    cells = {name: labels[labels != ""] for name in names if len(labels := part.texts(name))}
    repeated = [name for name in cells if 1 < cells[name].nunique() < len(cells[name])]
    question = (
        f"Values of {quoted(repeated)} repeat. If rows that share one belong together, as those of one "
        f"patient do, name the column with {option('group')}. If not, give "
        f"{option('independent_rows', True)}."
    )
    if dates := [name for name in aside if part.table.kinds.get(name) == "date"]:
        question += f" If they are series in time, give {option('time', dates[0])}."
    return [(question, option("time", dates[0]) if dates else option("group", name)) for name in repeated[:1]]


def _truth_file(files: Mapping[str, TablePart], options: PredictionsOptions) -> TablePart | None:
    """The file that has only the truth. None where each file has the truth beside its predictions."""
    if options.truth_file is not None:
        if len(files) == 1:
            raise InputError(
                f"{option('truth_file')} needs other files with predictions. Add them, or leave it out."
            )
        return files[options.truth_file]
    if len(files) == 1:
        return None
    holders = {path: file for path, file in files.items() if find_column(file.table, str(options.truth))}
    named = [file for file in holders.values() if _TRUTH_FILE_WORDS & {*words_of(file.table.name)}]
    if len(holders) == 1 or len(named) == 1:
        return (named or list(holders.values()))[0]
    # In a Kaggle submission, the predictions have the name of the truth's column.
    outputs = (
        [name for name in file.table.kinds if not is_named_as_id(name) and name != options.id]
        for file in holders.values()
    )
    if len(holders) < len(files) or any(len(names) == 1 for names in outputs):
        raise InputError(
            f'{quoted(holders)} all have a column "{options.truth}". Say which file has the true outcomes '
            f"with {option('truth_file')}."
        )
    return None


def _roles(
    table: Table, truth: str | None, classes: Classes, options: PredictionsOptions, must_pair: bool
) -> MatchedRoles:
    def suits(role: str, name: str) -> bool:
        """A column "model" that holds numbers or classes is one model's predictions."""
        if role == "seed":
            return may_hold_seeds(table, name)
        if role != "learner" or is_named_as_id(name):
            return True
        return not (
            holds_numbers(table, name) or any(map(classes.is_true, texts(table, name).unique()[:100]))
        )

    asked = {"learner": options.learner_column, "repeat": options.repeat_column, "fold": options.fold_column}
    asked |= {"seed": options.seed_column}
    given = {role: (column,) for role, name in asked.items() if (column := find_column(table, name))}
    given |= {"id": (table.column(options.id, option("id")),)} if options.id else {}
    others = {
        truth,
        *(find_column(table, name) for name in (options.group, options.time, options.weight, *options.by)),
    }
    predictors = [column for name in options.predictors if (column := find_column(table, name))]
    matched = match_roles(table, _ROLE_NAMES, given, {*others, *predictors}, suits)
    roles = dict(matched.columns) | ({"time": (time,)} if (time := find_column(table, options.time)) else {})
    if not options.fold_column:
        roles |= _resamples(table, [*roles.get("fold", ()), *matched.free])
    splits = [roles[role][0] for role in ("learner", "seed", "repeat", "fold", "time") if role in roles]
    if "id" not in roles and (splits or must_pair):
        named = [name for name in matched.free if name not in splits and is_named_as_id(name)]
        ids = [name for name in named if _names_rows(table, name, splits, truth, time)]
        # Between learners, a truth that differs is a fault to report, and no reason to drop the id.
        ids = ids or [
            name
            for name in named
            if must_pair or ("learner" in roles and _names_rows(table, name, splits, None, time))
        ]
        may_differ = must_pair or bool({"learner", "repeat", "seed"} & roles.keys())
        roles |= {"id": (str(only_one(table, ids if may_differ else ids[:1], "id")),)} if ids else {}
    used = {name for columns in roles.values() for name in columns}
    free = [name for name in table.kinds if name in (*matched.free, *predictors) and name not in used]
    return MatchedRoles(matched.tool, roles, free)


def _resamples(table: Table, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """rsample names its splits in the columns id and id2, as in Repeat1, Fold01 or Bootstrap01."""
    roles: dict[str, tuple[str, ...]] = {}
    for name in (name for name in names if name in ("id", "id2") and table.kinds[name] != "number"):
        labels = texts(table, name)
        if (labels == "Apparent").any():
            raise InputError(
                f'{table.name}: the rows whose "{name}" is Apparent are training rows. Remove them.'
            )
        if labels.str.fullmatch(r"(Repeat|Fold|Bootstrap|Resample|Slice)\d+").all():
            roles["repeat" if labels.iloc[0].startswith("Repeat") else "fold"] = (name,)
    return roles


def _names_rows(table: Table, name: str, splits: Sequence[str], truth: str | None, time: str | None) -> bool:
    """Whether each value comes once for a learner and split, and always has the same truth."""
    cells = pd.DataFrame({column: texts(table, column) for column in (name, *splits, *filter(None, [truth]))})
    if cells.duplicated([name, *splits]).any():
        return False
    row = [name, *filter(None, [time])]
    return truth is None or not cells.drop_duplicates([*row, truth]).duplicated(row).any()


def _refuse_stacked_learners(file: TablePart, truth: str, unused: Sequence[str], output: str) -> None:
    """A column under each of whose values the truth is the same list may name the learners."""
    for name in unused:
        if 1 < (cells := file.texts(name)).nunique() <= len(cells) / 10:
            lists = file.texts(truth).groupby(cells).agg(tuple)
            if lists.nunique() == 1 and len(set(lists.iloc[0])) > 1:
                raise InputError(
                    f'{file.table.name} lists the same "{truth}" for each value of "{name}". If those values '
                    f"are models, give {option('learner_column', name)}. If they are repeats of one model, "
                    f"give {option('repeat_column', name)}. If all rows are different cases, give "
                    f"{option('predictors', output)}."
                )


def _refuse_unclear_output(
    table: Table, found: Mapping[str, OutputColumns], files: Sequence[TablePart]
) -> None:
    """Several outputs in a file are several learners only where no other file has the same names."""
    others = (file.table for file in files if file.table is not table)
    if len(files) == 1 or any(name in other.kinds for other in others for name in found):
        only_one(table, list(found), "predictors")


def _with_chosen_predictors(sources: Sequence[PredictionFile], wanted: Sequence[str]) -> list[PredictionFile]:
    """``wanted`` may name learners, the column of their output, or both."""
    table, names = sources[0].part.table, [name for source in sources for name in source.predictors]
    if repeated := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(f"Two files have predictions of {quoted(repeated)}. Rename one, or leave it out.")
    if len(sources) > 1:
        learners = [
            name
            for name in wanted
            if name in names or not any(find_column(source.part.table, name) for source in sources)
        ]
        every = {name: columns for source in sources for name, columns in source.predictors.items()}
        names = list(chosen_predictors(table, every, learners)) or names
    check_count(table, len(names))
    kept = [
        replace(source, predictors={n: c for n, c in source.predictors.items() if n in names})
        for source in sources
    ]
    return [new for new, old in zip(kept, sources, strict=True) if new.predictors or not old.predictors]
