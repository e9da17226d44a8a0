"""Does a verdict hold its stated error rate? Simulate runs through the product's own splits and analysis.

    python benchmarks/calibration.py [--trials N] [--only WORDS] [--cache FOLDER]

It prints Markdown tables in percent, and exits 1 where a target is missed. docs/statistics.md has the method.
"""

import argparse
import hashlib
import json
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.calibration_advice import ADVICE_CELLS, measure_advice
from benchmarks.calibration_cells import CELLS, LIBERAL_CELLS, Cell
from benchmarks.calibration_results import Result
from benchmarks.calibration_stopping import STOPPING_CELLS, StoppingCell, measure_stopping
from benchmarks.calibration_verdicts import measure_liberal, measure_verdicts

AnyCell = TypeVar("AnyCell", bound=Cell | StoppingCell)
Part = tuple[Callable[[AnyCell, int, int], Result], Sequence[AnyCell]]
"""A way to measure, and the cells of the kind that it takes."""

MORE_TRIALS = 4
SCHEMES = dict.fromkeys(cell.scheme for cell in CELLS)
PARTS: dict[str, Part[Any]] = {
    **{scheme: (measure_verdicts, [cell for cell in CELLS if cell.scheme == scheme]) for scheme in SCHEMES},
    "liberal": (measure_liberal, LIBERAL_CELLS),
    "stopping": (measure_stopping, STOPPING_CELLS),
    "advice": (measure_advice, ADVICE_CELLS),
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000, help="trials a cell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help='the cells whose name holds this, such as "groups"')
    parser.add_argument("--cache", type=Path, help="keep each cell's result here; empty it when code changes")
    options = parser.parse_args(arguments)
    misses, measured = [], 0
    for part, (measure, cells) in PARTS.items():
        named = {f"{part}: {cell.name}": cell for cell in cells}
        results = {
            name: _result(name, measure, cell, options)
            for name, cell in named.items()
            if options.only in name
        }
        if results:
            print(f"### {part}\n\n{_table([result.row for result in results.values()])}\n", flush=True)
        misses += [f"- {name}: {miss}" for name, result in results.items() for miss in result.misses]
        measured += len(results)
    if not measured:
        parser.error(f'no cell has "{options.only}" in its name')
    print(f"{measured} cells of {options.trials} trials; targets missed: {len(misses)}", *misses, sep="\n")
    return 1 if misses else 0


def _result(
    name: str, measure: Callable[[AnyCell, int, int], Result], cell: AnyCell, options: argparse.Namespace
) -> Result:
    key = hashlib.sha256(repr((name, cell, options.trials, options.seed)).encode()).hexdigest()[:16]
    kept = options.cache and options.cache / f"{name.partition(':')[0]}-{key}.json"
    if kept and kept.exists():
        return Result(**json.loads(kept.read_text()))
    started = time.process_time()
    with threadpool_limits(1):
        result = measure(cell, options.trials, options.seed)
        if result.narrowly:
            # The same trials and more, judged by their smaller error: a real miss only gets plainer.
            result = measure(cell, MORE_TRIALS * options.trials, options.seed)
            result.row["Data"] += f" ({MORE_TRIALS * options.trials} trials)"
    print(f"{name} ({time.process_time() - started:.0f} s)", *result.misses, sep="\n  ", file=sys.stderr)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(asdict(result)))
    return result


def _table(rows: Sequence[Mapping[str, str]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    sys.exit(main())
