"""The gate on a table that grows 1% a night: false alarms, and how often a planted regression is found.

    python -m benchmarks.gate [--histories N] [--trials N]

Each night gets the splits of a gated run, and is checked against the last run that passed and the first.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from bakeoff.stats_core.arrays import FloatArray
from bakeoff.tasks.analyze.grid import grids
from bakeoff.tasks.config.dataset import Resampling
from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.external.cases import Cases, Fold, evidence_of_cases
from bakeoff.tasks.gate.kept_splits import kept_splits
from bakeoff.tasks.metrics.builtin import METRICS
from bakeoff.tasks.model.baseline import Baseline, standard_after
from bakeoff.tasks.model.evidence import Evidence
from bakeoff.tasks.model.rows import Prediction, Rows, Target
from bakeoff.tasks.split.draw import draw_splits
from bakeoff.tasks.split.schemes import SCHEMES
from bakeoff.tasks.statistics import analyze
from benchmarks.calibration.learners import algorithms
from benchmarks.calibration.tables import markdown

NIGHTS, ROWS, GROWTH = 60, 600, 0.01
GATE = Analysis(baseline_run="previous", fail_if_worse=True, margin=0)


@dataclass(frozen=True)
class History:
    algorithm: str
    change: str
    """How the rows of a night follow from those before: "appended", "sliding", "reordered" or "in time"."""
    weak_column: float
    """The weight of the column whose loss is the planted regression."""

    def table(self, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        features = rng.normal(size=(2 * ROWS, 4))
        return features, features @ [1, 1, 0.5, self.weak_column] + rng.normal(size=2 * ROWS)

    def night(
        self,
        table: tuple[FloatArray, FloatArray],
        night: int,
        rng: np.random.Generator,
        earlier: Evidence | None = None,
        columns: int = 4,
    ) -> Evidence:
        end = round(ROWS * (1 + GROWTH) ** night)
        used = np.arange(end - ROWS if self.change == "sliding" else 0, end)
        used = np.random.default_rng(night).permutation(used) if self.change == "reordered" else used
        keys = {"id": used} if self.change == "reordered" else {}
        rows = Rows(Target(table[1][used]), times=used if self.change == "in time" else None, keys=keys)
        splits = draw_splits(rows, Resampling(), METRICS["mse"])
        drawn = list(kept_splits(splits, rows, grids(earlier)[0]) if earlier else splits)
        trained = np.array([np.isin(np.arange(len(used)), split.train) for split in drawn])
        said = algorithms(rng)[self.algorithm](table[0][used, :columns], table[1][used], trained)
        positions = np.split(
            np.arange(sum(len(s.test) for s in drawn)), np.cumsum([len(s.test) for s in drawn])[:-1]
        )
        folds = [Fold(split.repeat, split.fold, at) for split, at in zip(drawn, positions, strict=True)]
        cases = Cases(SCHEMES[splits.scheme], folds, np.concatenate([split.test for split in drawn]))
        prediction = Prediction(
            np.concatenate([of_split[split.test] for of_split, split in zip(said, drawn, strict=True)])
        )
        evidence = evidence_of_cases(
            "table", cases, rows, {"model": {"": prediction}}, [METRICS["mse"]], str(night)
        )
        return replace(evidence, run=f"{night:02d}")

    def alarms(self, seed: int) -> float:
        """The share of nights that fail, though the learner never changes. Nobody accepts a run."""
        rng = np.random.default_rng(seed)
        table = self.table(rng)
        runs = {"00": self.night(table, 0, rng)}
        reports = [analyze(runs["00"], Analysis(), name="nightly")]
        for night in range(1, NIGHTS + 1):
            last, standard = standard_after(reports[0], reports[1:])
            older = {r.run: runs[r.run] for r in standard.references if r.run != last}
            runs[f"{night:02d}"] = now = self.night(table, night, rng, runs[last])
            reports.append(
                analyze(
                    now,
                    GATE,
                    name="nightly",
                    earlier=Baseline(**vars(runs[last]), standard=standard, older=older),
                )
            )
        return float(np.mean([bool(report.gate and report.gate.failures) for report in reports[1:]]))

    def found(self, seed: int) -> list[bool]:
        """Whether dropping the weak column fails the gate: on the same rows, and on the next night's."""
        rng = np.random.default_rng([1, seed])
        table = self.table(rng)
        before = self.night(table, 0, rng)
        gates = (
            analyze(
                self.night(table, night, rng, before, columns=3), GATE, name="nightly", earlier=before
            ).gate
            for night in (0, 1)
        )
        return [bool(gate and gate.failures) for gate in gates]


HISTORIES = (
    History("ridge", "appended", 0.25),
    History("ridge", "sliding", 0.25),
    History("tree", "appended", 0.8),
    History("forest", "reordered", 0.5),
    History("unsteady", "sliding", 0.6),
    History("ridge", "in time", 0.45),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=5)
    parser.add_argument("--trials", type=int, default=300)
    options, rows = parser.parse_args(), []
    for history in HISTORIES:
        alarms = Parallel(-1)(delayed(history.alarms)(seed) for seed in range(options.histories))
        found = pd.DataFrame(Parallel(-1)(delayed(history.found)(seed) for seed in range(options.trials)))
        rates = {
            "False alarms a night": np.mean(alarms),
            "Found on the same rows": found[0].mean(),
            "Found a night later": found[1].mean(),
        }
        rows.append(
            {"Learner": history.algorithm, "Rows": history.change}
            | {name: f"{100 * rate:.1f}" for name, rate in rates.items()}
        )
    print(markdown("The gate as data grows, in percent", rows))


if __name__ == "__main__":
    main()
