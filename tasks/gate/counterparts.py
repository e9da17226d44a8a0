"""Which data sets and learners of an earlier run are those of this run, and can their scores be compared?"""

from collections.abc import Sequence

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.model.rows import Rows


def match_names(now: Sequence[str], then: Sequence[str]) -> dict[str, str]:
    """From each name to the earlier one. If just one is new and just one is gone, it was renamed.

    >>> match_names(["a", "c"], ["a", "b"]), match_names(["a", "c", "d"], ["a", "b"])
    ({'a': 'a', 'c': 'b'}, {'a': 'a'})
    """
    names = {name: name for name in now if name in then}
    new, gone = [name for name in now if name not in names], [name for name in then if name not in names]
    return names | {new[0]: gone[0]} if len(new) == len(gone) == 1 else names


def match_datasets(now: Sequence[ScoreGrid], then: Sequence[ScoreGrid]) -> dict[str, str]:
    """From each data set's name to the earlier one: by name, then by content, then as the only one."""
    earlier = {grid.dataset for grid in then}
    names = {grid.dataset: grid.dataset for grid in now if grid.dataset in earlier}
    for grid in now:
        if grid.dataset not in names and grid.data_key and grid.allows_tests:
            unused = (each for each in then if each.dataset not in names.values())
            if same := next((each for each in unused if each.data_key == grid.data_key), None):
                names[grid.dataset] = same.dataset
    # A lone data set is named after its file, and a nightly file may have the date in its name.
    if not names and len(now) == len(then) == 1 and _classes(now[0]) == _classes(then[0]):
        return {now[0].dataset: then[0].dataset}
    return names


def comparable_grid(now: ScoreGrid, earlier: Sequence[ScoreGrid]) -> ScoreGrid | str:
    """Among a data set's earlier grids, the one that measures the same thing, or why there is none."""
    if not earlier:
        return f"The data set {now.dataset} is not in the earlier run."
    judged_by = now.metric.name, now.metric.higher_is_better
    then = next(
        (grid for grid in earlier if (grid.metric.name, grid.metric.higher_is_better) == judged_by), None
    )
    if then is None:
        return f"The earlier run has no scores on {now.metric.name}."
    if now.allows_tests != then.allows_tests:
        return "Only one of the runs has a score for each split."
    if now.is_in_time_order != then.is_in_time_order:
        return "Only one of the runs was split by time."
    if (now.design.groups is None) != (then.design.groups is None):
        return "Only one of the runs kept groups of rows together."
    if now.outputs and then.outputs:
        ours, theirs = now.outputs.rows, then.outputs.rows
        if ours.target.task != theirs.target.task:
            return f"The earlier run was a {theirs.target.task}."
        if ours.target.several != theirs.target.several:
            return "The earlier run had other targets, or other classes in them."
        if now.metric.uses_positive and _positive_class(ours) != _positive_class(theirs):
            return "The earlier run had another positive class."
    return then


def _classes(grid: ScoreGrid) -> set[str]:
    """Those that occur in the truth."""
    if grid.outputs is None or not (target := grid.outputs.rows.target).classes:
        return set()
    return {str(label) for label, count in zip(target.classes, target.class_counts(), strict=True) if count}


def _positive_class(rows: Rows) -> str | None:
    target = rows.target
    return None if target.positive is None else str(target.classes[target.positive])
