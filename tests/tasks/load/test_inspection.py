import io
import json

from rich.console import Console

from bakeoff.tasks.config.dataset import DatasetSpec
from bakeoff.tasks.load.inspection import inspect_table
from bakeoff.tasks.report.inspection import render_inspection
from tests.tasks.load.tables import drifting, visits


def test_the_json_tells_what_a_run_would_use(orders, saved):
    orders.loc[0, "label"] = orders.loc[1, "city"] = None
    found = json.loads(
        inspect_table(DatasetSpec(path=saved(orders.to_csv()), target="LABEL")).model_dump_json()
    )
    assert (found["rows"], found["task"], found["target"]) == (59, "classification", "label")
    assert found["columns"][0] == {
        "name": "Unnamed: 0",
        "kind": "number",
        "missing": 0,
        "dropped": "a row counter",
    }
    assert found["columns"][3] == {"name": "city", "kind": "category", "missing": 1, "dropped": None}


def test_no_target_is_needed(orders, saved):
    found = inspect_table(DatasetSpec(path=saved(orders)))
    assert (found.rows, found.task, found.target, len(found.columns)) == (60, None, None, 6)


def test_names_are_shown_as_text(saved):
    path = saved("[red]x\x1b[2J,y\n" + "1,[/b]\n2,b\n" * 9)
    screen = io.StringIO()
    Console(file=screen).print(render_inspection(inspect_table(DatasetSpec(path=path, target="y"))))
    assert r"[red]x\x1b[2J" in screen.getvalue()
    assert "Classes: [/b] (9) and b (9)." in screen.getvalue()


def test_it_shows_a_stop_and_a_split_by_time_without_refusing(saved):
    screen = io.StringIO()
    found = inspect_table(DatasetSpec(path=saved(visits()), target="y"))
    Console(file=screen, width=500).print(render_inspection(found))
    assert "A run would stop" in screen.getvalue() and "--group mouse" in screen.getvalue()
    assert inspect_table(DatasetSpec(path=saved(drifting()), target="y")).time == "day"
