"""Does a verdict hold its error rate, and how sharp is it? Simulate runs through the product's own analysis.

    python -m benchmarks.calibration [--share 0.25] [--only WORDS] [--cache FOLDER]

It prints Markdown tables, and exits 1 where a target is missed. docs/calibration.md explains the tables.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks.calibration import tables
from benchmarks.calibration.advice import advice_figures, splits_advice_figures
from benchmarks.calibration.batches import Batches
from benchmarks.calibration.cell import ORIGINS, Cell
from benchmarks.calibration.cells import ADVICE, FAMILIES, REAL_PAIRS, SPLITS_ADVICE, TABLES
from benchmarks.calibration.figures import family_figures, labels_of, pair_figures
from benchmarks.calibration.targets import TARGETS, side_by_side
from benchmarks.calibration.trials import OURS


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--share", type=float, default=1.0, help="run this share of each cell's trials")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1, help="processes (default: one for each core)")
    parser.add_argument("--only", default="", help='the cells whose name holds this, such as "groups"')
    parser.add_argument("--cache", type=Path, help="keep the trials here; empty it when code changes")
    parser.add_argument("--csv", type=Path, help="write the figures of every pair and rule here")
    options = parser.parse_args(arguments)
    batches = Batches(options.share, options.seed, options.jobs, options.cache)

    def chosen(cells: Sequence[Cell]) -> list[Cell]:
        return [cell for cell in cells if options.only in cell.name]

    measured = [
        *(part for title, cells in TABLES.items() for part in _measure_pairs(title, chosen(cells), batches)),
        *_measure_families(chosen(FAMILIES), batches),
    ]
    advice = [tables.advice_row(cell, advice_figures(cell, batches)) for cell in chosen(ADVICE)]
    _show("Advice", advice)
    on_splits = [
        tables.splits_advice_row(cell, splits_advice_figures(cell, batches)) for cell in chosen(SPLITS_ADVICE)
    ]
    _show("Advice on splits", on_splits)
    if not measured:
        return 0 if advice or on_splits else parser.error(f'no cell has "{options.only}" in its name')
    figures = pd.concat(measured, ignore_index=True)
    if options.csv:
        figures.to_csv(options.csv, index=False)
    return 0 if _judge(figures) else 1


def _measure_pairs(title: str, cells: Sequence[Cell], batches: Batches) -> list[pd.DataFrame]:
    figures = {cell: pair_figures(cell, batches.records(cell)) for cell in cells}
    _show(title, [row for cell, own in figures.items() for row in tables.cell_rows(cell, own)])
    if real := [own for cell, own in figures.items() if cell.pairs == REAL_PAIRS]:
        _show(f"{title}, by test", list(tables.rule_rows(pd.concat(real))))
    return list(figures.values())


def _measure_families(cells: Sequence[Cell], batches: Batches) -> list[pd.DataFrame]:
    figures = {cell: family_figures(cell, batches.records(cell)) for cell in cells}
    _show("Several learners", [tables.family_row(cell, own) for cell, own in figures.items()])
    return [
        pd.DataFrame([labels_of(cell, cell.metrics[0]) | {"pair": "any pair", "rule": OURS} | own])
        for cell, own in figures.items()
    ]


def _judge(figures: pd.DataFrame) -> bool:
    """Print the targets, and say whether all are met."""
    pairs, rows, misses, is_met = side_by_side(figures), [], [], True
    for target, judge in TARGETS.items():
        row = {"Target": target} | dict.fromkeys(ORIGINS, "")
        for origin, own in pairs.groupby("origin"):
            if outcome := judge(own):
                row[str(origin)] = f"{'met' if outcome.is_met else '**missed**'}: {outcome.figures}"
                misses += [f"- {target.partition(':')[0]}: {miss}" for miss in outcome.misses]
                is_met &= outcome.is_met
        rows.append(row)
    _show("Targets", rows)
    print(*misses, sep="\n")
    return is_met


def _show(title: str, rows: Sequence[tables.Row]) -> None:
    if rows:
        print(tables.markdown(title, rows), flush=True)


if __name__ == "__main__":
    sys.exit(main())
