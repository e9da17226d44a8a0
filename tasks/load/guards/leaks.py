"""Warn of columns that leak the target. Only the user knows if they are available at prediction time."""

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.model.messages import Note, option, quoted
from bakeoff.tasks.model.rows import Target

MIN_ROWS = 20
MAX_ROWS = 2_000
MAX_TERMS = 100
CLOSE_CORRELATION = 0.94
LEFT_OVER_ERRORS = 0.03
"""A column leaks the classes if it leaves at most this share of the errors of a constant guess."""
MIN_SHARE_OF_CLASS = 0.25
MIN_SHARE_OF_ROWS = 0.1
MAX_CHANCE = 1e-6


def leak_warnings(features: pd.DataFrame, target: Target, name: str) -> list[str]:
    if len(features) < MIN_ROWS:
        return []
    rows = _sampled(target)
    features, truth = features.iloc[rows], target.values[rows]
    remedy = "not known when a prediction is due, pass"
    found = {
        str(column): how for column, cells in features.items() if (how := _gives_away(cells, truth, target))
    }
    terms = [] if target.classes else _terms(features, truth)
    warnings = []
    if len(terms) > 1:
        warnings.append(
            f'The columns {quoted(terms)} give the target away: "{name}" is a weighted sum of them. '
            f"If they are {remedy} {option('drop', list(terms))}."
        )
        found = {column: how for column, how in found.items() if column not in terms}
    warnings += [
        f'Column "{column}" may give the target away: {how} "{name}". If it is {remedy} '
        f"{option('drop', column)}."
        for column, how in list(found.items())[:5]
    ]
    if len(found) > 5:
        warnings.append(f"{quoted(list(found)[5:], 20)} may give the target away too.")
    return [Note(warning, "give_away") for warning in warnings]


def _sampled(target: Target) -> IntArray:
    """Rows in random order, with enough of a rare class among them."""
    order = np.random.default_rng(0).permutation(len(target))
    if not target.classes or len(order) <= MAX_ROWS:
        return order[:MAX_ROWS]
    turn = pd.Series(order).groupby(target.values[order]).cumcount().to_numpy()
    return order[turn < max(2, MAX_ROWS // len(target.classes))]


def _gives_away(cells: pd.Series, truth: np.ndarray, target: Target) -> str | None:
    """How the column leaks the target, as a phrase that the target's name completes."""
    if how := _missing_cells_reveal_target(cells.notna().to_numpy(), truth, bool(target.classes)):
        return how
    if cells.dtype.kind == "M":
        # A quantity that rises with the date has a trend, which is no leak.
        return _tells_class(cells.rank(), truth) if target.classes else None
    return (_tells_class if target.classes else _tells_quantity)(cells, truth)


def _missing_cells_reveal_target(filled: np.ndarray, truth: np.ndarray, has_classes: bool) -> str | None:
    """Whether a cell is filled in, or left empty, for one class only, as the date of a cancellation is."""
    if filled.all() or not filled.any():
        return None
    if not has_classes:
        # An amount that is 0 unless something happened is like two classes.
        truth = (truth == pd.Series(truth).mode()[0]).astype(np.int64)
    for marked, state in ((filled, "filled in"), (~filled, "empty")):
        is_member = truth == np.bincount(truth[marked]).argmax()
        share, hits = is_member.mean(), int((marked & is_member).sum())
        if (
            marked[~is_member].sum() <= LEFT_OVER_ERRORS * (1 - share) * marked.sum()
            # A rare one of many classes may just have been recorded differently.
            and (marked is filled or truth.max() == 1 or share >= MIN_SHARE_OF_ROWS)
            and hits >= MIN_SHARE_OF_CLASS * is_member.sum()
            and _chance_of_one_class(len(truth), int(is_member.sum()), hits) < MAX_CHANCE
        ):
            return f"it is {state} only for {'one class' if has_classes else 'certain values'} of"
    return None


def _chance_of_one_class(rows: int, members: int, drawn: int) -> float:
    """The chance that so many rows, drawn at random, are all members of the class."""
    before = np.arange(drawn)
    return float(np.prod((members - before) / (rows - before)))


def _tells_class(cells: pd.Series, truth: IntArray) -> str | None:
    """Guess each row's class from the row next to it in the column's order, and count the misses."""
    keys = cells.to_numpy() if cells.dtype.kind in "if" else cells.factorize()[0]
    order = np.argsort(keys, kind="stable")
    changes = truth[order][1:] != truth[order][:-1]
    counts = np.bincount(truth)
    by_chance = len(truth) - (counts**2).sum() / len(truth)
    classes = np.count_nonzero(counts)
    if cells.dtype.kind in "if":
        misses = changes.sum() - (classes - 1)
    else:
        # Levels have no order, so only misses within a level count. Rare levels show nothing.
        same_level = keys[order][1:] == keys[order][:-1]
        if same_level.mean() < 0.7:
            return None
        misses = (changes & same_level).sum()
    is_telling = by_chance - classes >= 8 and misses <= LEFT_OVER_ERRORS * by_chance
    return "by itself it all but decides" if is_telling or _codes_classes(keys, truth, by_chance) else None


def _codes_classes(keys: np.ndarray, truth: IntArray, by_chance: float) -> bool:
    """Whether each of a few values goes with one class, in whatever order."""
    codes, levels = pd.factorize(keys, use_na_sentinel=False)
    if by_chance < 10 or len(levels) > len(keys) / 10:
        return False
    counts = np.zeros((len(levels), truth.max() + 1))
    np.add.at(counts, (codes, truth), 1)
    return bool(
        len(truth) - counts.max(axis=1).sum() <= LEFT_OVER_ERRORS * (len(truth) - counts.sum(axis=0).max())
    )


def _tells_quantity(cells: pd.Series, truth: FloatArray) -> str | None:
    if cells.dtype.kind not in "if":
        if cells.nunique() > len(cells) / 10:
            return None
        cells = pd.Series(truth).groupby(cells.factorize()[0]).transform("mean")
    values = cells.to_numpy(np.float64)
    filled = ~np.isnan(values)
    if filled.sum() < max(MIN_ROWS, len(values) / 2):
        return None
    # Ranks, so that the logarithm of the target is caught too, and one outlier is not.
    ranks = pd.DataFrame({"own": values[filled], "truth": truth[filled]}).rank().to_numpy()
    if not ranks.std(axis=0).all():
        return None
    correlation = np.corrcoef(ranks.T)[0, 1]
    return (
        f"it has a rank correlation of {correlation:.2f} with"
        if abs(correlation) >= CLOSE_CORRELATION
        else None
    )


def _terms(features: pd.DataFrame, truth: FloatArray) -> list[str]:
    """The columns of which the target is an exact weighted sum, if there are any."""
    numbers = features.select_dtypes("number")
    if numbers.shape[1] > MAX_TERMS:
        return []
    numbers = numbers.loc[:, numbers.notna().mean() > 0.95]
    cells = np.column_stack([numbers.to_numpy(np.float64), truth])
    cells = cells[~np.isnan(cells).any(axis=1)]
    if len(cells) < 2 * cells.shape[1] + 10:
        return []
    cells = cells / np.maximum(np.abs(cells).max(axis=0), 1e-300)
    cells = (cells - cells.mean(axis=0)) / np.maximum(cells.std(axis=0), 1e-12)
    weights = np.linalg.lstsq(cells[:, :-1], cells[:, -1])[0]
    if (cells[:, :-1] @ weights - cells[:, -1]).std() > 1e-3:
        return []
    return [str(column) for column in numbers.columns[np.abs(weights) > 1e-3]]
