"""What the person who runs a benchmark sees, and what everyone else sees."""

import json
from pathlib import Path

import pandas as pd

import bakeoff
from bakeoff.cli.output import show_report
from bakeoff.tasks.report.formats import FORMATS
from bakeoff.tasks.store.record import read_report
from tests.running import flow_run, task_runs, write

SECRETS = {"openai_key": "sk-zebra", "db_pass": "zebra", "pin": 80417263, "headers": {"Cookie": "id=zebra"}}

LEARNER = """
    import warnings

    class Remote:
        def __init__(self, max_depth, **access):
            self.access = access

        def fit(self, X, y):
            warnings.warn(f"slow answer for {X.owner.max()}")
            raise RuntimeError(f"refused {self.access} for {X.owner.min()}\\nask {self.access['db_pass']}")

        def predict(self, X):
            raise NotImplementedError
"""


def test_secrets_and_cells_reach_only_the_terminal_and_the_log(prefect, tmp_path, capsys):
    owners = ["Okapi Ann", "Okapi Bob", "Okapi Cy"] * 20
    pd.DataFrame({"owner": owners, "x": [n * 7 % 61 / 3 for n in range(60)], "y": [0, 1] * 30}).to_csv(
        "t.csv", index=False
    )
    write(tmp_path / "remote.py", LEARNER)
    remote = {"use": "remote.py:Remote", "params": {"max_depth": 3} | SECRETS, "preprocess": "none"}
    config = {
        "datasets": {"t": {"path": "t.csv", "target": "y", "independent_rows": True}},
        "learners": {"remote": remote, "dummy": "dummy"},
    }
    report = bakeoff.run(config, splits=2, workers=1)

    run = flow_run(prefect, report.to_dict())
    shared = {form: report.render(form) for form in FORMATS} | {
        "scores": report.scores.to_csv(),
        "prefect": f"{run.model_dump()} {task_runs(prefect, run, 9)} {prefect.read_artifacts()}",
    }
    for file in Path(report.folder).rglob("*.*"):
        if file.name not in ("output.log", "full_texts.json"):
            shared[file.name] = file.read_text(errors="replace")
    assert not [
        name for name, text in shared.items() if any(s in text for s in ("zebra", "80417263", "Okapi"))
    ]
    assert "max_depth: 3" in shared["html"]
    assert "RuntimeError (remote.py, line" in shared["json"]
    assert Path(report.folder, "full_texts.json").stat().st_mode & 0o077 == 0

    capsys.readouterr()
    show_report(read_report(report.folder), as_json=False)
    plain = capsys.readouterr()
    show_report(read_report(report.folder), as_json=True)
    as_json = capsys.readouterr()
    assert json.loads(as_json.out) == report.to_dict()
    for seen in (plain.out, as_json.err, " ".join(repr(report).split()), report._repr_html_()):
        assert "sk-zebra" in seen and "for Okapi Ann ask zebra (remote.py, line" in seen
    assert "slow answer for Okapi Cy" in plain.err
