"""The splits that train on the past and test on the next block of time."""

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.split.shuffled import MIN_TRAINING_ROWS, Draw, tested_count
from bakeoff.tasks.split.splits import Split
from bakeoff.tasks.split.units import Units


def time_blocks(units: Units, count: int, test_size: float) -> Draw:
    """The latest ``test_size`` of the rows, cut into blocks. Each trains on all the rows before it.

    Rows of one timestamp stay on one side. Past rows of a unit that is being tested are left out.
    """
    times = units.sample.times
    if times is None:
        raise InputError("The scheme time needs a time column. Name it with --time, or use another --scheme.")
    in_order = np.argsort(times, kind="stable")
    edges = _edges(times[in_order], count, test_size)

    def draw(index: int) -> Split:
        past, test = in_order[: edges[index]], np.sort(in_order[edges[index] : edges[index + 1]])
        if units.count < len(times):
            past = past[~np.isin(units.of_row[past], units.of_row[test])]
        return Split(past, test, repeat=0, fold=index)

    for index in range(count):
        _check_training(units, draw(index).train, past_rows=int(edges[index]))
    return draw


def _edges(times: IntArray, count: int, test_size: float) -> IntArray:
    """Where in the sorted rows each block starts, and where the last one ends."""
    rows = len(times)
    starts = np.flatnonzero(np.diff(times)) + 1
    if len(starts) < count:
        remedy = f"Use --splits {len(starts)} or fewer." if len(starts) > 1 else "Use a finer time column."
        raise InputError(
            f"{count} splits in time need {count + 1} distinct timestamps, and there are "
            f"{len(starts) + 1}. {remedy}"
        )
    wanted = np.linspace(rows - tested_count(rows, test_size), rows, count + 1)[:-1]
    nearest = np.rint(np.interp(wanted, starts, np.arange(len(starts)))).astype(np.int64)
    # Each block gets a timestamp of its own, however unevenly the rows are spread over them.
    steps = np.arange(count)
    chosen = np.minimum(np.maximum.accumulate(nearest - steps), len(starts) - count) + steps
    return np.append(starts[chosen], rows)


def _check_training(units: Units, train: IntArray, past_rows: int) -> None:
    target = units.sample.target
    if past_rows < MIN_TRAINING_ROWS:
        raise InputError(
            f"Only {past_rows} rows come before the first block in time, and a split needs "
            f"{MIN_TRAINING_ROWS} to train on. Use fewer --splits or a smaller test_size, or add rows."
        )
    if len(train) < MIN_TRAINING_ROWS and units.noun == "groups":
        raise InputError(
            "The groups run through the whole period, so no split can keep both the time order and the "
            "groups. Use --time alone to judge forecasts for known groups, or --group alone for new groups."
        )
    if len(train) < MIN_TRAINING_ROWS:
        raise InputError(
            "The rows of a block in time repeat nearly all the rows before it, so none are left to train on. "
            "Take the repeated rows out of the table."
        )
    if target.classes and np.ptp(target.values[train]) == 0:
        raise InputError(
            f"The earliest {past_rows} rows are all of one class, so there is nothing to learn from them. "
            "Use a smaller test_size, so that training starts with more rows."
        )
