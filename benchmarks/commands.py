"""The commands that fit nothing, at ten times their usual size, beside pandas reading the same file.

python -m benchmarks.commands [--keep FOLDER]
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed import Bench

ROWS = 500_000
READ = "import sys, pandas; print(len(pandas.read_csv(sys.argv[1])))"


def write_tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=ROWS)
    chances = {f"model{at}": 1 / (1 + np.exp(rng.normal(1 - 2 * truth, 1 + at / 10))) for at in range(3)}
    table = pd.DataFrame({"id": range(ROWS), "truth": truth, **chances}).round(4)
    table.to_csv(folder / "predictions.csv", index=False)
    table.drop(columns="truth").to_csv(folder / "items.csv", index=False)
    scores = pd.DataFrame(
        itertools.product(range(50), "abcdefghij", range(100)), columns=["dataset", "model", "split"]
    )
    scores.assign(accuracy=rng.beta(80, 20, len(scores))).to_csv(folder / "scores.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the tables")
    with tempfile.TemporaryDirectory() as temporary:
        folder = parser.parse_args().keep or Path(temporary)
        write_tables(folder)
        bench, run = Bench(folder, 1), ""
        print("| Command | Seconds | Times `read_csv` |\n| --- | --- | --- |")
        for file, line in (
            ("scores", "scores scores.csv --test-size 0.4"),
            ("items", "items items.csv --higher-is-better"),
            ("predictions", "inspect predictions.csv --target truth"),
            ("predictions", "predictions predictions.csv --truth truth --metric auc"),
            ("predictions", "predictions predictions.csv --truth truth"),
            ("predictions", "report RUN --alpha 0.01"),
        ):
            ours = bench.time(["-m", "bakeoff", *line.replace("RUN", run).split(), "--json"])
            run, peer = (
                ours.printed.get("files", {}).get("folder", ""),
                bench.time(["-c", READ, f"{file}.csv"]),
            )
            print(f"| `{line}` | {ours.seconds:.1f} | {ours.seconds / peer.seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
