"""The splits behind outside scores: which scores are paired, and how far the splits overlap."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.tasks.external.cells import fingerprint, texts
from bakeoff.tasks.external.roles import ColumnsByRole
from bakeoff.tasks.external.scores.names import is_no_score
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.external.scores.shapes import USE_ITEMS, choose_from
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.split.schemes import scheme_of_results
from bakeoff.tasks.tables.frames import TEXT
from bakeoff.tasks.tables.table import Table

MAX_USUAL_FOLDS = 20
_OF_A_SCORE = ["dataset", "learner", "metric"]


@dataclass(frozen=True)
class ScoreSplits:
    """One data set's splits."""

    columns: dict[str, Any]
    """Columns of the scores table: a value for each split, or one for all."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def split_labels(
    table: Table, frame: pd.DataFrame, roles: ColumnsByRole, options: ScoresOptions
) -> list[str]:
    """The columns of the entries that together name a split. Two scores for one fit are refused."""
    labels = [role for role in ("repeat", "fold", "split", "session") if role in frame]
    # A seed that is only recorded may differ between learners, and must not stop them from being paired.
    if "seed" in frame and frame.duplicated(_OF_A_SCORE + labels).any():
        labels.insert(0, "seed")
    if not labels and "learner" not in roles:
        # With a column for each learner, the scores in one row belong to one split.
        counts = frame.groupby(_OF_A_SCORE, sort=False).size()
        if counts.min() > 1 or (counts.max() > 1 and (options.test_size or options.independent)):
            labels = ["row"]
    refuse_repeats(table, frame, labels, roles)
    return labels


def refuse_repeats(table: Table, frame: pd.DataFrame, labels: list[str], roles: ColumnsByRole) -> None:
    keys = _OF_A_SCORE + labels
    repeated = frame.duplicated(keys)
    if not repeated.any():
        return
    second = frame[repeated].iloc[0]
    twins = frame[(frame[keys] == second[keys]).all(axis=1)][:2]
    rows = twins["row"].tolist()
    if rows[0] == rows[1]:
        raise InputError(
            f'{table.name} has two columns of {second["metric"]} for "{second["learner"]}": '
            f"{quoted(twins['column'])}. Remove one of them."
        )
    where = "".join(f", {label} {second[label]}" for label in labels)
    scored = set(frame.get("column", ["score"]))
    # A column with another value in most rows is an id or a measurement, and cannot pair scores.
    others = (
        name for name in table.kinds if name not in scored and texts(table, name).nunique() <= len(table) / 2
    )
    remedy = "Remove one of them, or add a column that names each row's split."
    if name := next((name for name in others if texts(table, name)[rows].nunique() > 1), None):
        remedy = f'They differ in "{name}". {_ways_to_tell_apart(name, roles)}'
        if not labels:
            remedy += f"\n  {USE_ITEMS}"
    raise InputError(
        f"{table.name}: {table.place(rows[0])} and {table.place(rows[1])} both hold a score of "
        f'"{second["learner"]}" on {second["dataset"]}{where}. Scores are paired by their split, never by '
        f"the order of the rows. {remedy}"
    )


def _ways_to_tell_apart(name: str, roles: ColumnsByRole) -> str:
    choices = []
    if "learner" in roles:
        choices.append(
            ("it is part of the learner's name", option("learner_column", [*roles["learner"], name]))
        )
    if "dataset" not in roles:
        choices.append(("it names data sets that share no rows", option("dataset_column", name)))
    if (role := "repeat" if {"fold", "split"} & set(roles) else "split") not in roles:
        choices.append(("it names different splits of the same data", option(f"{role}_column", name)))
    if not roles or not choices or is_no_score(name.removeprefix("params.")):
        return "Keep only the rows with one of its values."
    return choose_from(choices)


def averaged(frame: pd.DataFrame, labels: list[str], same_rows: bool) -> tuple[pd.DataFrame, list[str]]:
    """One entry for the scores that come from the same rows or subject, and the labels that remain."""
    kept = [label for label in labels if label != "session"]
    if same_rows:
        kept = [label for label in kept if label == "fold" or (label == "split" and len(kept) > 1)]
    if kept == labels:
        return frame, labels
    fits = frame.groupby(_OF_A_SCORE + kept, sort=False)["score"]
    numbered = frame.assign(repetition=frame.groupby(labels).ngroup())
    expected = numbered.groupby(["dataset", *kept])["repetition"].transform("nunique")
    # A mean of only the runs that finished would reward a learner for failing.
    means = fits.transform("mean").where(fits.transform("count") == expected)
    return frame.assign(score=means).drop_duplicates(_OF_A_SCORE + kept), kept


def split_numbers(frame: pd.DataFrame, labels: list[str]) -> "pd.Series[int]":
    """Each entry's split, from 0 within its data set, in an order that the rows' order does not affect."""
    ranks = {"dataset": frame["dataset"]}
    for label in labels:
        ordered = sorted(frame[label].unique(), key=_naturally)
        ranks[label] = frame[label].map({value: rank for rank, value in enumerate(ordered)})
    overall = pd.DataFrame(ranks).groupby(list(ranks)).ngroup()
    return overall - overall.groupby(frame["dataset"]).transform("min")


def _naturally(label: object) -> tuple[list[object], str]:
    parts = re.split(r"(\d{1,18})", str(label))
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], str(label)


def splits_of(table: Table, by_split: pd.DataFrame, labels: list[str], options: ScoresOptions) -> ScoreSplits:
    """``by_split`` has an entry for each of a data set's splits, in their order."""
    count = len(by_split)
    if count == 1:
        return ScoreSplits(
            {"scheme": scheme_of_results("scores").name, "n_splits": 1, "repeat": 0, "fold": 0}
        )
    repeat, fold = _repeats_and_folds(by_split, labels)
    folds = int(fold.max()) + 1
    columns: dict[str, Any] = {"n_splits": count, "repeat": repeat, "fold": fold}
    columns["scheme"] = scheme_of_results("scores", count, folds, share_rows=not options.independent).name
    sizes = _sizes(table, by_split)
    notes, warnings = [], []
    if options.independent:
        if 1 < folds < count:
            raise InputError(
                f"{table.name} has repeats of {folds} folds. Repeats test the same rows again, so they are "
                f"not independent. Remove {option('independent', True)}."
            )
        if folds > 1 or "n_train" in sizes or {"seed", "repeat"} & set(labels):
            warnings.append(
                f"{option('independent', True)} is right only if no two splits share a row. Folds or repeats "
                "on one table do."
            )
        columns |= sizes
    elif options.test_size:
        columns |= {"test_share": options.test_size, "n_test": sizes.get("n_test", np.nan)}
    elif len(sizes) == 2:
        columns |= {**sizes, "n_rows": round(float(np.nanmean(sizes["n_train"] + sizes["n_test"])))}
    elif (share := _share_as_size(by_split)) is not None:
        columns["test_share"] = share
    elif folds > 1:
        columns |= {"test_share": 1 / folds, **sizes}
        notes.append(
            f"The scores are read as {folds}-fold cross-validation. If not, give {option('test_size')}."
        )
        if folds > MAX_USUAL_FOLDS:
            warnings.append(
                f"Each of {folds} folds is taken to test 1/{folds} of the rows. If they are repeats of fewer "
                f"folds, the p-values are too small: give {option('test_size')}."
            )
    else:
        raise InputError(_no_overlap(table, count, labels))
    design = columns["scheme"], folds
    names = [range(count)] if labels == ["row"] else [by_split[label].tolist() for label in labels]
    columns["split_key"] = [fingerprint(design, name)[:16] for name in zip(*names, strict=True)]
    return ScoreSplits(columns, tuple(notes), tuple(warnings))


def _repeats_and_folds(by_split: pd.DataFrame, labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    if "fold" not in labels:
        return np.arange(len(by_split)), np.zeros(len(by_split), dtype=np.int64)
    repeats = labels[: labels.index("fold")]
    if not repeats:
        fold = pd.Series(pd.factorize(by_split["fold"])[0])
        return fold.groupby(fold).cumcount().to_numpy(), fold.to_numpy()
    # Fold numbers may continue from one repeat to the next.
    grouped = by_split.groupby(repeats, sort=False)
    return grouped.ngroup().to_numpy(), grouped.cumcount().to_numpy()


def _sizes(table: Table, by_split: pd.DataFrame) -> dict[str, np.ndarray]:
    """The counts of training and test rows, where the table has them."""
    sizes = {}
    for name in ("n_train", "n_test"):
        if (
            name in by_split
            and by_split[name].notna().any()
            and not by_split[name].dropna().between(0, 1, "neither").all()
        ):
            wrong = by_split[by_split[name].notna() & ~by_split[name].between(1, 1e15)]
            if len(wrong):
                raise InputError(
                    f"{table.name}, {table.place(int(wrong['row'].iloc[0]))}: {name} is "
                    f"{wrong[name].iloc[0]:g}. Give the number of rows, which is 1 or more."
                )
            sizes[name] = by_split[name].round().to_numpy()
    return sizes


def _share_as_size(by_split: pd.DataFrame) -> float | None:
    """A ``test_size`` column may hold a share, as scikit-learn's argument does."""
    share = by_split["n_test"].mean() if "n_test" in by_split else np.nan
    return float(share) if 0 < share < 1 else None


def _no_overlap(table: Table, count: int, labels: list[str]) -> str:
    example = f"{1 / count:.4g} for {count}-fold" if count <= MAX_USUAL_FOLDS else "0.1 for repeated 10-fold"
    choices = [
        (
            "each tested on another part of one table",
            f"{option('test_size', 'SHARE')} ({example} cross-validation)",
        ),
        ("no two share any training or test row", option("independent", True)),
        ("all tested on the same rows, and only the seed changed", option("same_rows", True)),
    ]
    return (
        f"{table.name} does not say how far its {count} splits overlap, and the test depends on that. "
        + choose_from(choices)
        + f"\n{USE_ITEMS}" * (labels == ["row"] or count > MAX_USUAL_FOLDS)
    )


def as_seeds(frame: pd.DataFrame, label: str) -> pd.DataFrame:
    """Seeds are not paired, so each learner's are numbered from 0."""
    ranks = split_numbers(frame, [label])
    return frame.assign(
        seed=frame[label].astype(TEXT), number=ranks.groupby(frame["learner"]).rank("dense").astype(int) - 1
    )


def seeds_of(by_seed: pd.DataFrame) -> ScoreSplits:
    scheme, count = scheme_of_results("predictions"), len(by_seed)
    return ScoreSplits({"scheme": scheme.name, "n_splits": count, "repeat": np.arange(count), "fold": 0})
