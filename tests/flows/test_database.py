import os
import sqlite3
import time

from bakeoff.flows.server import database


def test_pruning_keeps_the_latest_runs_and_the_versions_in_use(tmp_path):
    homes = {name: tmp_path / f"prefect-{name}" for name in ("now", "recent", "old")}
    for home in homes.values():
        home.mkdir()
    database.create(homes["now"])
    for name, days in (("recent", 2), ("old", 60)):
        (homes[name] / database.FILE).touch()
        os.utime(homes[name] / database.FILE, (time.time() - days * 86_400,) * 2)
    with sqlite3.connect(homes["now"] / database.FILE) as runs:
        runs.execute("INSERT INTO flow (id, name) VALUES ('f', 'bakeoff')")
        for run in range(105):
            runs.execute(
                "INSERT INTO flow_run (id, name, flow_id, created) VALUES (?, 'r', 'f', ?)", [run, run]
            )
            runs.execute(
                "INSERT INTO task_run (name, task_key, dynamic_key, flow_run_id) VALUES ('t', 'k', '0', ?)",
                [run],
            )

    database.prune(homes["now"])

    assert runs.execute("SELECT count(*), min(CAST(id AS INT)) FROM flow_run").fetchone() == (100, 5)
    assert runs.execute("SELECT count(*) FROM task_run").fetchone() == (100,)
    assert [name for name, home in homes.items() if home.exists()] == ["now", "recent"]
