"""Time whole processes of bakeoff, from cold, beside scikit-learn's cross_validate.

    python -m benchmarks.speed [--rounds N] [CASE ...]

The two take turns, and the median of each counts. Exits 1 if a target is missed.
"""

import argparse
import contextlib
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from sklearn.datasets import make_classification

from bakeoff.flows.server.process import Server
from benchmarks.speed_tables import NAMES, real_table

PEER = str(Path(__file__).with_name("speed_peer.py").absolute())
FROM_PYTHON = "import bakeoff, sys; print(bakeoff.run(sys.argv[1], fresh=True).render('json'))"
TWICE = """
import json, sys, time, pandas as pd
config = json.load(open(sys.argv[1]))
X = pd.read_parquet(config["datasets"]["data"]["path"])
y = X.pop("y")
for turn in range(2):
    start = time.perf_counter()
    {call}
print(time.perf_counter() - start)
"""
OUR_CALL = "import bakeoff; bakeoff.compare(config['learners'], X, y, fresh=True, progress=False)"
PEERS_CALL = (
    f"import runpy; errors_on = runpy.run_path({PEER!r})['errors_on']; "
    "errors_on(config['datasets']['data']['path'], config['learners'], 5)"
)

LINEAR = {"use": "sklearn.linear_model.LogisticRegression", "params": {"max_iter": 1000}}
DUMMY = {"use": "sklearn.dummy.DummyClassifier", "params": {}}
TREE = {"use": "sklearn.tree.DecisionTreeClassifier", "params": {"random_state": 0, "max_depth": 3}}


def sklearn_learner(path: str, **params: Any) -> dict[str, Any]:
    return {"use": f"sklearn.{path}", "params": params}


def four_learners(kind: str) -> dict[str, Any]:
    """What the names linear, tree, forest and boosting stand for, spelled out for the peer."""
    return {
        "linear": LINEAR if kind == "Classifier" else sklearn_learner("linear_model.Ridge"),
        "tree": sklearn_learner(f"tree.DecisionTree{kind}"),
        "forest": sklearn_learner(f"ensemble.RandomForest{kind}"),
        "boosting": sklearn_learner(f"ensemble.HistGradientBoosting{kind}"),
    }


def forest(seed: int, trees: int = 100) -> dict[str, Any]:
    params = {"random_state": seed, "n_estimators": trees}
    return {"use": "sklearn.ensemble.RandomForestClassifier", "params": params}


@dataclass(frozen=True)
class Timed:
    seconds: float
    gigabytes: float
    unmapped_gigabytes: float
    """Without files that are mapped into memory."""
    printed: Any


@dataclass(frozen=True)
class Line:
    work: str
    ours: str
    peer: str
    figure: float
    unit: str
    target: float


class Bench:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.folder, self.rounds = folder, rounds
        own = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        self.environment = own | {"PREFECT_HOME": str(folder / "prefect")}

    def config(self, rows: int, learners: Mapping[str, Any], splits: int = 30) -> Path:
        table = self.folder / f"{rows}.parquet"
        if not table.exists():
            X, y = make_classification(rows, 20, n_informative=10, n_clusters_per_class=4, random_state=0)
            pd.DataFrame(X).add_prefix("x").assign(y=y).to_parquet(table)
        datasets = {"data": {"path": str(table), "target": "y"}}
        path = self.folder / f"{rows}-{len(learners)}-{splits}.yaml"
        path.write_text(
            json.dumps({"datasets": datasets, "learners": learners, "resampling": {"splits": splits}})
        )
        return path

    def real_config(
        self, name: str, learners: Mapping[str, Any], rows: int | None = None, tested: int = 0
    ) -> Path:
        """With the default scheme, on all rows or a sample; or with so many more rows as a test file."""
        path, whole = self.folder / f"{name}.yaml", real_table(name)
        whole = whole.sample(rows + tested, random_state=0) if rows else whole
        parts = {"path": whole[tested:]} | ({"test": whole[:tested]} if tested else {})
        files = {key: str(self.folder / f"{name}-{key}.parquet") for key in parts}
        for key, part in parts.items():
            part.to_parquet(files[key], index=False)
        path.write_text(json.dumps({"datasets": {"data": files | {"target": "y"}}, "learners": learners}))
        return path

    def beside_five_folds(self, config: Path) -> tuple[float, float, Any]:
        """Our time, the peer's, and our result."""
        turns = [(self.ours(config), self.time([PEER, str(config)])) for _ in range(self.rounds)]
        ours, peer = (statistics.median(timed.seconds for timed in side) for side in zip(*turns, strict=True))
        result = turns[0][0].printed["datasets"][0]
        fits = {estimate["learner"]: estimate["splits"] for estimate in result["estimates"]}
        print(f"  {config.stem}: {ours:.1f} s, the peer {peer:.1f} s; fits {fits}", file=sys.stderr)
        return ours, peer, result

    def ours(self, config: Path, *flags: str, earlier: Path | None = None, **how: Any) -> Timed:
        """On an empty store, or on a copy of an earlier one."""
        shutil.rmtree(self.folder / "store", ignore_errors=True)
        if earlier is not None:
            shutil.copytree(earlier, self.folder / "store")
        return self.time(["-m", "bakeoff", "run", str(config), "--store", "store", "--json", *flags], **how)

    def peer(self, config: Path, ours: Timed, **how: Any) -> Timed:
        """On the splits of our last run, whose scores it must reproduce."""
        splits = Path(ours.printed["files"]["folder"], "splits.parquet")
        peer = self.time([PEER, str(config), str(splits)], **how)
        for estimate in ours.printed["datasets"][0]["estimates"]:
            assert math.isclose(estimate["mean"], peer.printed[estimate["learner"]], abs_tol=1e-4), estimate
        return peer

    def both(self, config: Path, **how: Any) -> tuple[float, float]:
        turns = []
        for _ in range(self.rounds):
            ours = self.ours(config, **how)
            turns.append((ours.seconds, self.peer(config, ours).seconds))
        print(f"  {config.stem}: {[(round(a, 1), round(b, 1)) for a, b in turns]}", file=sys.stderr)
        return statistics.median(a for a, _ in turns), statistics.median(b for _, b in turns)

    def time(self, arguments: list[str], env: Mapping[str, str] | None = None, memory: bool = False) -> Timed:
        peak = unmapped = 0
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            environment = self.environment | dict(env or {})
            process = subprocess.Popen(
                [sys.executable, *arguments], cwd=self.folder, env=environment, stdout=out, stderr=errors
            )
            while memory and process.poll() is None:
                # The proportional size counts a shared page once in all.
                with contextlib.suppress(psutil.Error):
                    family = [root := psutil.Process(process.pid), *root.children(recursive=True)]
                    used = [member.memory_full_info() for member in family]
                    peak = max(peak, sum(of_one.pss for of_one in used))
                    unmapped = max(unmapped, sum(of_one.rss - of_one.shared for of_one in used))
                time.sleep(0.1)
            code = process.wait()
            seconds = time.perf_counter() - started
            out.seek(0)
            errors.seek(0)
            assert code == 0, errors.read().decode()
            return Timed(seconds, peak / 1e9, unmapped / 1e9, json.load(out))


def ratio(work: str, ours: float, peer: float, target: float) -> Line:
    return Line(work, f"{ours:.1f} s", f"{peer:.1f} s", ours / peer, "x", target)


def trees(count: int, **params: Any) -> dict[str, Any]:
    return sklearn_learner("ensemble.RandomForestRegressor", n_estimators=count, **params)


def sizes(bench: Bench) -> Iterator[Line]:
    ridge, tree = sklearn_learner("linear_model.Ridge"), sklearn_learner("tree.DecisionTreeRegressor")
    tuned = trees(100) | {"tune": {"min_samples_leaf": [1, 5, 20], "max_features": [0.3, 1.0]}}
    cases: list[tuple[str, float, tuple[Any, ...]]] = [
        (
            "3,000 rows, two slow forests",
            1.1,
            ("Wage", {"deep": trees(1000), "leafy": trees(2000, min_samples_leaf=10)}),
        ),
        ("3,000 rows, a tuned forest against a tree", 0.9, ("Wage", {"tuned": tuned, "tree": tree})),
        (
            "59,000 rows, a forest against ridge",
            0.6,
            ("CPSSW8", {"forest": trees(400), "ridge": ridge}, 59_000),
        ),
        (
            "A test file, one seeded forest",
            1.25,
            ("CPSSW8", {"forest": trees(1500, random_state=0, n_jobs=-1)}, 50_000, 9000),
        ),
        ("300 rows, two quick learners", 2.0, ("Wage", {"ridge": ridge, "tree": tree}, 300)),
    ]
    for work, target, table in cases:
        ours, peer, _ = bench.beside_five_folds(config := bench.real_config(*table))
        yield ratio(f"{work}: shell", ours, peer, target)
        calls = (bench.time(["-c", FROM_PYTHON, str(config)]).seconds for _ in range(bench.rounds))
        yield ratio(f"{work}: Python", statistics.median(calls), peer, target)


def clear(bench: Bench) -> Iterator[Line]:
    for work, learners in {
        "Clear gaps, two slow learners": {"forest": trees(150), "shallow": trees(400, max_depth=6)},
        "Clear gaps, one slow learner": {
            "forest": trees(300),
            "linear": sklearn_learner("linear_model.Ridge"),
        },
    }.items():
        yield ratio(work, *bench.beside_five_folds(bench.real_config("diamonds", learners))[:2], 0.5)


def four(bench: Bench) -> Iterator[Line]:
    ours = peer = fitted = rows = 0.0
    for name in NAMES:
        learners = four_learners("Regressor" if real_table(name).y.dtype == float else "Classifier")
        own, peers, result = bench.beside_five_folds(bench.real_config(name, learners))
        ours, peer, rows = ours + own, peer + peers, rows + result["rows"] * len(learners)
        fitted += result["design"]["n_train"] * sum(estimate["splits"] for estimate in result["estimates"])
    yield ratio("Four learners on four real tables", ours, peer, math.inf)
    yield Line(
        "Their rows fitted",
        f"{fitted / rows:.1f} x the table",
        "4 x the table",
        fitted / rows / 4,
        "x",
        math.inf,
    )


def long(bench: Bench) -> Iterator[Line]:
    config = bench.config(30_000, {"linear": LINEAR, "forest": forest(0)})
    ours, peer = bench.both(config)
    yield ratio("A long job on the same splits", ours, peer, 1.08)


def added(bench: Bench) -> Iterator[Line]:
    five = {f"forest {seed}": forest(seed, trees=20) for seed in range(5)}
    bench.ours(bench.config(30_000, dict(list(five.items())[:4])))
    earlier = (bench.folder / "store").rename(bench.folder / "four")
    yield ratio(
        "A fifth learner added to four", *bench.both(bench.config(30_000, five), earlier=earlier), 0.3
    )


def curve(bench: Bench) -> Iterator[Line]:
    learners = {"forest": trees(100), "ridge": sklearn_learner("linear_model.Ridge")}
    for rows in (1000, 59_000):
        config = bench.real_config("CPSSW8", learners, rows)
        with_curve, plain = (bench.ours(config, *flags).seconds for flags in (["--curve"], []))
        yield ratio(f"A curve on {rows:,} rows, beside our plain run", with_curve, plain, 2)


def tiny(bench: Bench) -> Iterator[Line]:
    config = bench.config(300, {"linear": LINEAR, "tree": TREE})
    ours, peer = bench.both(config)
    yield Line("A tiny job", f"{ours:.1f} s", f"{peer:.1f} s", ours - peer, "s more", 6)
    times = [
        bench.time(["-c", TWICE.format(call=call), str(config)]).printed for call in (OUR_CALL, PEERS_CALL)
    ]
    yield Line(
        "A second `compare` in one process",
        f"{times[0]:.1f} s",
        f"{times[1]:.1f} s",
        times[0] - times[1],
        "s more",
        1.5,
    )
    server = Server("lasting", "speed:speed", bench.folder / "running")
    try:
        server.wait_until_ready()
        reach = {"PREFECT_API_URL": f"{server.address}/api", "PREFECT_API_AUTH_STRING": server.auth}
        ours, peer = bench.both(config, env=reach)
    finally:
        server.stop()
    yield Line("The same with a server running", f"{ours:.1f} s", f"{peer:.1f} s", ours - peer, "s more", 3)


def many(bench: Bench) -> Iterator[Line]:
    times = {
        fits: bench.both(bench.config(300, {"linear": LINEAR, "tree": TREE}, fits // 2))
        for fits in (300, 3000)
    }
    each = {fits: (ours - peer) / fits * 1000 for fits, (ours, peer) in times.items()}
    for fits, target in {300: math.inf, 3000: min(10, each[300])}.items():
        ours, peer = times[fits]
        yield Line(
            f"{fits:,} tiny fits", f"{ours:.1f} s", f"{peer:.1f} s", each[fits], "ms more a fit", target
        )


def large(bench: Bench) -> Iterator[Line]:
    learners = {"linear": LINEAR, "dummy": DUMMY}
    config = bench.config(1_000_000, learners)
    (small, _), (big, peer) = bench.both(bench.config(100_000, learners)), bench.both(config)
    yield ratio("1,000,000 rows on the same splits", big, peer, 1.2)
    yield Line("The same beside 100,000 rows", f"{big:.1f} s", "", big / small, f"x our {small:.1f} s", 12)
    ours = bench.ours(config, memory=True)
    used, peers = ours.gigabytes, bench.peer(config, ours, memory=True).gigabytes
    yield Line("Their peak memory", f"{used:.2f} GB", f"{peers:.2f} GB", used - peers, "GB more", 1)
    thrice = bench.ours(bench.config(1_000_000, learners, splits=90), memory=True).gigabytes
    yield Line("The same with 90 splits", f"{thrice:.2f} GB", "", thrice / used, "x ours with 30", 1.1)


CASES: dict[str, Callable[[Bench], Iterator[Line]]] = {
    case.__name__: case for case in (sizes, clear, four, long, added, curve, tiny, many, large)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.rounds)
        first = bench.ours(bench.config(300, {"linear": LINEAR, "tree": TREE}))
        print(f"The first run on a machine, which builds Prefect's database: {first.seconds:.1f} s\n")
        print("| Work | bakeoff | Peer | Result | Target |\n| --- | --- | --- | --- | --- |")
        for name in arguments.cases or CASES:
            for line in CASES[name](bench):
                missed |= line.figure > line.target
                verdict = f"{line.target:.3g}: {'met' if line.figure <= line.target else 'missed'}"
                cells = line.work, line.ours, line.peer, f"{line.figure:.2f} {line.unit}"
                print(f"| {' | '.join(cells)} | {verdict if line.target < math.inf else ''} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
