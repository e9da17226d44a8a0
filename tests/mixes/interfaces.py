"""One mix through Python, and through the command line."""

import contextlib
import io
import json
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import bakeoff
from bakeoff.cli import main
from bakeoff.flows.process.signals import SIGNALS
from tests.mixes.mix import TUNED, item_scores_of, outputs_of

OF_A_DATASET = {"group", "time", "weight", "fold_column", "positive", "test", "id"}
OF_RESAMPLING = {"scheme", "splits", "folds", "gap", "horizon", "seed"}


def shell(*arguments):
    """The exit code, and the JSON or else the error."""
    out, err, handlers = (
        io.StringIO(),
        io.StringIO(),
        {number: signal.getsignal(number) for number in SIGNALS},
    )
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main([*map(str, arguments), "--json"])
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return code, err.getvalue() if code == 2 else json.loads(out.getvalue())


def flags(options):
    for key, value in options.items():
        yield (
            "--lower-is-better"
            if (key, value) == ("higher_is_better", False)
            else f"--{key.replace('_', '-')}"
        )
        if not isinstance(value, bool):
            yield ",".join(value) if isinstance(value, list) else value


class Compare:
    def __init__(self, mix):
        self.mix, self.options = mix, mix.options
        self.learners = {
            name: TUNED | {"gpu": mix.gpu} if name == "tuned" else use
            for name, use in zip(mix.names, mix.learners, strict=True)
        }
        roles = {self.options.get(key) for key in ("group", "time", "weight", "fold_column", "id")}
        self.tables = {}
        for number in range(mix.datasets):
            table = mix.table(number)
            table = table[[name for name in table if name in {"a", "b", "region", *mix.targets, *roles}]]
            if "test" in self.options:
                table[mix.rows * 2 // 3 :].to_csv(f"test{number}.csv", index=False)
                table = table[: mix.rows * 2 // 3]
            table.to_csv(f"table{number}.csv", index=False)
            self.tables[f"table{number}"] = table
        if "test" in self.options:
            self.options["test"] = "test0.csv"

    def config(self):
        def part(keys):
            return {key: value for key, value in self.options.items() if key in keys}

        datasets = {
            name: {"path": f"{name}.csv", "target": self.mix.targets} | part(OF_A_DATASET)
            for name in self.tables
        }
        for name, dataset in datasets.items():
            dataset |= {"test": f"{name.replace('table', 'test')}.csv"} if "test" in dataset else {}
        config = {"name": "table0", "datasets": datasets, "learners": self.learners}
        return (
            config
            | {"resampling": part(OF_RESAMPLING)}
            | part(self.options.keys() - OF_A_DATASET - OF_RESAMPLING)
        )

    def in_python(self, store):
        how = {"store": store, "progress": False, "workers": 1}
        if self.mix.datasets > 1:
            return bakeoff.run(self.config(), **how)
        table = self.tables["table0"] if self.mix.from_frame else "table0.csv"
        return bakeoff.compare(
            self.learners, table, target=self.mix.targets, name="table0", **self.options, **how
        )

    def in_shell(self, store):
        how = "--store", store, "--workers", 1
        if self.mix.datasets > 1 or self.mix.names != list(self.mix.learners) or "tuned" in self.learners:
            Path("mix.yaml").write_text(yaml.safe_dump(self.config(), sort_keys=False))
            return shell("run", "mix.yaml", *how)
        return shell(
            "compare",
            "table0.csv",
            *(f"--target={name}" for name in self.mix.targets),
            *flags({"learners": self.mix.names} | self.options),
            *how,
        )


class Predictions:
    def __init__(self, mix):
        self.mix, self.options, parts = mix, mix.options | {"id": "id"}, []
        for repeat in range(2 if "repeat" in mix.options.values() else 1):
            table = mix.table().assign(id=np.arange(mix.rows), repeat=repeat)
            table["fold"] = (
                np.random.default_rng(0).permutation(table.fold)
                if repeat and mix.design == "repeats"
                else table.fold
            )
            outputs = (outputs_of(mix, table, name, _random(mix, name, repeat)) for name in mix.names)
            parts.append(pd.concat([table, *outputs], axis=1))
        self.table = pd.concat(parts, ignore_index=True)
        self.roles = {
            key: self.options[key]
            for key in ("id", "group", "weight", "fold_column", "repeat_column", "seed_column", "time")
            if key in self.options
        }
        unused = {"a", "y2", "day", "shop", "fold", "weight", "repeat", "key"} - set(self.roles.values())
        unused |= set() if "money" in mix.metrics else {"b"}
        unused |= set() if mix.segments else {"region"}
        self.table.drop(columns=list(unused)).to_csv("predictions.csv", index=False)

    def in_python(self, store):
        table = self.table
        outputs = {
            name: table[name] if name in table else table.filter(like=f"{name}:").rename(columns=_class_of)
            for name in self.mix.names
        }
        options = self.options | {key: table[column] for key, column in self.roles.items()}
        options |= {"by": table.region} if self.mix.segments else {}
        options |= {"columns": table[["b"]]} if "money" in self.mix.metrics else {}
        return bakeoff.compare_predictions(table.y, outputs, store=store, **options)

    def in_shell(self, store):
        return shell("predictions", "predictions.csv", *flags(self.options | {"truth": "y", "store": store}))


class Items:
    def __init__(self, mix):
        self.options = mix.options | {"name": "table0", "id": "id", "score_column": "score"}
        self.options |= {"higher_is_better": False} if mix.task == "numbers" else {}
        kept = [
            "region",
            *(self.options[key] for key in ("group", "time", "fold_column") if key in self.options),
        ]
        self.table = pd.concat(
            mix.table(number)[kept].assign(
                benchmark=f"table{number}",
                id=np.arange(mix.rows),
                model=name,
                repeat=repeat,
                score=item_scores_of(mix, mix.table(number), name, _random(mix, name, 2 * number + repeat)),
            )
            for number in range(mix.datasets)
            for name in mix.names
            for repeat in range(2 if "repeat" in mix.options.values() else 1)
        ).reset_index(drop=True)
        self.table.to_csv("table0.csv", index=False)

    def in_python(self, store):
        return bakeoff.compare_items(self.table, store=store, **self.options)

    def in_shell(self, store):
        return shell("items", "table0.csv", *flags(self.options | {"store": store}))


def _random(mix, name, part):
    return np.random.default_rng([mix.seed, part, *name.encode()])


def _class_of(column):
    return column.partition(":")[2]


def prepared(mix):
    """Write the mix's files into the working folder."""
    return {"compare": Compare, "predictions": Predictions, "items": Items}[mix.command](mix)
