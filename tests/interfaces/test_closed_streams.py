import os
import subprocess

import pytest

import bakeoff
from tests.running import BIN, write


@pytest.fixture(scope="module")
def failed_gate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    rows = [f"{n},{0.1 + n % 3 / 100},{0.4 + n % 4 / 100}" for n in range(10)]
    scores = write(folder / "scores.csv", "\n".join(["split,old,new", *rows]))
    report = bakeoff.compare_scores(
        scores, metric="error", test_size=0.2, baseline="old", fail_if_worse=True, store=folder / "store"
    )
    assert report.exit_code == 4
    return report.folder


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('report "$RUN"', 4),
        ('report "$RUN" --json 2>&1', 4),
        ('report "$RUN" --format md >&- 2>&-', 4),
        ('report "$RUN" --format md --output /dev/stdout 2>&1', 4),
        ('report "$RUN/absent/x" 2>&1', 2),
        ("--help", 0),
    ],
)
def test_the_exit_code_is_the_same_when_nobody_reads(failed_gate, line, code):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            ["sh", "-c", f'exec "$BAKEOFF" {line}'],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env=os.environ | {"BAKEOFF": str(BIN / "bakeoff"), "RUN": str(failed_gate)},
        )
    assert (done.returncode, done.stderr) == (code, b"")
