"""A score for each test item, read as the evidence of one held-out set for each benchmark."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cases import cases_of, evidence_of_cases
from bakeoff.tasks.external.cells import fingerprint, metrics_with_directions, numbers_first, stem
from bakeoff.tasks.external.items.columns import ItemFile, ItemsOptions, direction_of, read_item_file
from bakeoff.tasks.external.parts import TablePart, check_count, set_aside, whole_files
from bakeoff.tasks.external.time_order import dates_of, in_time_order
from bakeoff.tasks.external.tools import harness
from bakeoff.tasks.load.keys import row_keys
from bakeoff.tasks.load.segments import with_segments
from bakeoff.tasks.metrics.stored import item_metric
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, counted, option, quoted, suggest
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.tables.table import Table

__all__ = ["ItemsOptions", "read_items"]


def read_items(tables: Mapping[str, Table], options: ItemsOptions) -> Evidence:
    """``tables`` are by their paths. Each item's score is stored as the learner's prediction for it."""
    files = _files(tables, options)
    records = pd.concat([file.scores for file in files], ignore_index=True)
    learners = _chosen(records["learner"].unique().tolist(), options.learners, records)
    check_count(files[0].part.table, len(learners))
    by_dataset = records[records["learner"].isin(learners)].groupby("dataset", sort=False)
    parts = [_of_dataset(str(name), part, learners, files, options) for name, part in by_dataset]
    fits = pd.concat([part.fits for part in parts], ignore_index=True)
    outputs = {name: of_dataset for part in parts for name, of_dataset in part.outputs.items()}
    of_tables = tuple(dict.fromkeys(note for table in tables.values() for note in table.notes))
    notes = {name: of_tables + of_dataset for part in parts for name, of_dataset in part.notes.items()}

    facts = [f"{counted(len(learners), 'model')} ({quoted(learners)})"]
    facts[0] += f" on {counted(sum(len(of_dataset.rows) for of_dataset in outputs.values()), 'item')}"
    facts += [f"{len(outputs)} data sets ({quoted(outputs)})"] if len(outputs) > 1 else []
    facts.append(f'items matched by "{files[0].id}"' if files[0].id else "one item a row")
    facts += (
        [f"up to {seeds} seeds"] if (seeds := fits.groupby("learner")["seed"].nunique().max()) > 1 else []
    )
    facts += [f'groups "{options.group}"'] if options.group else []
    aside = {name: "not used" for file in files for name in file.unused}
    reading = f"Read {'; '.join(facts)}; {metrics_with_directions(fits)}.{set_aside(aside)}"
    return Evidence(fits, outputs, notes=notes, reading=reading)


def _of_dataset(
    dataset: str,
    records: pd.DataFrame,
    learners: Sequence[str],
    files: Sequence[ItemFile],
    options: ItemsOptions,
) -> Evidence:
    name, higher = _metric(dataset, records, options)
    keys, means, most_samples = _means(records)
    cases = cases_of(keys, "items")
    ids = pd.Index(keys["id"].iloc[cases.first_cases])
    if all(harness.has_stable_hashes(file.part.table) for file in files):
        _by_item(files, dataset, ids, "doc_hash", "id")
    groups = None
    if options.group is not None:
        labels = _by_item(files, dataset, ids, options.group, "group")
        groups = pd.factorize(labels, sort=True)[0].astype(np.int64)
    by = (_by_item(files, dataset, ids, column, "by").rename(column) for column in options.by)
    rows = with_segments(
        Rows(Target(np.zeros(len(ids))), groups, keys=row_keys({"id": [ids.to_series()]})), by
    )
    results: dict[str, dict[str, Prediction | str]] = {learner: {} for learner in learners}
    for learner, seed in sorted(means, key=lambda fit: numbers_first(fit[1])):
        results[learner][seed] = _result(means[learner, seed])
    results = {
        learner: by_seed or {"": _result(pd.Series(np.nan, ids))} for learner, by_seed in results.items()
    }
    scored = (
        result for by_seed in results.values() for result in by_seed.values() if not isinstance(result, str)
    )
    metric = item_metric(name, higher, scored)
    key = fingerprint(ids.tolist(), None if groups is None else groups.tobytes())
    evidence = evidence_of_cases(dataset, cases, rows, results, [metric], key)
    # The first file that has every item says when each was.
    for file in files:
        first = file.items[file.items["dataset"] == dataset].drop_duplicates("id").set_index("id")["row"]
        if len(first) == len(ids):
            part = replace(file.part, rows=first[ids].to_numpy(np.int64))
            time = options.time and part.table.column(options.time, option("time"))
            dates = dates_of(part, time, [] if options.independent_rows else file.unused)
            evidence = in_time_order(evidence, cases, metric, dates, is_given=time is not None)
            break
    averaged = f"An item has up to {most_samples:,} samples. Their mean is its score."
    return replace(evidence, notes={dataset: evidence.notes[dataset] + (averaged,) * (most_samples > 1)})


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


def _means(records: pd.DataFrame) -> tuple[pd.DataFrame, dict[tuple[str, str], pd.Series], int]:
    """The sorted cases; their mean scores, by learner and seed; and the most samples.

    A sample with no score leaves its item without one, because the others may be the easier attempts.
    """
    by_case, by_fit = records.groupby(["id", "fold"]), records.groupby(["learner", "seed"])
    keys, fits = by_case.size().index.to_frame(index=False), by_fit.size().index
    cell = by_fit.ngroup().to_numpy() * len(keys) + by_case.ngroup().to_numpy()
    counts = np.bincount(cell, minlength=len(fits) * len(keys))
    totals = np.bincount(cell, records["score"].to_numpy(np.float64), len(counts))
    means = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan).reshape(len(fits), len(keys))
    return (
        keys,
        {fit: pd.Series(of_fit, keys["id"]) for fit, of_fit in zip(fits, means, strict=True)},
        int(counts.max()),
    )


def _result(means: pd.Series) -> Prediction | str:
    lacking = means.index[means.isna()]
    cause = f"no score for {len(lacking):,} of {len(means):,} items: {quoted(lacking)}"
    return cause if lacking.size else Prediction(means.to_numpy())


def _by_item(files: Sequence[ItemFile], dataset: str, ids: pd.Index, name: str, role: str) -> pd.Series:
    """A column's value for each of these items. All rows of an item must agree."""
    pairs = []
    for file in files:
        items, table = file.items[file.items["dataset"] == dataset], file.part.table
        if len(items):
            column, rows = table.column(name, option(role)), items["row"].to_numpy(np.int64)
            if role == "group":
                replace(file.part, rows=rows).filled(column, "group")
            pairs.append(
                pd.DataFrame({"id": items["id"].to_numpy(), "value": table.frame[column].array[rows]})
            )
    values = pd.concat(pairs).drop_duplicates().set_index("id")["value"]
    if not values.index.is_unique:
        raise InputError(
            f'On {dataset}, the item "{values.index[values.index.duplicated()][0]}" has several values of '
            f'"{name}". Check that an id means the same item in every row and file, and check {option(role)}.'
        )
    return values.reindex(ids).reset_index(drop=True)
