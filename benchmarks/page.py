"""What the report's files cost: CPU seconds in a fresh process, matplotlib's import included, and bytes.

The peer, timed in the same run, imports pyplot and saves one line plot as SVG.

    python benchmarks/page.py
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.model.evidence import Evidence, Score, scores_table
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.statistics import analyze

ROUNDS = 5

# Learners, data sets and splits; then the most seconds and bytes allowed.
CASES = {
    (2, 1, 30): (1.5, 500_000),
    (5, 54, 100): (2, 5_000_000),
    (10, 54, 30): (10, 5_000_000),
    (10, 6, 30): (10, 5_000_000),
}

# By the time of its report, a run has imported NumPy and holds the report.
OURS = """
import pathlib, sys, time, numpy
from bakeoff.tasks.model.report import ReportData
report = ReportData.model_validate_json(pathlib.Path(sys.argv[1]).read_text())
start = time.process_time()
from bakeoff.tasks.report.formats import RUN_FILES
files = RUN_FILES["md"](report) | RUN_FILES["html"](report)
print(time.process_time() - start, len(files["report.html"]), len(files) - 2)
"""
PEER = """
import io, time, numpy
start = time.process_time()
from matplotlib import pyplot
pyplot.switch_backend("svg")
pyplot.plot(range(30))
pyplot.savefig(io.StringIO(), format="svg")
print(time.process_time() - start)
"""


def report_of(learners: int, datasets: int, splits: int) -> ReportData:
    errors = np.random.default_rng(0).normal(0.2, 0.01, (datasets, learners, splits))
    scores = (
        Score(
            dataset=f"table-{dataset}",
            learner=f"learner-{learner}",
            scheme="subsample",
            split=split,
            n_train=600,
            n_test=400,
            metric="error",
            higher_is_better=False,
            score=error + learner / 100,
            train_score=error / 2,
            fit_seconds=error * (learner + 1),
        )
        for (dataset, learner, split), error in np.ndenumerate(errors)
    )
    return analyze(Evidence(scores_table(scores)), Analysis(), name="benchmark")


def figures_of(code: str, *arguments: str) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    return [float(word) for word in printed.split()]


def main() -> int:
    print("| Learners x data sets x splits | Plots | Page, kB | CPU seconds | Times the peer | Target |")
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        for shape, (most_seconds, most_bytes) in CASES.items():
            path.write_text(report_of(*shape).model_dump_json())
            rounds = [figures_of(OURS, str(path)) + figures_of(PEER) for _ in range(ROUNDS)]
            seconds, size, plots, peer = map(statistics.median, zip(*rounds, strict=True))
            met = seconds <= most_seconds and size < most_bytes
            missed |= not met
            target = f"{most_seconds:g} s, {most_bytes // 1000:,} kB: {'met' if met else 'missed'}"
            print(
                f"| {' x '.join(map(str, shape))} | {plots:.0f} | {size / 1000:,.0f} | {seconds:.2f} | "
                f"{seconds / peer:.1f} | {target} |"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
