"""Ways to run bakeoff in a test, and to watch the processes that it starts."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import psutil

from bakeoff.flows.inputs import Inputs
from bakeoff.flows.launch import launch
from bakeoff.tasks.config.config import Execution
from bakeoff.tasks.config.request import Request, request_from_values
from bakeoff.tasks.learners.describe import describe
from bakeoff.tasks.plan.plan import InMemory

BIN = Path(sys.executable).parent
MARK = "BAKEOFF_TEST_MARK"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def run_learners(folder, learners, *, dataset="sklearn:iris", splits=3, execution=None, **options):
    """A whole run in this process, with paths relative to ``folder``. Gives the report as a dict."""
    values = {"datasets": {"data": dataset}, "learners": learners, "resampling": {"splits": splits}} | options
    request = Request(request_from_values(values, {}).config, folder)
    how = Execution(**{"store": folder / "store", "workers": 1} | (execution or {}))
    return launch(request, how).model_dump(mode="json")


def plan_of(request):
    """The plan of a run, with its learners built in this process."""
    workers = SimpleNamespace(describe=describe)
    inputs = Inputs(request, Execution(), InMemory(), workers)
    return inputs.plan()


def scores_of(report):
    """What must not depend on where, when or in which order the fits were made."""
    columns = ["dataset", "learner", "split", "metric", "status", "score", "train_score", "split_key"]
    return pd.read_parquet(report["files"]["scores"], columns=columns)


class Command:
    """A program in a process of its own. All that it starts can be found, even once it is dead."""

    def __init__(self, *arguments, program=BIN / "bakeoff", cwd=None, env=None, **options):
        self.mark = uuid.uuid4().hex
        self._folder = Path(cwd or Path.cwd())
        self._out, self._err = (self._folder / f".{self.mark}.{stream}" for stream in ("out", "err"))
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                [program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env=os.environ | {MARK: self.mark} | (env or {}),
                start_new_session=True,
                **options,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.wait()

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda word: 1 / 0)

    def finish(self, expected=0):
        code = self.process.wait()
        assert code == expected, self.err + self.out
        assert "Traceback" not in self.err
        return self

    def family(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(MARK) == self.mark and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return outcome


def listening_hosts(processes):
    own = {process.pid for process in processes}
    return {c.laddr.ip for c in psutil.net_connections() if c.pid in own and c.status == psutil.CONN_LISTEN}


def flow_run(client, report):
    runs = client.read_flow_runs(flow_run_filter=_filter("FlowRunFilter", name={"like_": report["run"]}))
    assert len(runs) == 1
    return runs[0]


def task_runs(client, run, count):
    """They reach the server as events, a little after the run."""

    def finished():
        tasks = client.read_task_runs(flow_run_filter=_filter("FlowRunFilter", id={"any_": [run.id]}))
        return len(tasks) == count and all(t.state and t.state.is_final() for t in tasks) and tasks

    return {task.name: task for task in eventually(finished)}


def _filter(kind, **values):
    from prefect.client.schemas import filters

    return getattr(filters, kind).model_validate(values)
