"""The schemes that split at random. Except in ``disjoint``, split i depends only on the seed and i."""

import functools
import math
from collections.abc import Callable

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.split.splits import Split
from bakeoff.tasks.split.units import Units

MIN_TRAINING_ROWS = 5
MIN_TEST_UNITS = 2

Draw = Callable[[int], Split]


def tested_count(total: int, test_size: float) -> int:
    """Rounded up, as scikit-learn does."""
    return math.ceil(round(total * test_size, 9))


def subsamples(units: Units, test_size: float, seed: int) -> Draw:
    sizes = _train_and_test(units, units.count, test_size)
    if sizes is None:
        remedy = (
            f"use {option('scheme', 'kfold')} with fewer {option('splits')}"
            if units.noun == "groups"
            else "add rows"
        )
        raise InputError(
            f"{units.count} {units.noun} are too few to test on {test_size:.0%} of them: {_need(units)}. "
            f"Change {option('test_size')}, or {remedy}."
        )

    def draw(index: int) -> Split:
        tested = units.deal(sizes, np.random.default_rng([seed, index])) == 1
        return Split(np.flatnonzero(~tested), np.flatnonzero(tested), repeat=index, fold=0)

    return draw


def folds(units: Units, count: int, seed: int) -> Draw:
    if count > units.count:
        raise InputError(
            f"{count} folds need at least {count} {units.noun}, and there are {units.count}. "
            + (f"Use {units.count} folds or fewer." if units.count > 1 else f"Add {units.noun}.")
        )
    rows = len(units.rows)
    if rows - math.ceil(rows / count) < _min_training_units(units):
        raise InputError(
            f"{rows} rows are too few for {count} folds: a split needs {_min_training_units(units)} rows to "
            "train on. Add rows."
        )

    @functools.lru_cache(maxsize=2)
    def dealt(repeat: int) -> IntArray:
        return units.deal(_even_sizes(units.count, count), np.random.default_rng([seed, repeat]))

    def draw(index: int) -> Split:
        repeat, fold = divmod(index, count)
        tested = dealt(repeat) == fold
        return Split(np.flatnonzero(~tested), np.flatnonzero(tested), repeat, fold)

    return draw


def disjoint_pairs(units: Units, count: int, test_size: float, seed: int) -> Draw:
    pairs = [_train_and_test(units, int(size), test_size) for size in _even_sizes(units.count, count)]
    sizes = [pair for pair in pairs if pair is not None]
    if len(sizes) < count:
        raise InputError(
            f"{units.count} {units.noun} are too few for {count} splits that share no row: {_need(units)}. "
            f"Use fewer {option('splits')}, or {option('scheme', 'subsample')}."
        )
    part = units.deal(np.concatenate(sizes), np.random.default_rng(seed))

    def draw(index: int) -> Split:
        train, test = np.flatnonzero(part == 2 * index), np.flatnonzero(part == 2 * index + 1)
        return Split(train, test, repeat=0, fold=index)

    return draw


def _even_sizes(total: int, parts: int) -> IntArray:
    return total // parts + (np.arange(parts) < total % parts)


def _min_training_units(units: Units) -> int:
    return MIN_TEST_UNITS if units.noun == "groups" else MIN_TRAINING_ROWS


def _train_and_test(units: Units, total: int, test_size: float) -> IntArray | None:
    tested = tested_count(total, test_size)
    enough = tested >= MIN_TEST_UNITS and total - tested >= _min_training_units(units)
    return np.array([total - tested, tested]) if enough else None


def _need(units: Units) -> str:
    return f"a split needs {_min_training_units(units)} to train on and {MIN_TEST_UNITS} to test on"
