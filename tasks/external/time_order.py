"""Whether results made elsewhere are in time order: by the user's word, or because their losses show it."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.outcomes import Prediction
from bakeoff.stats_core.serial import runs_in_time
from bakeoff.tasks.external.cases import Cases
from bakeoff.tasks.external.parts import TablePart
from bakeoff.tasks.load.keys import row_keys
from bakeoff.tasks.load.role_columns import read_times
from bakeoff.tasks.load.time_columns import date_columns
from bakeoff.tasks.metrics.scoring import error_sizes
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.model.metric import Metric
from bakeoff.tasks.split.schemes import scheme_of_results


def in_time_order(
    evidence: Evidence, cases: Cases, metric: Metric, dates: Mapping[str, pd.Series], is_given: bool
) -> Evidence:
    """One data set's evidence, with times from the column that ``is_given``, or that the losses follow.

    ``dates`` has a value for each row, by the name of its column.
    """
    ((dataset, outputs),) = evidence.outputs.items()
    ranks = {name: values.factorize(sort=True)[0] for name, values in dates.items() if not values.hasnans}
    losses = [] if is_given or not ranks else _losses(evidence, cases, metric)
    followed = (
        name
        for name, times in ranks.items()
        if is_given
        or _follow_each_other(cases, times)
        or any(runs_in_time(of_rows, times, len(losses)) for of_rows in losses)
    )
    if (name := next(followed, None)) is None:
        return evidence
    times, follow = ranks[name], _follow_each_other(cases, ranks[name])
    rows = replace(outputs.rows, times=times, keys={**outputs.rows.keys, **row_keys({"time": [dates[name]]})})
    fits, notes = evidence.fits, evidence.notes[dataset]
    if not is_given:
        notes += (
            f'The {"folds" if follow else "losses"} run in the order of "{name}", so the test allows for '
            f"time. To treat the rows as independent, give {option('independent_rows', True)}.",
        )
    if follow:
        fits = fits.assign(scheme=scheme_of_results("predictions", in_time_order=True).name, n_train=np.nan)
    elif len(cases.folds) > 1:
        notes += (
            f'The folds overlap in "{name}", so the models may have been trained on later rows than they '
            "predict.",
        )
    return replace(
        evidence, fits=fits, outputs={dataset: replace(outputs, rows=rows)}, notes={dataset: notes}
    )


def _follow_each_other(cases: Cases, times: IntArray) -> bool:
    spans = sorted(
        (times[rows].min(), times[rows].max()) for rows in map(cases.tested, range(len(cases.folds)))
    )
    return len(spans) > 1 and all(earlier[1] < later[0] for earlier, later in itertools.pairwise(spans))


def _losses(evidence: Evidence, cases: Cases, metric: Metric) -> list[FloatArray]:
    """For each row: the first learner's loss, and each other learner's difference to the one before it."""
    (outputs,) = evidence.outputs.values()
    splits = [split for split, fold in enumerate(cases.folds) if not fold.repeat]
    tested = np.concatenate([cases.tested(split) for split in splits])
    fits = evidence.fits[evidence.fits["decides"] & evidence.fits["split"].isin(splits)]
    truth, losses = outputs.rows.target.take(tested), [np.zeros(len(outputs.rows))]
    for learner in fits["learner"][
        (fits["status"] == "ok").groupby(fits["learner"]).transform("all")
    ].unique():
        prediction = Prediction.joined([outputs.predicted(learner, split) for split in splits])
        values = (metric.by_row or error_sizes)(truth, prediction)
        losses.append(np.full(len(outputs.rows), np.nan))
        losses[-1][tested] = values
    return list(np.diff(losses, axis=0))


def dates_of(part: TablePart, given: str | None, others: Iterable[str]) -> dict[str, pd.Series]:
    """The user's time column, or else those among the others that could be one."""
    table = part.table
    if given is not None:
        read_times(table, given, part.rows)  # It refuses what has no order.
        return {given: table.frame[given].iloc[part.rows]}
    found = date_columns(table, [name for name in others if name in table.kinds], part.rows)
    return {" and ".join(names): values for names, values in found.items()}
