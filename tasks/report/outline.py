"""What a report holds, and in which order. Every format that people read renders this one list of blocks."""

from collections.abc import Callable, Iterator
from typing import Literal

import yaml

from bakeoff.tasks.model.report import DatasetResult, ReportData
from bakeoff.tasks.report.blocks import (
    Block,
    Bullets,
    Facts,
    Folded,
    Listing,
    Notice,
    Paragraph,
    Plots,
    Section,
    Statement,
    filled,
)
from bakeoff.tasks.report.tables import ranks, score_tables, tables
from bakeoff.tasks.report.tables.segments import segment_finding, segment_tables
from bakeoff.tasks.report.text import notices
from bakeoff.tasks.report.text.answers import (
    Answer,
    answers,
    dataset_answer,
    datasets_in_answer,
    judged_datasets,
)
from bakeoff.tasks.report.text.escape import file_stem
from bakeoff.tasks.report.text.method import method_paragraph, notes_on_tests
from bakeoff.tasks.report.text.remarks import on_constant
from bakeoff.tasks.report.text.wording import directions

Medium = Literal["terminal", "document", "page"]
"""A document, such as Markdown or LaTeX, has no plots and cannot fold a table away."""
Blocks = Iterator[Block | None]

MAX_PAIRS_IN_A_DOCUMENT = 150
MAX_PAIRS_WITH_ALL_TESTS = 600
MAX_UNFOLDED_ROWS = 15
MAX_TERMINAL_ROWS = 8
MAX_TERMINAL_COLUMNS = 6


def outline(report: ReportData, medium: Medium) -> list[Block]:
    return filled(block for part in PARTS for block in part(report, medium))


def _reading(report: ReportData, medium: Medium) -> Blocks:
    yield Paragraph(report.reading, is_minor=True)


def _gate(report: ReportData, medium: Medium) -> Blocks:
    if report.gate is not None and (finding := notices.gate_finding(report)):
        failures = filled([Bullets(notices.gate_failures(report))])
        yield Statement("passed" if report.gate.passed else "failure", finding, failures)


def _answers(report: ReportData, medium: Medium) -> Blocks:
    every_answer = answers(report)
    for answer in every_answer:
        if answer.result and (constant := on_constant(answer.result)):
            yield Notice("caution", "Caution", [constant])
        kind: Literal["lead", "answer"] = "lead" if len(every_answer) == 1 else "answer"
        yield Statement(kind, answer.finding, _support(answer, report, medium))


def _notices(report: ReportData, medium: Medium) -> Blocks:
    yield Notice("change", "Since the earlier run", notices.against_run(report))
    yield Notice("failure", "Failed fits", notices.failures(report))
    yield Notice("caution", "Cautions", notices.untold_cautions(report))
    if medium != "terminal":  # There they go to standard error.
        yield Notice("warning", "Warnings", notices.other_warnings(report))


def _checks(report: ReportData, medium: Medium) -> Blocks:
    if medium != "terminal":
        yield Section("Checks", filled([tables.gate(report), tables.against_run(report)]))


def _across_datasets(report: ReportData, medium: Medium) -> Blocks:
    overall = report.overall
    if overall is None or medium == "terminal":
        return
    blocks: list[Block | None] = [
        ranks.wins_and_gains(overall, report.alpha),
        Paragraph(ranks.rank_tests(overall, report.alpha), is_minor=True),
    ]
    if medium == "page":
        from bakeoff.tasks.report.plots.plots import overall_plots

        blocks.append(Plots(list(overall_plots(report)), in_columns=True))
    for table in (
        ranks.overall_comparisons(overall, report.alpha),
        score_tables.by_dataset(report),
    ):
        blocks.append(Folded(table) if len(table.rows) > MAX_UNFOLDED_ROWS else table)
    if medium == "page":
        blocks.append(Folded(tables.tests(overall.comparisons, report.alpha)))
    yield Section("Across data sets", filled(blocks))


def _each_dataset(report: ReportData, medium: Medium) -> Blocks:
    if medium == "terminal":
        return
    if datasets_in_answer(report) or (medium == "document" and _pairs_in(report) <= MAX_PAIRS_IN_A_DOCUMENT):
        for number, result in enumerate(judged_datasets(report), 1):
            scores = [] if datasets_in_answer(report) else [score_tables.by_metric(result, report)]
            evidence = [*scores, *_evidence(number, result, report, medium)]
            yield Section(f"Evidence on {result.name}", filled(evidence))
    elif medium == "page":
        sections = []
        for number, result in enumerate(judged_datasets(report), 1):
            answer = dataset_answer(result, report)
            blocks = [Paragraph(str(answer.finding)), *_support(answer, report, medium)]
            blocks += filled(_evidence(number, result, report, medium))
            sections.append(Section(result.name, blocks, summary=answer.brief))
        yield Section("Each data set", sections)


def _method(report: ReportData, medium: Medium) -> Blocks:
    notes, provenance = Notice("note", "Notes", notices.decisions(report)), report.provenance
    if medium == "terminal":
        yield from (notes, Paragraph(notices.fits_line(report)))
        return
    run = report.run and f"Run {report.run}."
    seed = "" if provenance.seed is None else f"Seed {provenance.seed}."
    facts = " ".join(filter(None, [run, seed, notices.fits_line(report)]))
    blocks: list[Block] = [
        Paragraph(method_paragraph(report)),
        Paragraph(notes_on_tests(report)),
        notes,
        Paragraph(facts, is_minor=True),
    ]
    if medium == "page":
        config = provenance.config and yaml.safe_dump(provenance.config, sort_keys=False, allow_unicode=True)
        lists = {"Data fingerprints": provenance.data, "Learner fingerprints": provenance.learners}
        blocks += [
            Listing("Config", (config or "").splitlines()),
            Facts(lists | {"Versions": provenance.versions}),
        ]
    yield Section("Method", filled(blocks))


PARTS: tuple[Callable[[ReportData, Medium], Blocks], ...] = (
    _reading,
    _gate,
    _answers,
    _notices,
    _checks,
    _across_datasets,
    _each_dataset,
    _method,
)


def _support(answer: Answer, report: ReportData, medium: Medium) -> list[Block]:
    where = segment_finding(answer.result, report.baseline) if answer.result else ""
    return filled(
        [
            *(Paragraph(text, is_major=True) for text in answer.how_sure),
            Paragraph(where, is_major=True),
            Bullets(answer.details),
            Notice("caution", "Caution", answer.cautions),
            *_main_tables(answer, report, medium),
            *map(Paragraph, answer.advice),
            Paragraph(" ".join(answer.remarks), is_minor=True),
        ]
    )


def _main_tables(answer: Answer, report: ReportData, medium: Medium) -> Blocks:
    """The terminal has no sections of evidence, so its answer gets a little more."""
    in_terminal = medium == "terminal"
    if (result := answer.result) is not None:
        # More than one other metric would not fit the page's width.
        are_apart = medium == "page" and len(result.other_metrics) > 1
        scores = score_tables.by_metric(result, report, narrow=in_terminal, with_others=not are_apart)
        yield scores
        if are_apart:
            yield score_tables.other_metrics(result)
        if in_terminal:
            yield Paragraph(scores.note, is_minor=True)
        if in_terminal and len(result.estimates) == 1:
            yield tables.intervals(result, report.alpha)
        yield from segment_tables(result, report.alpha)
    elif report.overall is not None:
        yield ranks.ranks(report.overall)
        by_dataset = score_tables.by_dataset(report)
        is_small = (
            len(by_dataset.rows) <= MAX_TERMINAL_ROWS and len(by_dataset.columns) <= MAX_TERMINAL_COLUMNS
        )
        if in_terminal and is_small and not datasets_in_answer(report):
            yield from (Paragraph(f"{by_dataset.title}. {directions(report.datasets)}"), by_dataset)


def _evidence(number: int, result: DatasetResult, report: ReportData, medium: Medium) -> Blocks:
    alpha = report.alpha
    if medium == "page":
        from bakeoff.tasks.report.plots.plots import dataset_plots

        yield Plots(list(dataset_plots(f"{number}-{file_stem(result.name) or 'data'}", result, report)))
    yield score_tables.curve(result, alpha)
    yield tables.intervals(result, alpha)
    yield tables.comparisons(result, alpha)
    if medium == "document" and _pairs_in(report) == 1:
        yield tables.tests(result.comparisons, alpha, result.design.scheme)
    elif medium == "page":
        if datasets_in_answer(report):
            yield tables.main_tests(result, alpha)
        yield Folded(tables.advice(result, report.baseline))
        if _pairs_in(report) <= MAX_PAIRS_WITH_ALL_TESTS:
            yield Folded(tables.tests(result.comparisons, alpha, result.design.scheme))


def _pairs_in(report: ReportData) -> int:
    return sum(len(result.comparisons) for result in report.datasets)
