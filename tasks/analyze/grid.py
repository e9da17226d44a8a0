"""The scores table, reshaped for analysis: one grid of learners by splits for each data set and metric."""

import functools
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.stats_core.arrays import FloatArray, IntArray
from bakeoff.stats_core.sign import paired_differences
from bakeoff.tasks.metrics import Metric
from bakeoff.tasks.metrics.scoring import (
    Pools,
    lacks_a_second_class,
    pools_of,
    scores_by_split,
)
from bakeoff.tasks.metrics.several import for_targets
from bakeoff.tasks.metrics.stored import item_metric, metric_named
from bakeoff.tasks.model.evidence import Evidence, Outputs
from bakeoff.tasks.model.messages import InputError, suggest, without_numbers
from bakeoff.tasks.model.report import Chosen, Design, Failure, Sweep
from bakeoff.tasks.split.schemes import SCHEMES, scheme_named, scheme_of

ScoreColumns = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoreGrid:
    """One data set's scores on one metric. The arrays are learners by splits, NaN where there is no value."""

    dataset: str
    metric: Metric
    learners: tuple[str, ...]
    splits: IntArray
    """The number of each column's split, ascending: what ``outputs`` is asked for."""
    scores: FloatArray
    design: Design
    repeats: Mapping[int, int] = field(default_factory=dict)
    """By the number of the split."""
    seeds: Mapping[int, int] = field(default_factory=dict)
    """By the number of the split: the position of its seed. Learners do not share their seeds."""
    decides: bool = True
    outputs: Outputs | None = None
    planned: int | None = None
    """How many splits the run would have made had it not stopped early."""
    n_rows: int | None = None
    n_rarest: int | None = None
    train_scores: FloatArray | None = None
    fit_seconds: FloatArray | None = None
    thresholds: FloatArray | None = None
    timings: IntArray | None = None
    """A number that fits timed under like conditions share; -1 where the conditions are unknown."""
    failures: Mapping[str, tuple[Failure, ...]] = field(default_factory=dict)
    """By learner. A learner with none is complete, even if it stopped early."""
    sweeps: Mapping[str, Sweep] = field(default_factory=dict)
    chosen: Mapping[str, tuple[Chosen, ...]] = field(default_factory=dict)
    data_key: str | None = None
    split_keys: tuple[str | None, ...] = ()

    @functools.cached_property
    def pools(self) -> Pools:
        """The splits that are too small for the metric, and are scored together."""
        if self.outputs is None:
            return {}
        repeats = {split: self.repeats.get(split, 0) for split in self.splits.tolist()}
        return pools_of(self.metric, self.outputs.rows.target, repeats, self.outputs.tested)

    @property
    def has_one_test_set(self) -> bool:
        return (self.design.max_splits or self.design.splits) == 1

    @property
    def is_in_time_order(self) -> bool:
        """Without a time column, only the fits' scheme records it."""
        has_times = self.outputs is not None and self.outputs.rows.times is not None
        return has_times or scheme_of(self.design).has_blocks_in_time

    @property
    def splits_share_rows(self) -> bool:
        return scheme_of(self.design).shares_rows

    @property
    def allows_tests(self) -> bool:
        return scheme_of(self.design).allows_tests

    def scored_on(self, outputs: Outputs) -> "ScoreGrid | None":
        """The grid with some of each split's test rows, on the splits where those give the metric a value."""
        rows, sizes = outputs.rows, np.array([len(outputs.tested(split)) for split in self.splits.tolist()])
        pools = replace(self, splits=self.splits[sizes > 0], outputs=outputs).pools
        scores = np.full(self.scores.shape, np.nan)
        for learner, of_learner in zip(self.learners, scores, strict=True):
            used = self.finished(learner) & (sizes > 0)
            of_learner[used] = scores_by_split(
                self.metric, outputs, learner, self.splits[used].tolist(), pools
            )
        used = (np.isfinite(scores) == np.isfinite(self.scores)).all(axis=0) & (sizes > 0)
        if not used.any():
            return None
        groups = self.design.groups and int(rows.units.max()) + 1
        of_a_seed = max(Counter(map(self.seeds.get, self.splits[used].tolist())).values())
        design = {"splits": of_a_seed, "n_test": round(sizes[used].mean()), "groups": groups}
        part = ScoreGrid(
            dataset=self.dataset,
            metric=self.metric,
            learners=self.learners,
            splits=self.splits[used],
            scores=scores[:, used],
            design=self.design.model_copy(update=design),
            repeats=self.repeats,
            seeds=self.seeds,
            outputs=outputs,
            planned=self.planned and self.planned - int((~used).sum()),
            n_rows=len(rows),
            n_rarest=rows.rarest,
            failures=self.failures,
            sweeps=self.sweeps,
        )
        return None if lacks_a_second_class(self.metric, rows.target.take(part.tested_rows())) else part

    def tested_rows(self) -> IntArray:
        """The rows that some split tests."""
        assert self.outputs is not None
        is_tested = np.zeros(len(self.outputs.rows), dtype=bool)
        for split in self.splits.tolist():
            is_tested[self.outputs.tested(split)] = True
        return np.flatnonzero(is_tested)

    def of(self, learner: str) -> FloatArray:
        """A learner's scores by split."""
        return np.asarray(self.scores[self.learners.index(learner)])

    def finished(self, *learners: str) -> NDArray[np.bool_]:
        """For each split, whether all of these learners have a score on it."""
        return np.asarray(np.isfinite([self.of(learner) for learner in learners]).all(axis=0))

    def by_seed(self, learner: str) -> list[list[int]]:
        """A learner's finished splits, for each seed that has as many as any. No seeds count as one."""
        finished = self.splits[self.finished(learner)].tolist()
        found = [list(splits) for _, splits in groupby(finished, self.seeds.get)]
        most = max(map(len, found), default=0)
        return [splits for splits in found if len(splits) == most]

    def differences(self, a: str, b: str) -> FloatArray:
        """a minus b, on the splits that both finished."""
        used = self.finished(a, b)
        return paired_differences(self.of(a)[used], self.of(b)[used])

    def drift(self, a: str, b: str) -> float:
        """How far a's mean minus b's moved on the splits that one of them got after the other had stopped."""
        if self.failed(a) or self.failed(b) or np.array_equal(self.finished(a), self.finished(b)):
            return 0.0
        return float(np.nanmean(self.of(a)) - np.nanmean(self.of(b)) - self.differences(a, b).mean())

    @property
    def complete(self) -> tuple[str, ...]:
        """The learners that have scores, and no failed or missing fit."""
        return tuple(name for name in self.learners if not self.failed(name) and self.finished(name).any())

    def failed(self, learner: str) -> int:
        """How many of a learner's fits failed or are missing."""
        return sum(failure.count for failure in self.failures.get(learner, ()))


def grids(evidence: Evidence) -> list[ScoreGrid]:
    """A grid for each data set and metric, in the table's order; a data set's deciding metric is first."""
    table = evidence.fits
    columns = {str(name): _as_array(table[name]) for name in table.columns}
    columns["timing"] = pd.factorize(table["timing"])[0]
    found: list[ScoreGrid] = []
    for of_dataset in _positions_by(columns["dataset"]):
        of_metrics = [of_dataset[rows] for rows in _positions_by(columns["metric"][of_dataset])]
        of_metrics.sort(key=lambda rows: not columns["decides"][rows[0]])
        for place, rows in enumerate(of_metrics):
            part = {name: values[rows] for name, values in columns.items()}
            found.append(_grid(part, evidence, decides=place == 0))
    return found


def _as_array(column: "pd.Series[Any]") -> NDArray[Any]:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(column.isna(), np.array(None), column.to_numpy(dtype=object))


def _positions_by(values: NDArray[Any]) -> list[IntArray]:
    codes, distinct = pd.factorize(values)
    return [np.flatnonzero(codes == code) for code in range(len(distinct))]


def _grid(part: ScoreColumns, evidence: Evidence, decides: bool) -> ScoreGrid:
    dataset = str(part["dataset"][0])
    learner_at, names = pd.factorize(part["learner"])
    learners = tuple(str(name) for name in names)
    splits, split_at = np.unique(part["split"].astype(np.int64), return_inverse=True)
    _refuse_repeated_rows(part, learner_at * len(splits) + split_at)
    finished = (part["status"] == "ok") & np.isfinite(part["score"])

    def spread_out(column: str, blank: float = np.nan) -> NDArray[Any]:
        cells = np.full((len(learners), len(splits)), blank)
        known = finished & np.isfinite(part[column])
        cells[learner_at[known], split_at[known]] = part[column][known]
        return cells

    first_of_split = np.unique(split_at, return_index=True)[1]
    by_split = {name: values[first_of_split] for name, values in part.items()}
    seeds = splits // (_count(part["n_splits"]) or 1) * any(isinstance(seed, str) for seed in part["seed"])
    design = _design(
        {name: values[seeds == 0] for name, values in by_split.items()}, evidence.outputs.get(dataset)
    )
    if seeds.any():
        design = design.model_copy(
            update={"seeds": int(seeds[-1]) + 1, "stop_early": bool(part["stop_early"].all())}
        )
    failures = {
        learner: _failures(part, learner_at == at, finished, split_at, design)
        for at, learner in enumerate(learners)
    }
    name, higher_is_better = str(part["metric"][0]), bool(part["higher_is_better"][0])
    if (outputs := evidence.outputs.get(dataset)) and outputs.are_scores:
        scored = (
            outputs.predicted(learners[at], int(splits[column]))
            for at, column in zip(learner_at[finished], split_at[finished], strict=True)
        )
        metric = item_metric(name, higher_is_better, scored)
    else:
        metric = metric_named(name, higher_is_better, evidence.own_metrics)
        metric = for_targets(metric, outputs.rows.target) if outputs else metric
    return ScoreGrid(
        dataset=dataset,
        metric=metric,
        learners=learners,
        splits=splits,
        scores=spread_out("score"),
        design=design,
        repeats=dict(zip(splits.tolist(), part["repeat"][first_of_split].astype(int).tolist(), strict=True)),
        seeds=dict(zip(splits.tolist(), seeds.tolist(), strict=True)) if seeds.any() else {},
        decides=decides,
        outputs=evidence.outputs.get(dataset),
        planned=_count(part["n_splits"]),
        n_rows=_count(part["n_rows"]),
        n_rarest=_count(part["n_rarest"]),
        train_scores=spread_out("train_score"),
        fit_seconds=spread_out("fit_seconds"),
        thresholds=spread_out("threshold"),
        timings=spread_out("timing", blank=-1),
        failures={learner: found for learner, found in failures.items() if found},
        sweeps={
            learner: Sweep(
                learner=part["sweep"][row],
                parameter=part["sweep_parameter"][row],
                value=part["sweep_value"][row],
            )
            for learner, row in zip(learners, np.unique(learner_at, return_index=True)[1], strict=True)
            if isinstance(part["sweep"][row], str)
        },
        chosen={learner: _chosen(part["chosen"][learner_at == at]) for at, learner in enumerate(learners)},
        data_key=_text(part["data_key"][0]),
        split_keys=tuple(_text(key) for key in part["split_key"][first_of_split]),
    )


def _refuse_repeated_rows(part: ScoreColumns, cells: IntArray) -> None:
    _, first, counts = np.unique(cells, return_index=True, return_counts=True)
    if counts.max() > 1:
        row = first[counts.argmax()]
        raise InputError(
            f'The scores of {part["dataset"][row]} have {counts.max()} rows for "{part["learner"][row]}" on '
            f"split {part['split'][row]:.0f}. Keep one row for each learner, split and metric."
        )


def _design(by_split: ScoreColumns, outputs: Outputs | None) -> Design:
    if (scheme := str(by_split["scheme"][0])) not in SCHEMES:
        raise InputError(
            f'The scores of {by_split["dataset"][0]} have the scheme "{scheme}", for which no test is valid. '
            + suggest(scheme, SCHEMES)
        )
    n_train, n_test = finite_mean(by_split["n_train"]), finite_mean(by_split["n_test"])
    share = n_test / (n_train + n_test) if n_train and n_test else finite_mean(by_split["test_share"])
    folds, repeats = len(np.unique(by_split["fold"])), len(np.unique(by_split["repeat"]))
    has_folds = scheme_named(scheme).splitter == "folds" and folds > 1
    times = outputs.rows.times if outputs else None
    return Design(
        scheme=scheme,
        splits=len(by_split["split"]),
        n_train=_count(by_split["n_train"]),
        n_test=_count(by_split["n_test"]),
        test_share=share,
        folds=folds if has_folds else None,
        repeats=repeats if has_folds else None,
        groups=_count(by_split["n_groups"]),
        periods=None if times is None else int(times.max()) + 1,
        stop_early=bool(by_split["stop_early"].all()) and scheme_named(scheme).can_stop_early,
        max_splits=_count(by_split["n_splits"]),
    )


def _failures(
    part: ScoreColumns,
    of_learner: NDArray[np.bool_],
    finished: NDArray[np.bool_],
    split_at: IntArray,
    design: Design,
) -> tuple[Failure, ...]:
    counts: dict[tuple[str, str], int] = {}
    first_wording: dict[str, str] = {}
    for status, error in zip(
        part["status"][of_learner & ~finished], part["error"][of_learner & ~finished], strict=True
    ):
        cause = _text(error) or "no score"
        kind = (
            "error" if status == "ok" else status,
            first_wording.setdefault(without_numbers(cause), cause),
        )
        counts[kind] = counts.get(kind, 0) + 1
    # If a learner stopped early or has fewer seeds, the splits after its last one do not count as missing.
    owed = int(split_at[of_learner].max()) + 1 if design.stop_early or design.seeds else design.splits
    if owed > of_learner.sum():
        counts["missing", "no row in the scores"] = owed - int(of_learner.sum())
    commonest_first = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return tuple(Failure(status=kind[0], cause=kind[1], count=count) for kind, count in commonest_first)


def _chosen(by_fit: NDArray[Any]) -> tuple[Chosen, ...]:
    counts = Counter(text for text in by_fit if isinstance(text, str))
    return tuple(Chosen(params=json.loads(text), fits=fits) for text, fits in counts.most_common())


def finite_mean(values: FloatArray) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else None


def _count(values: FloatArray) -> int | None:
    mean = finite_mean(values)
    return None if mean is None else round(mean)


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
