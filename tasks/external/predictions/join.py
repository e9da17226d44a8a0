"""Match the rows of all learners with the truth, by id or by position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.external.cases import repeats_in
from bakeoff.tasks.external.parts import TablePart, find_column
from bakeoff.tasks.external.predictions.layout import PredictionFile
from bakeoff.tasks.external.predictions.outputs import OutputColumns
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.cells.cells import spelling_free


@dataclass(frozen=True, eq=False)
class Joined:
    """All parts list the same cases in one order. A case is one row in one split."""

    keys: pd.DataFrame
    """Each case's "id", and its "repeat" and "fold" where there are any."""
    truth: TablePart
    outputs: Mapping[str, tuple[TablePart, OutputColumns]]
    """The predictors that have a row for every case."""
    missing: Mapping[str, str]
    """For each other predictor, the ids that it lacks."""
    warnings: Sequence[str]

    def take(self, cases: IntArray) -> "Joined":
        outputs = {name: (_taken(part, cases), columns) for name, (part, columns) in self.outputs.items()}
        keys = self.keys.iloc[cases].reset_index(drop=True)
        return replace(self, keys=keys, truth=_taken(self.truth, cases), outputs=outputs)

    def holder(self, name: str, flag: str) -> tuple[TablePart, str]:
        """The first part that has this column, and its name there."""
        parts = [self.truth, *(part for part, _ in self.outputs.values())]
        part = next((part for part in parts if find_column(part.table, name)), self.truth)
        return part, part.table.column(name, flag)


def join(sources: Sequence[PredictionFile]) -> Joined:
    first, truth = sources[0], str(sources[0].truth)
    keys = [_keys(source) for source in sources]
    if not (has_ids := all("id" in source_keys for source_keys in keys)):
        _check_same_order(sources)
        keys = [source_keys.assign(id=np.arange(len(source_keys)).astype(str)) for source_keys in keys]
    cases = _cases(sources, keys)
    warnings = []
    at = _positions(keys[0], cases)
    if (at < 0).any():
        extra = cases["id"][at < 0].unique()
        if first.predictors:
            raise InputError(
                f'No learner has a prediction for every id: "{first.part.name}" lacks {quoted(extra)}. Add '
                "the missing predictions, or keep only the rows that all learners have."
            )
        warnings.append(f"Ids that {first.part.table.name} does not have are left out: {quoted(extra)}.")
    has_truth = first.part.table.labels(truth).notna().to_numpy()[first.part.rows]
    if not has_truth.all():
        warnings.append(f'Rows with no "{truth}" are left out: {(~has_truth).sum():,} of {len(has_truth):,}.')
    kept = (at >= 0) & has_truth[at]
    cases, true_part = cases[kept].reset_index(drop=True), _taken(first.part, at[kept])
    outputs: dict[str, tuple[TablePart, OutputColumns]] = {}
    missing: dict[str, str] = {}
    for source, source_keys in zip(sources, keys, strict=True):
        at = _positions(source_keys, cases)
        if source is not first and source.truth:
            _check_same_truth(
                _taken(true_part, at >= 0),
                truth,
                _taken(source.part, at[at >= 0]),
                source.truth,
                cases["id"][at >= 0],
            )
        if (at >= 0).all():
            outputs |= {name: (_taken(source.part, at), each) for name, each in source.predictors.items()}
        else:
            lacking = cases["id"][at < 0].unique()
            cause = f"no prediction for {len(lacking):,} of {cases['id'].nunique():,} ids: {quoted(lacking)}"
            missing |= dict.fromkeys(source.predictors, cause)
    if not has_ids:
        _refuse_copies_without_id(cases, true_part, truth)
    return Joined(cases, true_part, outputs, missing, warnings)


def _keys(source: PredictionFile) -> pd.DataFrame:
    part = source.part
    keys = pd.DataFrame(
        {role: part.filled(name, role).to_numpy() for role, name in source.keys.items()},
        index=range(len(part.rows)),
    )
    if "time" in keys:
        # Several series have each time, and each series many times.
        times = keys.pop("time") if "id" not in keys else keys["id"] + " at " + keys.pop("time")
        keys = keys.assign(id=times) if "id" in keys or not keys.assign(id=times).duplicated().any() else keys
    if "id" in keys and (again := keys.duplicated().to_numpy()).any():
        repeated = keys["id"][again].unique()
        raise InputError(
            f"{part.place(int(again.argmax()))}: ids come more than once: {quoted(repeated)}. Keep one row "
            f"for each, or say what tells them apart with {option('learner_column')}, "
            f"{option('fold_column')}, {option('seed_column')} or {option('time')}. For the id of a patient "
            f"or a shop, use {option('group')}."
        )
    return keys


def _cases(sources: Sequence[PredictionFile], keys: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Every case that some source has, in the order in which they first come."""
    fullest = max(keys, key=lambda source_keys: len(source_keys.columns))
    full = [
        (source, source_keys)
        for source, source_keys in zip(sources, keys, strict=True)
        if source_keys.shape[1] == fullest.shape[1]
    ]
    for source, source_keys in full[1:]:
        shared = source_keys[_has_id_of(source_keys, fullest)]
        moved = (
            _positions(fullest, shared) < 0 if set(source_keys) == set(fullest) else np.ones(1, dtype=bool)
        )
        if moved.any() and (set(source_keys) != set(fullest) or len(shared) <= len(fullest)):
            raise InputError(
                f'{source.part.table.name}: "{source.part.name}" and "{full[0][0].part.name}" do not have '
                "the same folds. Make the predictions of all learners on the same folds."
            )
    cases = pd.concat([source_keys for _, source_keys in full]).drop_duplicates()
    if (untested := keys[0]["id"][~_has_id_of(keys[0], cases)]).size:
        raise InputError(
            f"{sources[0].part.table.name} has ids that are in no fold: {quoted(untested)}. "
            "Add their predictions, or remove them from that file."
        )
    if not _has_id_of(keys[0], keys[-1]).any():
        raise InputError(
            f'"{sources[0].part.name}" and "{sources[-1].part.name}" have no id in common: one has '
            f"{quoted(keys[0]['id'][:2])}, the other {quoted(keys[-1]['id'][:2])}. Check {option('id')}."
        )
    return cases.reset_index(drop=True)


def _has_id_of(keys: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """``isin`` takes ten times as long on Arrow's strings."""
    codes = pd.factorize(pd.concat([keys["id"], others["id"]]))[0]
    return np.isin(codes[: len(keys)], codes[len(keys) :])


def _positions(keys: pd.DataFrame, cases: pd.DataFrame) -> IntArray:
    """The row of ``keys`` for each case, or -1."""
    roles = [role for role in keys if role in cases]
    found = cases[roles].merge(keys[roles].assign(at=np.arange(len(keys))), how="left", on=roles)
    return np.asarray(found["at"].fillna(-1), dtype=np.int64)


def _taken(part: TablePart, positions: np.ndarray) -> TablePart:
    return replace(part, rows=part.rows[positions])


def _check_same_order(sources: Sequence[PredictionFile]) -> None:
    """Without ids, only equal lists of true outcomes show that rows are in the same order."""
    first = sources[0]
    for other in sources[1:]:
        if other.truth is None or _truths(other.part, other.truth) != _truths(first.part, str(first.truth)):
            raise InputError(
                f'Cannot tell which rows of "{first.part.name}" and "{other.part.name}" belong together. '
                f"Give each row an id, and name that column with {option('id')}."
            )


def _truths(part: TablePart, column: str) -> list[str]:
    cells = part.texts(column)
    return list(cells.map({label: spelling_free(label) for label in cells.unique()}))


def _check_same_truth(
    one: TablePart, column: str, other: TablePart, other_column: str, ids: pd.Series
) -> None:
    differs = np.array(_truths(one, column)) != np.array(_truths(other, other_column))
    if differs.any() and one.table.kinds[column] == other.table.kinds[other_column] == "number":
        # One tool may have written the truth in single precision.
        ours, theirs = one.table.numbers(column)[one.rows], other.table.numbers(other_column)[other.rows]
        differs = ~np.isclose(ours, theirs, rtol=1e-6, atol=0)
    if differs.any():
        at = int(differs.argmax())
        raise InputError(
            f'The "{column}" of id {ids.iloc[at]} differs between {one.place(at)} and {other.place(at)}. '
            f"Check {option('id')}. If only one file has the true outcomes, name it with "
            f"{option('truth_file')}."
        )


MAX_USUAL_FOLDS = 10
MAX_CLASSES_BY_CHANCE = 20


def _refuse_copies_without_id(keys: pd.DataFrame, truth: TablePart, column: str) -> None:
    """Copies of a row would count as independent rows, and make every interval too narrow."""
    codes = pd.factorize(truth.texts(column))[0]
    counts, sign = np.bincount(codes), None
    copies = int(np.gcd.reduce(counts))
    if repeats_in(keys).nunique() > 1:
        sign = "has several repeats"
    elif "fold" in keys and copies > 1 and not keys["fold"].is_unique:
        lengths = (len(codes) // times for times in range(2, copies + 1) if copies % times == 0)
        shortest = min((n for n in lengths if (codes[n:] == codes[:-n]).all()), default=0)
        is_cyclic = shortest > 2 * len(counts)
        if is_cyclic or len(counts) > MAX_CLASSES_BY_CHANCE or keys["fold"].nunique() > MAX_USUAL_FOLDS:
            sign = "may list each row several times, as repeated cross-validation does"
    if sign:
        raise InputError(
            f"{truth.table.name} {sign}, but no column says which rows are the same. Add a column with each "
            f"row's number in the original data, and name it with {option('id')}."
        )
