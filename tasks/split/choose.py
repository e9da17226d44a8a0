"""The splits of a data set: drawn, or the user's own, and in line with what the guards found."""

from collections.abc import Sequence

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.errors import InputError
from bakeoff.tasks.model.metrics import Metric
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.given import Pair, given_splits, straddles
from bakeoff.tasks.split.splits import Splits


def choose_splits(
    dataset: Dataset, resampling: Resampling, metric: Metric, pairs: Sequence[Pair] | None = None
) -> Splits:
    """``pairs`` are the user's own training and test rows, if there are any."""
    stop, found_time = dataset.stop, dataset.found_time
    if stop and (pairs is None or stop.subjects is None):
        raise InputError(stop.problem)
    try:
        if pairs is None:
            return draw_splits(dataset.sample, resampling, metric)
        splits = given_splits(dataset.sample, pairs, may_share_a_time=found_time is not None)
    except InputError as error:
        if found_time is None:
            raise
        raise InputError(
            f'"{dataset.target_name}" runs in the order of "{found_time}", so that is the time column. '
            f"{error} If the order does not matter, pass --independent-rows."
        ) from None
    if stop and any(straddles(stop.subjects, (split.train, split.test)) for split in splits):
        raise InputError(stop.problem)
    return splits
