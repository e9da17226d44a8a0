"""From evidence to a report."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from bakeoff.tasks.analyze.diagnostics import with_diagnostics
from bakeoff.tasks.analyze.grid import ScoreGrid, grids
from bakeoff.tasks.analyze.methods import method_for
from bakeoff.tasks.analyze.overall import overall
from bakeoff.tasks.analyze.results import dataset_result
from bakeoff.tasks.analyze.segments import segment_methods, segment_results
from bakeoff.tasks.analyze.training_size import curve_of
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.gate.earlier import against_run, match_runs
from bakeoff.tasks.gate.gate import gate
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.messages import InputError, Note, kinds_of, listed, suggest
from bakeoff.tasks.model.report import DatasetResult, FitTotals, ReportData

MAX_DATASETS_NAMED = 3


def analyze(
    evidence: Evidence, options: Analysis, *, name: str, earlier: Evidence | None = None
) -> ReportData:
    """Estimates and verdicts on each data set and across them, and the gate where one was asked for."""
    every_grid = grids(evidence)
    _check(every_grid, options.baseline)
    methods = [method_for(grid) for grid in every_grid]
    segments = {grid.dataset: segment_methods(grid) for grid in every_grid if grid.decides}
    curves = {
        grid.dataset: curve_of(grid, _smaller(evidence, grid), options) for grid in every_grid if grid.decides
    }
    results = tuple(
        dataset_result(list(by_metric), options, evidence.notes.get(dataset, ())).model_copy(
            update=segment_results(segments[dataset], options) | curves[dataset]
        )
        for dataset, by_metric in itertools.groupby(methods, key=lambda method: method.grid.dataset)
    )
    matches = (
        [] if earlier is None else match_runs([grid for grid in every_grid if grid.decides], earlier, options)
    )
    warnings = tuple(dict.fromkeys([*evidence.warnings, *_warnings(results)]))
    return ReportData(
        name=name,
        run=evidence.run,
        reading=evidence.reading,
        alpha=options.alpha,
        baseline=options.baseline,
        datasets=with_diagnostics(results, every_grid, options),
        overall=overall(results, options),
        fits=_fits(results, evidence),
        gate=gate(methods, segments, results, options, earlier, matches),
        against_run=() if earlier is None else against_run(matches, earlier.run, options),
        warnings=warnings,
        warning_kinds=kinds_of(warnings),
    )


def _smaller(evidence: Evidence, full: ScoreGrid) -> dict[int, ScoreGrid]:
    parts = (
        part.fits[(part.fits["dataset"] == full.dataset) & part.fits["decides"]]
        for part in evidence.smaller.values()
    )
    found = (
        grids(replace(part, fits=fits, own_metrics=evidence.own_metrics))[0]
        for part, fits in zip(evidence.smaller.values(), parts, strict=True)
        if len(fits)
    )
    return {grid.design.n_train or 0: grid for grid in found}


def _check(every_grid: Sequence[ScoreGrid], baseline: str | None) -> None:
    if not every_grid:
        raise InputError("There are no scores to analyse. Give a table with at least one.")
    learners = dict.fromkeys(learner for grid in every_grid for learner in grid.learners)
    if baseline is not None and baseline not in learners:
        raise InputError(
            f'The baseline "{baseline}" is not among the learners. {suggest(baseline, learners)}'
        )


def _fits(results: Sequence[DatasetResult], evidence: Evidence) -> FitTotals:
    estimates = [estimate for result in results for estimate in result.estimates]
    failures = [failure for estimate in estimates for failure in estimate.failures]
    of_curve = [
        status for part in evidence.smaller.values() for status in part.fits["status"][part.fits["decides"]]
    ]
    return FitTotals(
        total=sum(estimate.splits + estimate.failed for estimate in estimates) + len(of_curve),
        failed=sum(estimate.failed for estimate in estimates) + len(of_curve) - of_curve.count("ok"),
        skipped=sum(failure.count for failure in failures if failure.status == "skipped"),
    )


def _warnings(results: Sequence[DatasetResult]) -> list[Note]:
    """Each caution once, with the data sets that it is about unless that is all of them."""
    about: dict[str, list[str]] = {}
    for result in results:
        for caution in result.cautions:
            about.setdefault(caution, []).append(result.name)
    return [
        Note(
            caution if len(names) == len(results) else f"{listed(names, MAX_DATASETS_NAMED)}: {caution}",
            "caution",
        )
        for caution, names in about.items()
    ]
