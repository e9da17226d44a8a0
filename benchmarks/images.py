"""A network against a linear model on 100,000 images, beside a plain loop on the same splits.

    python -m benchmarks.images

It needs the extra ``networks``. Memory is the peak of all processes together, less that of the same program
on 3,000 images, in copies of the data. Exits 1 if the time misses its target, or if bakeoff itself holds a
second copy.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed import Bench

IMAGES, FEW, TARGET, MAX_COPIES = 100_000, 3000, 1.15, 1.5
LEARNERS = """
import json, sys, numpy as np, pandas as pd, torch
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from skorch import NeuralNetClassifier
from torch import nn

def network():
    layers = nn.Sequential(nn.Conv2d(1, 16, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(2704, 10))
    return NeuralNetClassifier(layers, criterion=nn.CrossEntropyLoss, max_epochs=3, verbose=0)

def pixels():
    return make_pipeline(FunctionTransformer(lambda images: images.reshape(len(images), -1)), GaussianNB())

X, y = np.load("X.npy", mmap_mode="r"), np.load("y.npy")
"""
OURS = """
import bakeoff
report = bakeoff.compare({"network": network, "pixels": pixels}, X, y, rounds=1, fresh=True)
print(json.dumps(str(report.raise_for_status().folder)))
"""
GLANCES = """
import bakeoff
from sklearn.dummy import DummyClassifier
learners = {name: {"use": DummyClassifier(strategy=name)} for name in ("prior", "uniform")}
report = bakeoff.compare(learners, X, y, rounds=2, workers=4, fresh=True)
print(json.dumps(report.raise_for_status().exit_code))
"""
"""These learners get their rows and never look at them, so all the memory is bakeoff's."""
LOOP = """
errors = []
for split in pd.read_parquet(sys.argv[1] + "/splits.parquet").itertuples():
    for make in (network, pixels):
        model = make().fit(X[split.train], y[split.train])
        errors.append((model.predict(X[split.test]) != y[split.test]).mean())
print(json.dumps(errors))
"""


def measure(folder: Path, images: int) -> tuple[float, float, list[float]]:
    """Our seconds and the loop's; and the gigabytes of ours, the loop's and bakeoff's own."""
    rng, bench = np.random.default_rng(0), Bench(folder, 1)
    y = rng.integers(10, size=images)
    patterns = rng.normal(0, 0.05, (10, 1, 28, 28)).astype(np.float32)
    np.save(folder / "X.npy", patterns[y] + rng.standard_normal((images, 1, 28, 28), np.float32))
    np.save(folder / "y.npy", y)
    # Sampling the memory takes time from the cores, so it has runs of its own.
    ours, our_peak = (bench.time(["-c", LEARNERS + OURS], memory=memory) for memory in (False, True))
    loop, loop_peak = (
        bench.time(["-c", LEARNERS + LOOP, ours.printed], memory=memory) for memory in (False, True)
    )
    own_peak = bench.time(["-c", LEARNERS + GLANCES], memory=True)
    return ours.seconds, loop.seconds, [our_peak.gigabytes, loop_peak.gigabytes, own_peak.unmapped_gigabytes]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        (*_, few), (seconds, loop_seconds, many) = (measure(Path(folder), n) for n in (FEW, IMAGES))
    ours, loop, own = np.subtract(many, few) / ((IMAGES - FEW) * 28 * 28 * 4 / 1e9)
    print(f"{seconds:.1f} s, the loop {loop_seconds:.1f} s: {seconds / loop_seconds:.2f} x (target {TARGET})")
    own += 1  # The file, which all workers map. Their shares of it change faster than they can be sampled.
    print(f"{own:.1f} copies of the data with four workers")
    print(f"With the learners' own memory {ours:.1f} copies, the loop {loop:.1f}")
    return int(seconds / loop_seconds > TARGET or own > MAX_COPIES)


if __name__ == "__main__":
    sys.exit(main())
