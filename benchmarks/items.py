"""What `bakeoff items` costs for 50 models on 10,000 items: CPU seconds of a fresh process.

The peer, timed in the same run, reads the file with pandas and runs SciPy's paired t-test on each pair. It
stores nothing and writes no report. The target is 10 seconds.

    python benchmarks/items.py
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

MODELS, ITEMS = 50, 10_000
MAX_SECONDS = 10

PEER = """
import itertools, sys
import pandas as pd
from scipy.stats import ttest_rel
wide = pd.read_csv(sys.argv[1]).pivot(index="id", columns="model", values="score")
for a, b in itertools.combinations(wide, 2):
    ttest_rel(wide[a], wide[b]).confidence_interval()
"""


def long_table(graded: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    merit = (
        np.linspace(0, 1, MODELS)[:, None] + random.normal(size=ITEMS) + random.normal(size=(MODELS, ITEMS))
    )
    return pd.DataFrame(
        {
            "model": np.repeat([f"model{n}" for n in range(MODELS)], ITEMS),
            "id": np.tile([f"q{n}" for n in range(ITEMS)], MODELS),
            "topic": np.tile([f"topic{n // 50}" for n in range(ITEMS)], MODELS),
            "score": (merit.round(2) if graded else (merit > 0).astype(int)).ravel(),
        }
    )


def cpu_seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    cases = {"0 or 1": (False, []), "graded, in 200 groups": (True, ["--group", "topic"])}
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "items.csv"))
        for name, (graded, flags) in cases.items():
            long_table(graded).to_csv(path, index=False)
            ours = cpu_seconds("-m", "bakeoff", "items", path, "--store", folder, *flags)
            peer = cpu_seconds("-c", PEER, path)
            print(f"{name}: {ours:.1f} s, peer {peer:.1f} s, ratio {ours / peer:.1f}", flush=True)
            slowest = max(slowest, ours)
    return int(slowest > MAX_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
