"""Which file has the truth, and which columns say what row, learner and fold a prediction is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import pandas as pd

from bakeoff.tasks.config.metric import Metrics
from bakeoff.tasks.config.options import AnyCase, Names, Options
from bakeoff.tasks.external.cells import holds_numbers, texts
from bakeoff.tasks.external.parts import (
    TablePart,
    by_learner,
    check_count,
    column_named,
    find_column,
    is_named_as_id,
    learner_column,
    only_one,
    whole_files,
)
from bakeoff.tasks.external.predictions.columns import chosen_predictors, predictors_in
from bakeoff.tasks.external.predictions.labels import Classes
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import quoted
from bakeoff.tasks.model.sample import Task
from bakeoff.tasks.tables.cells.text import words_of
from bakeoff.tasks.tables.table import Table


class PredictionsOptions(Options):
    """How to read held-out or out-of-fold predictions."""

    truth: str | None = None
    truth_file: str | None = None
    predictors: Names = ()
    id: str | None = None
    learner_column: str | None = None
    fold_column: str | None = None
    repeat_column: str | None = None
    metric: Metrics = ()
    """The first decides."""
    group: str | None = None
    by: Names = ()
    weight: str | None = None
    task: Annotated[Task | None, AnyCase] = None
    positive: str | None = None


_TRUTH_FILE_WORDS = {"solution", "solutions", "truth", "answers", "gold"}
_FOLD_NAMES = {"fold", "kfold", "cvfold", "resample"}
_REPEAT_NAMES = {"repeat", "repetition", "rep"}


@dataclass(frozen=True, eq=False)
class PredictionFile:
    """One learner's rows, or the truth's, with the names that its table has for each role."""

    part: TablePart
    truth: str | None
    keys: Mapping[str, str]
    """The columns of "id", "repeat" and "fold", as far as the table has them."""
    predictors: Mapping[str, OutputColumns]


@dataclass(frozen=True, eq=False)
class PredictionLayout:
    sources: Sequence[PredictionFile]
    """The first has the truth."""
    aside: Mapping[str, str]
    """Why each column that is not used is set aside."""


def layout_of(tables: Mapping[str, Table], options: PredictionsOptions) -> PredictionLayout:
    files = whole_files(tables)
    if options.truth is None:
        raise InputError(
            f"Name the column of {files[0].table.name} that has the true outcomes with {option('truth')}."
        )
    for key in ("truth", "id", "learner_column", "fold_column", "repeat_column", "group", "weight"):
        name = getattr(options, key)
        if name is not None and not any(find_column(file.table, name) for file in files):
            files[0].table.column(name, option(key))
    solution = _truth_file(dict(zip(tables, files, strict=True)), options)
    first = solution or files[0]
    true_cells = texts(first.table, first.table.column(options.truth, option("truth")))
    classes = Classes(sorted(set(true_cells) - {""}), [])
    sources: list[PredictionFile] = []
    aside: dict[str, str] = {}
    for file in [first, *(file for file in files if file is not first)]:
        table = file.table
        truth = table.column(options.truth, option("truth")) if solution in (None, file) else None
        learner, keys = _roles(table, truth, classes, options, must_pair=len(files) > 1)
        used = {
            truth,
            learner,
            *keys.values(),
            *(find_column(table, n) for n in (options.group, options.weight, *options.by)),
        }
        free = [name for name in table.kinds if name not in used]
        if file is solution:
            sources.append(PredictionFile(file, truth, keys, {}))
            aside |= dict.fromkeys(free, "in the truth's file")
            continue
        is_wide = len(files) == 1 and learner is None
        found, reasons = predictors_in(table, free, truth, classes, options.predictors, only_named=is_wide)
        aside |= reasons
        if is_wide and len(found) == 1 and not options.predictors:
            _refuse_stacked_learners(file, str(truth), list(reasons), next(iter(found)))
        for part in by_learner(file, learner) if learner else [file]:
            if len(found) > 1 and not is_wide:
                _refuse_unclear_output(table, found, files)
            named = found if is_wide or len(found) > 1 else dict.fromkeys([part.name], *found.values())
            sources.append(PredictionFile(part, truth, keys, named))
    sources = _with_chosen_predictors(sources, options.predictors)
    if solution is None:
        # The truth comes from the learner with the most rows, so that a learner cannot skip any.
        sources.sort(key=lambda source: -len(source.part.rows))
    return PredictionLayout(sources, aside)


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
    holders = {path: file for path, file in files.items() if find_column(file.table, options.truth)}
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
) -> tuple[str | None, dict[str, str]]:
    """The column that names learners, and the key columns."""
    given = (options.learner_column, options.id, options.repeat_column, options.fold_column)
    learner, row_id, repeat, fold = (find_column(table, name) for name in given)
    others = (options.group, options.weight, *options.by, *options.predictors)
    taken = {truth, learner, row_id, repeat, fold, *(find_column(table, name) for name in others)}
    if options.learner_column is None:
        # A column "model" that holds numbers or classes is one model's predictions.
        outputs = {
            name
            for name in table.kinds
            if not is_named_as_id(name)
            and (holds_numbers(table, name) or any(map(classes.is_true, texts(table, name).unique()[:100])))
        }
        learner = learner_column(table, taken | outputs)
    if options.fold_column is None:
        fold = column_named(table, _FOLD_NAMES, taken, option("fold_column")) or _labelled(
            table, "Fold", taken
        )
    if options.repeat_column is None:
        repeat = column_named(table, _REPEAT_NAMES, taken, option("repeat_column"))
        repeat = repeat or _labelled(table, "Repeat", taken)
    splits = [name for name in (learner, repeat, fold) if name]
    if options.id is not None:
        row_id = table.column(options.id, option("id"))
    elif splits or must_pair:
        named = [name for name in table.kinds if name not in {*taken, *splits} and is_named_as_id(name)]
        ids = [name for name in named if _names_rows(table, name, splits, truth)]
        if named and not ids and must_pair:
            ids = named
        row_id = (
            ids[0] if ids and not (must_pair or learner or repeat) else only_one(table, ids, option("id"))
        )
    keys = {"id": row_id, "repeat": repeat, "fold": fold}
    return learner, {role: name for role, name in keys.items() if name}


def _labelled(table: Table, word: str, taken: set[str | None]) -> str | None:
    """tidymodels writes Fold01 and Repeat1 in columns that it calls id and id2."""
    free = (name for name in ("id", "id2") if name in table.kinds and name not in taken)
    return next((name for name in free if texts(table, name).str.fullmatch(rf"{word}\d+").all()), None)


def _names_rows(table: Table, name: str, splits: Sequence[str], truth: str | None) -> bool:
    """Whether each value comes once for a learner and split, and always has the same truth."""
    cells = pd.DataFrame({own: texts(table, own) for own in (name, *splits, *filter(None, [truth]))})
    if cells.duplicated([name, *splits]).any():
        return False
    return truth is None or not cells.drop_duplicates([name, truth]).duplicated(name).any()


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
        only_one(table, list(found), option("predictors"))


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
        PredictionFile(
            each.part, each.truth, each.keys, {n: c for n, c in each.predictors.items() if n in names}
        )
        for each in sources
    ]
    return [new for new, old in zip(kept, sources, strict=True) if new.predictors or not old.predictors]
