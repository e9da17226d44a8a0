"""A score for each test item, read as the evidence of one held-out set for each benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import fingerprint, stem
from bakeoff.tasks.external.items.columns import ItemFile, ItemsOptions, direction_of, read_item_file
from bakeoff.tasks.external.parts import TableEvidence, TablePart, check_count, set_aside, whole_files
from bakeoff.tasks.external.tools import harness
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.model.evidence import Rows, Score, scores_table
from bakeoff.tasks.model.notes import option
from bakeoff.tasks.model.phrases import counted, listed, quoted
from bakeoff.tasks.model.sample import Prediction, Sample, Target
from bakeoff.tasks.split.schemes import scheme_of_results
from bakeoff.tasks.tables.table import Table

__all__ = ["ItemsOptions", "read_items"]


def read_items(tables: Mapping[str, Table], options: ItemsOptions) -> TableEvidence:
    """``tables`` are by their paths. Each item's score is stored as the learner's prediction for it."""
    files = _files(tables, options)
    records = pd.concat([file.scores for file in files], ignore_index=True)
    learners = _chosen(records["learner"].unique().tolist(), options.learners, records)
    check_count(files[0].part.table, len(learners))
    records = records[records["learner"].isin(learners)]
    scores: list[Score] = []
    metrics: dict[str, None] = {}
    checks_hashes = all(map(harness.has_stable_hashes, tables.values()))
    rows, ids, notes = {}, {}, {}
    for label, of_dataset in records.groupby("dataset", sort=False):
        dataset = str(label)
        metric, higher = _metric(dataset, of_dataset, options)
        metrics[f"{metric} ({'higher' if higher else 'lower'} is better)"] = None
        ids[dataset], means, most_samples = _means(of_dataset, learners)
        if checks_hashes:
            _by_item(files, dataset, ids[dataset], "doc_hash", option("id"))
        groups = None
        if options.group is not None:
            labels = _by_item(files, dataset, ids[dataset], options.group, option("group"))
            groups = pd.factorize(labels, sort=True)[0].astype(np.int64)
        key = fingerprint(ids[dataset].tolist(), None if groups is None else groups.tobytes())
        blank = Score(
            dataset=dataset,
            learner="",
            scheme=scheme_of_results("items").name,
            split=0,
            n_test=len(means),
            metric=metric,
            higher_is_better=higher,
            score=None,
            n_splits=1,
            n_rows=len(means),
            n_groups=None if groups is None else int(groups.max()) + 1,
            data_key=key,
            split_key=key[:16],
        )
        scores += [_scored(blank, name, means[name]) for name in learners]
        rows[dataset] = _rows(Sample(Target(np.zeros(len(means))), groups), means)
        averaged = f"An item has up to {most_samples:,} samples. Their mean is its score."
        notes[dataset] = (*dict.fromkeys(note for table in tables.values() for note in table.notes),)
        notes[dataset] += (averaged,) if most_samples > 1 else ()

    def column(dataset: str, name: str, flag: str) -> pd.Series:
        return _by_item(files, dataset, ids[dataset], name, flag)

    facts = [f"{counted(len(learners), 'model')} ({quoted(learners)})"]
    facts[0] += f" on {counted(sum(map(len, ids.values())), 'item')}"
    facts += [f"{len(ids)} data sets ({quoted(ids)})"] if len(ids) > 1 else []
    facts.append(f'items matched by "{files[0].id}"' if files[0].id else "one item a row")
    facts += [f'groups "{options.group}"'] if options.group else []
    aside = {name: why for file in files for name, why in file.aside.items()}
    reading = f"Read {'; '.join(facts)}; {listed(metrics)}.{set_aside(aside)}"
    return TableEvidence(scores_table(scores), rows, notes=notes, reading=reading, column=column)


def _files(tables: Mapping[str, Table], options: ItemsOptions) -> list[ItemFile]:
    logs = {path: harness.model_and_task(path) for path, table in tables.items() if harness.is_log(table)}
    named = {path: found for path, found in logs.items() if found}
    for found in set(named.values()):
        if len(paths := [path for path in named if named[path] == found]) > 1:
            raise InputError(
                f'{quoted(paths)} are runs of "{found[0]}" on the same task. Give one of them, or move each '
                "to a folder of its own to compare them."
            )
    others = {path: table for path, table in tables.items() if path not in named}
    parts = dict(zip(others, whole_files(others), strict=True))
    files = []
    for path, table in tables.items():
        dataset = stem(table) if len(tables) == 1 else "items"
        if path in named:
            parts[path], dataset = TablePart(named[path][0], table, np.arange(len(table))), named[path][1]
        files.append(read_item_file(parts[path], dataset, options, is_alone=len(tables) == 1))
    return files


def _chosen(learners: list[str], wanted: Sequence[str], records: pd.DataFrame) -> list[str]:
    is_wide = records["metric"].iloc[0] == ""
    if is_wide or not wanted:
        return learners
    if unknown := [name for name in wanted if name not in learners]:
        raise InputError(
            f'{option("learners")}: there is no model "{unknown[0]}". {suggest(unknown[0], learners)}'
        )
    return list(dict.fromkeys(wanted))


def _metric(dataset: str, records: pd.DataFrame, options: ItemsOptions) -> tuple[str, bool]:
    """The score's name, and whether higher is better."""
    name, *others = records["metric"].unique()
    if others:
        raise InputError(
            f"The models on {dataset} have different scores: {quoted([name, *others])}. Give the column one "
            f"name in all files, and name it with {option('score_column')}."
        )
    higher = direction_of(name) if options.higher_is_better is None else options.higher_is_better
    if higher is None and not name and records["score"].dropna().isin([0, 1]).all():
        higher = True
    if higher is None:
        raise InputError(
            f"Is a higher {f'value of {quoted([name])}' if name else 'score'} better on {dataset}? Give "
            f"{option('higher_is_better', True)} or {option('higher_is_better', False)}."
        )
    return name or "score", higher


def _means(records: pd.DataFrame, learners: Sequence[str]) -> tuple[pd.Index, pd.DataFrame, int]:
    """The sorted ids, each learner's mean score on each, and the most samples that a mean is of.

    A sample with no score leaves its item without one, because the others may be the easier attempts.
    """
    item, ids = pd.factorize(records["id"], sort=True)
    cell = pd.Index(learners).get_indexer(pd.Index(records["learner"])) * len(ids) + item
    counts = np.bincount(cell, minlength=len(learners) * len(ids))
    totals = np.bincount(cell, records["score"].to_numpy(np.float64), len(counts))
    means = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan).reshape(len(learners), len(ids))
    return ids, pd.DataFrame(means.T, ids, list(learners)), int(counts.max())


def _scored(blank: Score, learner: str, means: pd.Series) -> Score:
    if (lacking := means.index[means.isna()]).size:
        cause = f"no score for {len(lacking):,} of {len(means):,} items: {quoted(lacking)}"
        return replace(blank, learner=learner, status="error", error=cause)
    return replace(blank, learner=learner, score=float(means.mean()))


def _rows(sample: Sample, means: pd.DataFrame) -> Rows:
    return Rows(
        sample, lambda split: np.arange(len(means)), lambda name, _: Prediction(means[name].to_numpy())
    )


def _by_item(files: Sequence[ItemFile], dataset: str, ids: pd.Index, name: str, flag: str) -> pd.Series:
    """A column's value for each of these items. All rows of an item must agree."""
    pairs = []
    for file in files:
        items, table = file.items[file.items["dataset"] == dataset], file.part.table
        if len(items):
            column, rows = table.column(name, flag), items["row"].to_numpy(np.int64)
            if flag == option("group"):
                replace(file.part, rows=rows).filled(column, "group")
            pairs.append(
                pd.DataFrame({"id": items["id"].to_numpy(), "value": table.frame[column].array[rows]})
            )
    values = pd.concat(pairs).drop_duplicates().set_index("id")["value"]
    if not values.index.is_unique:
        raise InputError(
            f'On {dataset}, the item "{values.index[values.index.duplicated()][0]}" has several values of '
            f'"{name}". Check that an id means the same item in every row and file, and check {flag}.'
        )
    return values.reindex(ids).reset_index(drop=True)
