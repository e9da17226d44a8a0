"""One learner's fits in two runs, as one grid: on the splits that both have, or else on the rows."""

import functools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.metrics.stored import unknown_score
from bakeoff.tasks.model.evidence import Outputs
from bakeoff.tasks.model.rows import Prediction, Rows, Target, truth_codes

NOW, THEN = "now", "then"
MIN_SHARED = 0.25
"""With fewer of its predictions paired, a run's own interval is the better evidence."""
MIN_CERTAIN = 0.95
"""A key is trusted if this share of the rows that it finds have the same truth in both runs."""
MAX_KEPT_SPLITS = 16


def paired_grid(now: ScoreGrid, then: ScoreGrid, learner: str, before: str) -> ScoreGrid | None:
    """The learners ``NOW`` and ``THEN``. None where the runs share too little."""
    if now.design.scheme != then.design.scheme:
        return None
    failures = {
        side: grid.failures[name]
        for side, grid, name in ((NOW, now, learner), (THEN, then, before))
        if grid.failed(name)
    }
    design = now.design.model_copy(update={"stop_early": False})
    both = replace(
        now,
        learners=(NOW, THEN),
        design=design,
        failures=failures,
        planned=None,
        fit_seconds=None,
        thresholds=None,
    )
    has_seeds = bool(now.seeds or then.seeds)
    if now.outputs is None and has_seeds:
        scores = pd.DataFrame([now.of(learner), then.of(before)]).to_numpy()
        return replace(
            both,
            splits=np.arange(scores.shape[1]),
            scores=scores,
            seeds={n: n for n in range(scores.shape[1])},
        )
    ours, theirs = _common_splits(now, then)
    available = min(len(now.splits), len(then.splits))
    if has_seeds or len(ours) < max(min(2, available), available / 2):
        return _on_shared_rows(both, now, then, learner, before)
    both = replace(
        both, splits=now.splits[ours], scores=np.array([now.of(learner)[ours], then.of(before)[theirs]])
    )
    both = replace(both, design=design.model_copy(update={"splits": len(ours)}), outputs=None)
    if now.outputs is None or then.outputs is None:
        return both
    earlier_split = dict(zip(both.splits.tolist(), then.splits[theirs].tolist(), strict=True))
    new = now.outputs
    old = then.outputs
    rows = _with_classes_of(new.rows, old.rows.target)

    def predicted(side: str, split: int) -> Prediction:
        if side == NOW:
            return _renumbered(new.predicted(learner, split), new.rows.target, rows.target)
        return _renumbered(old.predicted(before, earlier_split[split]), old.rows.target, rows.target)

    return replace(both, outputs=Outputs(rows, new.tested, predicted, new.are_scores))


def _common_splits(now: ScoreGrid, then: ScoreGrid) -> tuple[IntArray, IntArray]:
    """The columns of each grid that hold the same splits of the same rows. Only features may have changed."""
    if not now.allows_tests:
        return np.array([0]), np.array([0])
    ours, theirs = _columns_by_key(now), _columns_by_key(then)
    is_same = now.data_key == then.data_key or (
        now.outputs is not None
        and then.outputs is not None
        and np.array_equal(_truths(now.outputs.rows), _truths(then.outputs.rows))
    )
    shared = np.array([(ours[key], theirs[key]) for key in ours if key in theirs and is_same], dtype=np.int64)
    return shared.reshape(-1, 2)[:, 0], shared.reshape(-1, 2)[:, 1]


def _columns_by_key(grid: ScoreGrid) -> dict[tuple[str, int], int]:
    """A small data set may draw one split twice, so a key is counted as well."""
    seen: Counter[str] = Counter()
    columns = {}
    for column, key in enumerate(grid.split_keys):
        if key is not None:
            seen[key] += 1
            columns[key, seen[key]] = column
    return columns


def _on_shared_rows(
    both: ScoreGrid, now: ScoreGrid, then: ScoreGrid, learner: str, before: str
) -> ScoreGrid | None:
    """This run's splits. The kth prediction of a row is paired with its kth in the earlier run."""
    new, old, ours, theirs = now.outputs, then.outputs, now.by_seed(learner), then.by_seed(before)
    if new is None or old is None or not ours or not theirs or now.metric.score is unknown_score:
        return None
    found = np.arange(len(old.rows)) if now.data_key == then.data_key else find_rows(old.rows, new.rows)
    of_now = _predictions_made(new, ours[0], np.arange(len(new.rows)))
    of_then = _predictions_made(old, theirs[0], found)
    cells = of_now.merge(of_then, on=["row", "turn"], suffixes=("", "_then")).sort_values(
        ["split_then", "at"]
    )
    if len(cells) < MIN_SHARED * min(len(of_now), len(of_then)):
        return None
    shared, cells["row"] = np.unique(cells["row"], return_inverse=True)
    rows, count = _with_classes_of(new.rows.take(shared), old.rows.target), len(ours[0])
    by_split = dict(iter(cells.groupby("split")))
    earlier = functools.lru_cache(MAX_KEPT_SPLITS)(old.predicted)

    def tested(split: int) -> IntArray:
        return by_split.get(split % count, cells[:0])["row"].to_numpy()

    def predicted(side: str, split: int) -> Prediction:
        seed, part = split // count, by_split[split % count]
        if side == NOW:
            said = new.predicted(learner, ours[seed][split % count]).take(part["at"].to_numpy())
            return _renumbered(said, new.rows.target, rows.target)
        sources = part.groupby("split_then")["at_then"]
        parts = [
            earlier(before, theirs[seed][cast(int, source)]).take(at.to_numpy()) for source, at in sources
        ]
        return _renumbered(Prediction.joined(parts), old.rows.target, rows.target)

    splits = np.arange(count * max(len(ours), len(theirs)))
    repeats = [now.repeats.get(split, 0) for split in ours[0]]
    return replace(
        both,
        splits=splits,
        scores=np.where(splits < count * np.array([[len(ours)], [len(theirs)]]), 0.0, np.nan),
        repeats={n: repeats[n % count] + n // count * (repeats[-1] + 1) for n in splits.tolist()},
        seeds={n: n // count for n in splits.tolist()} if len(splits) > count else {},
    ).scored_on(Outputs(rows, tested, predicted, new.are_scores))


def _predictions_made(outputs: Outputs, splits: list[int], row_of: IntArray) -> pd.DataFrame:
    """For each: its split, its position there, its row, and how many predictions that row had before."""
    tests = [outputs.tested(split) for split in splits]
    made = pd.DataFrame(
        {
            "split": np.repeat(np.arange(len(tests)), [len(test) for test in tests]),
            "at": np.concatenate([np.arange(len(test)) for test in tests]),
            "row": row_of[np.concatenate(tests)],
        }
    )
    return made.assign(turn=made.groupby("row").cumcount())


def find_rows(old: Rows, new: Rows) -> IntArray:
    """For each old row, its position among the new ones, or -1. The key that finds the most rows is used."""
    best, truths = np.full(len(old), -1), (_truths(old), _truths(new))
    for kind, keys in _keys(old, new, truths):
        found = _found(
            *(pd.DataFrame({"key": key, "truth": truth}) for key, truth in zip(keys, truths, strict=True))
        )
        # A row whose features broke has new content. Leaving many of those out could hide a regression.
        expected = (
            min(len(old), len(new))
            if kind == "content"
            else (_found(*(pd.DataFrame({"key": key}) for key in keys)) >= 0).sum()
        )
        if (found >= 0).sum() >= max(MIN_CERTAIN * expected, (best >= 0).sum() + 1):
            best = found
    return best


def _keys(
    old: Rows, new: Rows, truths: tuple[IntArray, IntArray]
) -> Iterator[tuple[str, tuple[IntArray, IntArray]]]:
    """The surest first. Positions are a key where one run's first truths stand once in the other."""
    yield from (
        (kind, (old.keys[kind], new.keys[kind]))
        for kind in ("id", "content")
        if kind in old.keys.keys() & new.keys.keys()
    )
    length = math.ceil(MIN_SHARED * min(len(old), len(new)))
    for sign, (whole, other) in ((1, truths), (-1, truths[::-1])):
        text, opening = whole.tobytes(), other[:length].tobytes()
        if 0 <= (start := text.find(opening)) == text.rfind(opening):
            yield "position", (np.arange(len(old)), np.arange(len(new)) + sign * (start // whole.itemsize))
    if "time" in old.keys and "time" in new.keys:
        yield "time", (old.keys["time"], new.keys["time"])


def _found(old: pd.DataFrame, new: pd.DataFrame) -> IntArray:
    """Equal lines are matched in their order."""
    old, new = (lines.assign(turn=lines.groupby(list(lines)).cumcount()) for lines in (old, new))
    return old.merge(new.reset_index(), how="left")["index"].fillna(-1).to_numpy(np.int64)


def _truths(rows: Rows) -> IntArray:
    """Hashes that do not depend on which other classes a run has."""
    target = rows.target
    if not target.classes:
        return pd.util.hash_array(truth_codes(target) + 0.0).view(np.int64)
    return np.asarray(
        pd.util.hash_array(np.array(list(map(str, target.classes)), dtype=object)).view(np.int64)[
            target.values
        ]
    )


def _with_classes_of(rows: Rows, earlier: Target) -> Rows:
    known = set(map(str, rows.target.classes))
    classes = (*rows.target.classes, *(label for label in earlier.classes if str(label) not in known))
    return replace(rows, target=replace(rows.target, classes=classes))


def _renumbered(prediction: Prediction, made_for: Target, target: Target) -> Prediction:
    """For the classes of both runs."""
    if made_for.classes == target.classes:
        return prediction
    place = pd.Index(map(str, target.classes)).get_indexer(pd.Index(map(str, made_for.classes)))

    def spread(scores: FloatArray | None, absent: float) -> FloatArray | None:
        if scores is None:
            return None
        wide = np.full((len(scores), len(target.classes)), absent)
        wide[:, place] = scores
        return wide

    lowest = float(np.finfo(np.float64).min)
    return Prediction(
        place[prediction.values], spread(prediction.probabilities, 0.0), spread(prediction.margins, lowest)
    )
