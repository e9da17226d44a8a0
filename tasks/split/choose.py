"""The splits of a data set: drawn or given, and checked against the groups and time order that were found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.model.dataset import Dataset
from bakeoff.tasks.model.messages import InputError, option
from bakeoff.tasks.split.classes import refuse_one_class_folds
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.given import fold_splits, given_splits, straddles
from bakeoff.tasks.split.recognise import TrainAndTest
from bakeoff.tasks.split.splits import Splits


def choose_splits(
    dataset: Dataset, resampling: Resampling, metric: Metric, pairs: Sequence[TrainAndTest] | None = None
) -> Splits:
    """``pairs`` are the user's own training and test rows, if there are any."""
    stop, found_time = dataset.stop, dataset.found_time
    if dataset.folds and pairs is not None:
        raise InputError(f"cv and {dataset.folds.option} both say how to split. Leave one out.")
    if stop and (stop.subjects is None or (pairs is None and dataset.folds is None)):
        raise InputError(stop.problem)
    try:
        if dataset.folds:
            splits = fold_splits(dataset.rows, dataset.folds, may_share_a_time=found_time is not None)
        elif pairs is not None:
            splits = given_splits(dataset.rows, pairs, may_share_a_time=found_time is not None)
        else:
            return draw_splits(dataset.rows, resampling, metric)
    except InputError as error:
        if found_time is None:
            raise
        raise InputError(
            f'"{dataset.target_name}" runs in the order of "{found_time}", so that is the time column. '
            f"{error} If the order does not matter, pass {option('independent_rows', True)}."
        ) from None
    if stop and any(straddles(stop.subjects, (split.train, split.test)) for split in splits):
        raise InputError(stop.problem)
    if folds := dataset.folds:
        _refuse_other_settings(resampling, splits.resampling, folds.option)
        tests = {name: np.flatnonzero(folds.of_row == fold) for fold, name in enumerate(folds.names)}
    else:
        tests = {f"test set {index}": test for index, (_, test) in enumerate(pairs or ())}
    refuse_one_class_folds(dataset.rows.target, tests, metric, folds.option if folds else "cv")
    return replace(splits, resampling=splits.resampling.model_copy(update={"seed": resampling.seed}))


def _refuse_other_settings(asked: Resampling, found: Resampling, given_by: str) -> None:
    """Settings that agree with the given splits are accepted, because a run's stored config has them."""
    for key, value in asked.model_dump(exclude={"seed"}, exclude_none=True).items():
        if value != getattr(found, key):
            raise InputError(f"{given_by} and {option(key)} both say how to split. Leave one out.")
