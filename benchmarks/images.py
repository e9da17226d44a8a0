"""A network against a linear model on 100,000 images, beside a plain loop on the same splits.

    python -m benchmarks.images

It needs the extra ``networks``. Memory is the peak of all processes together, less that of the same program
on 3,000 images, in copies of the data. Exits 1 if the time misses its target.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speed import Bench

IMAGES, FEW, TARGET = 100_000, 3000, 1.15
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
LOOP = """
errors = []
for split in pd.read_parquet(sys.argv[1] + "/splits.parquet").itertuples():
    for make in (network, pixels):
        model = make().fit(X[split.train], y[split.train])
        errors.append((model.predict(X[split.test]) != y[split.test]).mean())
print(json.dumps(errors))
"""


def measure(folder: Path, images: int) -> tuple[float, float, float, float]:
    """Our seconds and gigabytes, and then the loop's."""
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
    return ours.seconds, our_peak.gigabytes, loop.seconds, loop_peak.gigabytes


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        few, (seconds, memory, loop_seconds, loop_memory) = (measure(Path(folder), n) for n in (FEW, IMAGES))
    size = (IMAGES - FEW) * 28 * 28 * 4 / 1e9
    print(f"{seconds:.1f} s, the loop {loop_seconds:.1f} s: {seconds / loop_seconds:.2f} x (target {TARGET})")
    print(f"{(memory - few[1]) / size:.1f} copies of the data, the loop {(loop_memory - few[3]) / size:.1f}")
    return int(seconds / loop_seconds > TARGET)


if __name__ == "__main__":
    sys.exit(main())
