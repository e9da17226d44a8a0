"""How busy the driver keeps a Dask cluster, with learners that sleep.

    python benchmarks/cluster.py

The peer is the same cluster under ``Client.map``. Exits 1 if a target is missed.
"""

import contextlib
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import bakeoff

TARGET, UNEVEN_TARGET, FITS_A_SECOND = 0.9, 0.85, 100
DATASETS, LAST_DATASETS = 20, 5
THREADS_A_WORKER = 8
# Slots, seconds a fit, and fits. The last is too quick for the driver, and so shows its limit.
CASES = [(2, 2.0, 30), (8, 2.0, 120), (32, 2.0, 960), (32, 0.02, 4000)]


def nap(seconds: float, diary: str, slot: object) -> None:
    started = time.time()
    time.sleep(seconds)
    with Path(diary).open("a") as file:
        file.write(f"{slot} {started} {time.time()}\n")


class Sleeper:
    def __init__(self, seconds: float, diary: str) -> None:
        self.seconds, self.diary = seconds, diary

    def fit(self, X: Any, y: Any) -> None:
        nap(self.seconds, self.diary, os.getpid())
        self.label = y[0]

    def predict(self, X: Any) -> Any:
        return np.full(len(X), self.label)


class UnevenSleeper(Sleeper):
    """It sleeps longer on a longer table, and guesses at random, so that every round is needed."""

    def fit(self, X: Any, y: Any) -> None:
        nap(self.seconds * len(X) / 100 * random.uniform(0.5, 1.5), self.diary, os.getpid())
        with Path(f"{self.diary}.ends").open("a") as file:
            file.write(f"{len(X)} {time.time()}\n")

    def predict(self, X: Any) -> Any:
        return np.random.default_rng().random(len(X))


def busy(diary: Path, slots: int, until: float = np.inf) -> tuple[float, float]:
    """The share of the slots' time spent in fits, and the fits a second, while every slot could have one.

    That is from when the last slot begins its first fit, until the last fit begins. Quick fits may never
    need every slot, so it starts at the latest with the middle fit.
    """
    slot, start, end = np.loadtxt(diary, unpack=True)
    all_started = max(start[slot == one].min() for one in set(slot))
    opens, closes = min(all_started, np.median(start)), min(start.max(), until)
    inside = np.clip(end, opens, closes) - np.clip(start, opens, closes)
    return inside.sum() / slots / (closes - opens), ((opens < start) & (start <= closes)).sum() / (
        closes - opens
    )


@contextlib.contextmanager
def cluster_of(slots: int) -> Iterator[Any]:
    threads = min(slots, THREADS_A_WORKER)
    shape = {"n_workers": slots // threads, "threads_per_worker": threads, "memory_limit": 0}
    # Dask leaves these constructors unannotated.
    new_cluster: Callable[..., LocalCluster] = LocalCluster
    new_client: Callable[[LocalCluster], Client] = Client
    with (
        new_cluster(**shape, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        new_client(cluster) as client,
    ):
        yield client


def uneven(slots: int, folder: Path) -> tuple[float, float]:
    """``busy`` for data sets whose fits take 0.4 to 4 seconds, until only the last few are left."""
    rng, diary = np.random.default_rng(0), folder / "diary"
    for rows in np.geomspace(20, 200, DATASETS).astype(int) * 3:
        pd.DataFrame(rng.normal(size=(rows, 2)), columns=["x", "y"]).to_csv(
            folder / f"{rows}.csv", index=False
        )
    config = {
        "datasets": {path.stem: {"path": path, "target": "y"} for path in folder.glob("*.csv")},
        "learners": {name: UnevenSleeper(1, str(diary)) for name in "ab"},
    }
    with cluster_of(slots) as client:
        assert bakeoff.run(config, cluster=client, store=folder / "store", progress=False).exit_code == 0
    ends = pd.DataFrame(np.loadtxt(f"{diary}.ends")).groupby(0)[1].max()
    return busy(diary, slots, ends.nlargest(LAST_DATASETS + 1).min())


def measure(slots: int, seconds: float, fits: int, folder: Path) -> tuple[float, float, float]:
    ours, peers = folder / "ours", folder / "peer"
    with cluster_of(slots) as client:
        learners = {name: Sleeper(seconds, str(ours)) for name in "ab"}
        options: dict[str, Any] = {"splits": fits // 2, "store": folder / "store", "progress": False}
        assert bakeoff.compare(learners, "sklearn:iris", cluster=client, **options).exit_code == 0
        client.gather(client.map(lambda _: nap(seconds, str(peers), 0), range(slots * 8), pure=False))
    return *busy(ours, slots), busy(peers, slots)[0]


def main() -> int:
    print("| Slots | Seconds a fit | Busy | Fits a second | Busy under `Client.map` |\n" + "| --- " * 5 + "|")
    missed = False
    for slots, seconds, fits in CASES:
        with tempfile.TemporaryDirectory() as folder:
            share, rate, peers = measure(slots, seconds, fits, Path(folder))
        missed |= share < TARGET if seconds >= 2 else rate < FITS_A_SECOND
        print(f"| {slots} | {seconds:g} | {share:.1%} | {rate:.1f} | {peers:.1%} |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        share, rate = uneven(32, Path(folder))
    print(f"| 32 | 0.4 to 4, on {DATASETS} data sets | {share:.1%} | {rate:.1f} | |")
    return int(missed or share < UNEVEN_TARGET)


if __name__ == "__main__":
    sys.exit(main())
