"""The splits that train on the past and test on the next block of time."""

import numpy as np

from bakeoff.stats_core.arrays import IntArray
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.split.shuffled import MIN_TRAINING_ROWS, Draw, tested_count
from bakeoff.tasks.split.splits import Split
from bakeoff.tasks.split.units import Units


def time_blocks(units: Units, count: int, test_size: float, gap: int = 0, horizon: int | None = None) -> Draw:
    """The latest ``test_size`` of the rows, cut into blocks. Each trains on all the rows before it.

    Rows of one timestamp stay on one side. Past rows of a unit that is being tested are left out, and so are
    the last ``gap`` timestamps before a block. With a ``horizon``, a block has that many timestamps.
    """
    times = units.rows.times
    if times is None:
        raise InputError(
            f"The scheme time needs a time column. Name it with {option('time')}, or use another "
            f"{option('scheme')}."
        )
    in_order = np.argsort(times, kind="stable")
    ordered = times[in_order]
    if horizon is None:
        edges = _edges(ordered, count, test_size)
        starts, ends = edges[:-1], edges[1:]
    else:
        first_times = _first_times(times, count, test_size, horizon)
        starts, ends = np.searchsorted(ordered, [first_times, first_times + horizon])
    past_ends = np.searchsorted(ordered, ordered[starts] - gap)
    if gap and past_ends[0] < MIN_TRAINING_ROWS <= starts[0]:
        raise InputError(
            f"A gap of {gap} timestamps leaves {past_ends[0]} rows to train on, because only "
            f"{ordered[starts[0]]} timestamps come before the first test rows. Use a smaller {option('gap')} "
            f"or {option('test_size')}."
        )

    def draw(index: int) -> Split:
        past, test = in_order[: past_ends[index]], np.sort(in_order[starts[index] : ends[index]])
        if units.count < len(times):
            past = past[~np.isin(units.rows.units[past], units.rows.units[test])]
        return Split(past, test, repeat=0, fold=index)

    for index in range(count):
        _check_training(units, draw(index).train, past_rows=int(past_ends[index]))
    return draw


def blocks_that_fit(times: IntArray, test_size: float, length: int) -> int:
    """How many blocks of ``length`` timestamps fit in the latest ``test_size`` of the timestamps."""
    return tested_count(int(times.max()) + 1, test_size) // length


def _first_times(times: IntArray, count: int, test_size: float, horizon: int) -> IntArray:
    """The first timestamp of each block. The last block ends with the data.

    The blocks are spread evenly over the tested period, because the errors of short blocks that follow
    each other are related, and the test would count them as separate evidence.
    """
    total = int(times.max()) + 1
    if horizon >= total:
        raise InputError(f"There are only {total} distinct timestamps. Use a {option('horizon')} below that.")
    if count == 1:
        return np.array([total - horizon])
    tested = tested_count(total, test_size)
    if count * horizon > tested:
        remedy = option("splits", tested // horizon) if tested >= 2 * horizon else option("scheme", "holdout")
        raise InputError(
            f"{count} splits with a horizon of {horizon} need {count * horizon} timestamps to test on, and "
            f"the latest {test_size:.0%} are {tested}. Use {remedy}, a shorter {option('horizon')} or a "
            f"larger {option('test_size')}."
        )
    return total - tested + np.arange(count) * (tested - horizon) // (count - 1)


def _edges(times: IntArray, count: int, test_size: float) -> IntArray:
    """Where in the sorted rows each block starts, and where the last one ends."""
    rows = len(times)
    starts = np.flatnonzero(np.diff(times)) + 1
    if len(starts) < count:
        remedy = (
            f"Use {option('splits', len(starts))} or fewer."
            if len(starts) > 1
            else "Use a finer time column."
        )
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
    target = units.rows.target
    if past_rows < MIN_TRAINING_ROWS:
        raise InputError(
            f"Only {past_rows} rows come before the first block in time, and a split needs "
            f"{MIN_TRAINING_ROWS} to train on. Use a smaller {option('test_size')} or {option('horizon')}, "
            "or add rows."
        )
    if len(train) < MIN_TRAINING_ROWS and units.noun == "groups":
        raise InputError(
            "The groups run through the whole period, so no split can keep both the time order and the "
            f"groups. Use {option('time')} alone to judge forecasts for known groups, or {option('group')} "
            "alone for new groups."
        )
    if len(train) < MIN_TRAINING_ROWS:
        raise InputError(
            "The rows of a block in time repeat nearly all the rows before it, so none are left to train on. "
            "Take the repeated rows out of the table."
        )
    if target.classes and np.ptp(target.values[train]) == 0:
        raise InputError(
            f"The earliest {past_rows} rows are all of one class, so there is nothing to learn from them. "
            f"Use a smaller {option('test_size')}, so that training starts with more rows."
        )
