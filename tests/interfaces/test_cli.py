import json
import os
import pty
import re
import signal
import subprocess
from importlib import metadata
from pathlib import Path

import pytest

from bakeoff.cli import main
from tests.running import BIN, Command, write

SCORES = "split,new,old\n" + "".join(f"{i},{0.30 + i % 3 / 100},{0.20 + i % 2 / 100}\n" for i in range(10))


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """The command line in this process: the exit code, the output and the errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    write(tmp_path / "s.csv", SCORES)

    def call(line):
        try:
            code = main(line.split())
        except SystemExit as exit:
            code = exit.code
        return code, *capsys.readouterr()

    return call


@pytest.mark.parametrize(
    ("line", "code", "unwanted"),
    [
        ("--help", 0, {"prefect", "pandas", "numpy", "pydantic", "rich"}),
        ("inspect s.csv", 0, {"prefect", "sklearn", "matplotlib"}),
        ("scores s.csv --metric error --independent", 0, {"prefect", "sklearn"}),
        ("compare sklearn:iris --learners linear,forrest", 2, {"prefect"}),
    ],
)
def test_quick_commands_and_refusals_import_no_more_than_they_need(tmp_path, line, code, unwanted):
    write(tmp_path / "s.csv", SCORES)
    command = Command(*line.split(), cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).finish(code)
    imported = set(re.findall(r"\|\s+(\w+)$", command.err, re.MULTILINE))
    assert "bakeoff" in imported
    assert not imported & unwanted


def test_the_version_is_the_installed_one(call):
    assert call("--version")[:2] == (0, f"bakeoff {metadata.version('bakeoff')}\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare sklearn:iris --split 3", 'Did you mean "--splits"'),
        ("compare sklearn:iris --alpha 5", "--alpha: should be less than 1"),
        ("compare s.csv --target nwe", 'Did you mean "new"'),
        ("compare sklearn:iris --store s.csv/inside", "Cannot write to s.csv/inside"),
        ("compare sklearn:iris --baseline-run yesterday", 'no run "yesterday"'),
        ("run absent.yaml", "Cannot read the config absent.yaml"),
        ("scores s.csv --higher-is-better --lower-is-better", "not allowed with"),
        ("predictions s.csv", "--truth"),
        ("report .", "not a run's folder"),
        ("history nothing", "holds no run"),
        ("schedule c.yaml", "Say when to run"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_no_output(call, line, message):
    code, out, err = call(line)
    assert (code, out) == (2, "")
    assert re.fullmatch(f"error: .*{re.escape(message)}.*\n", err)


def test_report_analyses_again_gates_and_exports_but_leaves_the_run_alone(call):
    first = json.loads(call("scores s.csv --metric error --independent --json")[1])
    folder = Path(first["files"]["folder"])
    assert first["datasets"][0]["comparisons"][0]["verdict"] == "b_better"
    assert json.loads(call(f"report {folder} --json")[1]) == first
    wide = json.loads(call(f"report {folder} --margin 0.5 --json")[1])
    assert wide["datasets"][0]["comparisons"][0]["negligible"]

    gate = f"report {folder} --fail-if-worse --baseline"
    assert [call(f"{gate} {rest}")[0] for rest in ("old", "new", "old --margin 0.5")] == [4, 0, 0]

    assert call(f"report {folder} --format md")[1] == (folder / "report.md").read_text()
    assert call(f"report {folder} --output out/paper.tex")[:2] == (0, "")
    assert "tabular" in Path("out/paper.tex").read_text()
    assert call(f"report {folder} --alpha 0.5 --output {folder}/report.json")[0] == 2
    assert json.loads((folder / "report.json").read_text()) == first


def test_a_missing_score_exits_3_and_a_failed_gate_outranks_it(call):
    Path("s.csv").write_text(
        "split,new,old,gappy\n"
        + "".join(f"{row},{'' if row[0] == '4' else 0.2}\n" for row in SCORES.split()[1:])
    )
    line = "scores s.csv --metric error --independent"
    assert [call(line)[0], call(f"{line} --baseline old --fail-if-worse")[0]] == [3, 4]


def test_a_regression_fails_until_it_is_accepted_and_no_run_changes(call):
    def night(wrong, rows):
        lines = [f"{n % 2},{(n + (n < wrong)) % 2}" for n in range(rows)]
        Path(f"{rows}.csv").write_text("\n".join(["y,model", *lines]))
        gate = "--name nightly --baseline-run previous --fail-if-worse"
        code, out, _ = call(f"predictions {rows}.csv --truth y {gate} --json")
        return code, Path(json.loads(out)["files"]["folder"])

    codes, folders = zip(night(5, 100), night(40, 101), night(40, 101), strict=True)
    assert codes == (0, 4, 4)
    before = {file: file.read_bytes() for folder in folders for file in folder.rglob("*.*")}
    assert "is now the baseline of nightly" in call(f"accept {folders[2]}")[1]
    assert night(40, 102)[0] == 0
    for flags in ("", "--alpha 0.01", "--baseline-run previous --alpha 0.01"):
        assert tuple(call(f"report {folder} {flags}")[0] for folder in folders) == codes
    assert {file: file.read_bytes() for folder in folders for file in folder.rglob("*.*")} == before
    assert call("accept s.csv")[0] == 2


def test_history_lists_runs_oldest_first_and_writes_a_page(call):
    line = "scores s.csv --metric error --independent --name ../x --json"
    runs = [json.loads(call(f"{line} --alpha {alpha}")[1])["run"] for alpha in (0.05, 0.1)]
    past = json.loads(call("history ../x --json")[1])
    assert [run["run"] for run in past["runs"]] == runs
    assert Path(past["files"]["html"]).parents[1] == Path("bakeoff-results/runs").absolute()
    assert "<svg" in Path(past["files"]["html"]).read_text()


def test_a_terminal_gets_a_progress_bar_with_the_time_left(prefect):
    ours, theirs = pty.openpty()
    arguments = "compare", "sklearn:iris", "--splits", "10", "--workers", "1"
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        [BIN / "bakeoff", *arguments], stdout=subprocess.PIPE, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError, match="Input/output error"):
            while True:
                shown += os.read(ours, 4096) or 1 / 0
        assert b"\x1b" not in process.stdout.read()
    assert re.search(rb"\d+/20 fits, about \d:\d\d:\d\d left", shown)
