"""Find a column that marks repeated subjects. Random splits would reward a learner for recognising them."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.load.guards.signals import (
    encoded,
    has_trend,
    level_means,
    sampled_rows,
    share_between,
    target_signals,
)
from bakeoff.tasks.load.guards.time_order import lie_in_own_periods
from bakeoff.tasks.model.dataset import Stop
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.tables.cells.numbers import are_whole
from bakeoff.tasks.tables.cells.text import words_of
from bakeoff.tasks.tables.identifiers import ID_WORDS, is_named_id

MAX_ROWS = 100_000
MAX_ROWS_COMPARED = 1_000
MAX_COLUMNS_COMPARED = 8
MIN_ROWS = 40
MIN_SUBJECTS = 8
MAX_CHANCE = 0.15
"""The chance that two rows share a value. Above it, the column is an ordinary category."""
MIN_TARGET_SHARE = 0.15
MIN_NEAREST_SHARE = 0.25
MIN_TIMES_CHANCE = 4
MIN_GAIN = 0.1
"""How much better the nearest row must predict the target, where a random row has an error of 1."""
MAX_ERROR_RATIO = 0.85
MIN_Z = 3
MIN_CORRELATION_OF_A_MEASURE = 0.2
MIN_CODES = 16
MIN_TARGET_SHARE_OF_A_CODE = 0.3
MIN_ROUGHNESS = 0.7
"""Von Neumann's ratio, halved: 1 for means in random order, and near 0 for a smooth curve."""

SUBJECT_WORDS = {
    "subject", "subj", "patient", "participant", "person", "individual", "user", "customer", "client",
    "speaker", "student", "household", "session", "device", "donor", "writer", "group",
}  # fmt: skip


def find_subjects(
    columns: dict[str, pd.Series], features: pd.DataFrame, rows: Rows, time: str | None
) -> tuple[Stop | None, list[str]]:
    """A reason to stop if one of ``columns`` marks subjects, or else warnings about those that might."""
    positions = sampled_rows(len(features), MAX_ROWS)
    if rows.repeats is not None:
        # Identical rows are already kept on one side of each split.
        positions = positions[~pd.Series(rows.repeats[positions]).duplicated().to_numpy()]
    signals = target_signals(rows.target.take(positions))
    suspects = []
    for name, cells in columns.items():
        shared, levels = _shared_values(cells.iloc[positions], len(positions) / len(features))
        if not len(shared) or (share := share_between(signals[shared], levels)) < MIN_TARGET_SHARE:
            continue
        # Some rows share a measure's value, as houses do the area of their lot, but most values occur once.
        if cells.iloc[positions].nunique() > 2 * (levels.max() + 1) and _is_measure(
            name, cells.iloc[positions], signals
        ):
            continue
        if rows.times is None or not lie_in_own_periods(levels, rows.times[positions[shared]]):
            suspects.append((share, name, shared, levels))
    suspects.sort(key=lambda suspect: -suspect[0])
    for _, name, shared, levels in suspects[:MAX_COLUMNS_COMPARED]:
        cells, chosen = columns[name], _some_whole_levels(levels)
        compared, levels = shared[chosen], np.unique(levels[chosen], return_inverse=True)[1]
        others = encoded(features.drop(columns=name, errors="ignore"), positions[compared])
        # If many rows have a value of their own, the rows that share one must give stronger evidence.
        min_gain = MIN_GAIN / (cells.duplicated(keep=False) & cells.notna()).mean() ** 2
        if _are_near_copies(others, signals[compared], levels, min_gain):
            return _stop(name, cells, "are near-copies of each other", time), []
        is_number = name in features and cells.dtype.kind in "if"
        if (
            is_number
            and _is_code(signals[compared], levels)
            and not _is_measure(name, cells.iloc[positions], signals)
        ):
            how = "have much the same target, although the order of its numbers means nothing"
            return _stop(name, cells, how, time), []
    named = [name for _, name, _, _ in suspects if name in features and _is_named_subject(name)]
    return None, [
        f'The target depends on "{name}", so the verdict holds only for values of it that were seen in '
        f"training. To predict for new ones, pass {option('group', name)}."
        for name in named[:3]
    ]


def _shared_values(cells: pd.Series, sampled_share: float) -> tuple[IntArray, IntArray]:
    """The rows with a repeated value, and each value's rank. Empty if the column cannot mark subjects."""
    nothing = np.zeros(0, np.int64)
    if cells.dtype.kind == "f" and not are_whole(cells.to_numpy()):
        return nothing, nothing
    codes = cells.factorize(sort=cells.dtype.kind in "if")[0] + 1
    shared = np.flatnonzero((codes > 0) & (np.bincount(codes)[codes] > 1))
    if len(shared) < max(MIN_ROWS, 0.3 * sampled_share * len(cells)):
        return nothing, nothing
    sizes = np.bincount(codes[shared])
    if np.count_nonzero(sizes) < MIN_SUBJECTS or ((sizes / len(shared)) ** 2).sum() > MAX_CHANCE:
        return nothing, nothing
    return shared, (np.cumsum(sizes > 0) - 1)[codes[shared]]


def _are_near_copies(cells: FloatArray, signals: FloatArray, levels: IntArray, min_gain: float) -> bool:
    """Whether a row's nearest neighbour often shares its value, and predicts it better than others do."""
    # A learner finds the columns that tell subjects apart, however many others are noise.
    weights = np.array([max(share_between(column[:, None], levels), 0) for column in cells.T])
    cells = cells * np.sqrt(weights)
    lengths = (cells**2).sum(axis=1)
    distances = lengths[:, None] + lengths - 2 * cells @ cells.T
    distances += np.random.default_rng(0).random(distances.shape) * 1e-9  # Breaks ties at random.
    np.fill_diagonal(distances, np.inf)
    is_same = levels[:, None] == levels
    nearest, nearest_other = distances.argmin(axis=1), np.where(is_same, np.inf, distances).argmin(axis=1)
    error, other_error = (((signals - signals[by]) ** 2).sum(axis=1) / 2 for by in (nearest, nearest_other))
    gains = other_error - error
    return bool(
        (levels[nearest] == levels).mean() >= max(MIN_NEAREST_SHARE, MIN_TIMES_CHANCE * is_same.mean())
        and gains.mean() >= max(min_gain, MIN_Z * gains.std() / np.sqrt(len(gains)))
        and error.mean() <= MAX_ERROR_RATIO * other_error.mean()
    )


def _some_whole_levels(levels: IntArray) -> IntArray:
    """Positions of a limited number of rows, several for each level that is among them."""
    count = int(levels.max()) + 1
    turn = pd.Series(levels).groupby(levels).cumcount().to_numpy()
    kept = np.flatnonzero(turn < max(10, MAX_ROWS_COMPARED // count))
    return kept[np.argsort(sampled_rows(count, count)[levels[kept]], kind="stable")][:MAX_ROWS_COMPARED]


def _is_measure(name: str, cells: pd.Series, signals: FloatArray) -> bool:
    """Whether the target rises or falls with these numbers. Ids can too, if they were given out in turn."""
    if cells.dtype.kind not in "if" or _is_named_subject(name):
        return False
    levels = cells.factorize(sort=True)[0]
    means = level_means(signals[levels >= 0], levels[levels >= 0])
    return has_trend(means, MIN_Z, MIN_CORRELATION_OF_A_MEASURE)


def _is_code(signals: FloatArray, levels: IntArray) -> bool:
    """Whether neighbouring numbers have targets no more alike than any two, as with serial numbers."""
    means = level_means(signals, levels)
    by_chance = np.sqrt(2 / (len(levels) - len(means) + 1) + 2 / len(means)) * len(means) / len(levels)
    return bool(
        len(means) >= MIN_CODES
        and share_between(signals, levels) >= max(MIN_TARGET_SHARE_OF_A_CODE, 2 * MIN_Z * by_chance)
        and (np.diff(means, axis=0) ** 2).mean() / 2 >= MIN_ROUGHNESS * means.var(axis=0).mean()
    )


def _stop(name: str, cells: pd.Series, how: str, time: str | None) -> Stop:
    codes, values = cells.factorize()
    later = f"To predict later rows of known ones, pass {option('time', time)}. " if time else ""
    return Stop(
        (
            f'Rows that share a value of "{name}" ({len(values):,} values in {len(cells):,} rows) {how}. '
            "With such rows on both sides of a split, a learner can win by recognising them. To predict for "
            f"new values, pass {option('group', name)}. {later}To split the rows at random, pass "
            f"{option('independent_rows', True)}."
        ),
        np.where(codes < 0, len(values) + np.arange(len(codes)), codes),
    )


def _is_named_subject(name: str) -> bool:
    words = set(words_of(name))
    names_subject = bool(words & SUBJECT_WORDS) and words <= SUBJECT_WORDS | ID_WORDS | {"name", "code"}
    return names_subject or (is_named_id(name) and not words & {"no", "nr", "number", "#", "key"})
