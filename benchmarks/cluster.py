"""How busy the driver keeps a Dask cluster, with learners that sleep.

    python benchmarks/cluster.py

The peer is the same cluster under ``Client.map``. Exits 1 if 2-second fits fill under 90% of the time.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, LocalCluster

import bakeoff

TARGET = 0.9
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


def busy(diary: Path, slots: int) -> tuple[float, float]:
    """The share of the slots' time spent in fits, and the fits a second, while every slot could have one.

    That is from when the last slot begins its first fit, until the last fit begins. Quick fits may never
    need every slot, so it starts at the latest with the middle fit.
    """
    slot, start, end = np.loadtxt(diary, unpack=True)
    all_started = max(start[slot == one].min() for one in set(slot))
    opens, closes = min(all_started, np.median(start)), start.max()
    inside = np.clip(end, opens, closes) - np.clip(start, opens, closes)
    return inside.sum() / slots / (closes - opens), (start > opens).sum() / (closes - opens)


def measure(slots: int, seconds: float, fits: int, folder: Path) -> tuple[float, float, float]:
    threads, ours, peers = min(slots, THREADS_A_WORKER), folder / "ours", folder / "peer"
    shape = {"n_workers": slots // threads, "threads_per_worker": threads, "memory_limit": 0}
    # Dask leaves these constructors unannotated.
    new_cluster: Callable[..., LocalCluster] = LocalCluster
    new_client: Callable[[LocalCluster], Client] = Client
    with (
        new_cluster(**shape, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        new_client(cluster) as client,
    ):
        learners = {name: Sleeper(seconds, str(ours)) for name in "ab"}
        options = {"splits": fits // 2, "store": folder / "store", "progress": False}
        assert bakeoff.compare(learners, "sklearn:iris", cluster=client, **options).exit_code == 0
        client.gather(client.map(lambda _: nap(seconds, str(peers), 0), range(slots * 8), pure=False))
    return *busy(ours, slots), busy(peers, slots)[0]


def main() -> int:
    print("| Slots | Seconds a fit | Busy | Fits a second | Busy under `Client.map` |\n" + "| --- " * 5 + "|")
    missed = False
    for slots, seconds, fits in CASES:
        with tempfile.TemporaryDirectory() as folder:
            share, rate, peers = measure(slots, seconds, fits, Path(folder))
        missed |= seconds >= 2 and share < TARGET
        print(f"| {slots} | {seconds:g} | {share:.1%} | {rate:.1f} | {peers:.1%} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
