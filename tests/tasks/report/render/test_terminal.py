import io
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

from bakeoff.tasks.report.render.terminal import render_terminal, render_warnings, summary_text
from tests.tasks.report.reports import AWKWARD, example, many, report_of, scores


def printed(renderable, **console):
    text = io.StringIO()
    Console(file=text, color_system=None, **console).print(renderable, soft_wrap=True)
    return text.getvalue()


def test_the_verdict_comes_first_then_the_table_then_the_files():
    path = "/results/" + "deep/" * 30 + "report.html"
    report = example("winner").model_copy(update={"files": {"html": path}})
    lines = printed(render_terminal(report), force_terminal=True, width=120).splitlines()
    assert lines[0].startswith("Use forest.")
    assert re.match(r"forest +● 0.160 .*\nlinear +0.210 .* \+0.050 \(\+31%\)", "\n".join(lines[5:7]))
    assert lines[-1] == f"Report: {path}"


def test_a_pipe_gets_each_sentence_on_one_line():
    first = printed(render_terminal(example("inconclusive")), force_terminal=False, width=60).splitlines()[0]
    assert first.endswith("but is not a clear winner.")


@pytest.mark.parametrize("kind", ["failed", "long", "large", "dollars"])
def test_nothing_is_wider_than_the_terminal(kind):
    text = printed(render_terminal(example(kind)), force_terminal=True, width=80)
    assert max(map(cell_len, text.splitlines())) <= 80


def test_long_names_wrap_and_numbers_do_not():
    text = printed(render_terminal(example("long")), force_terminal=True, width=100)
    assert re.search(r"0\.100  0\.\d{3} to 0\.\d{3}", text)


def test_a_failure_is_told_once_and_no_partial_mean_passes_for_the_mean():
    text = summary_text(example("failed"))
    assert text.count("no convergence") == 1
    assert "forest: 3 fits failed" in text
    assert re.search(r"^forest +incomplete", text, re.MULTILINE)
    assert "forest finished 27 of 30 fits" in text


def test_one_failure_on_many_data_sets_is_one_line():
    text = summary_text(report_of(*many(["a", "b"], 9, failing=["b"])))
    assert text.count("no convergence") == 1
    assert "b: 27 fits failed on 9 data sets" in text


def test_warnings_stand_apart_from_the_results():
    report = example("failed")
    assert printed(render_warnings(report)) == "warning: The class rare has one row.\n"
    assert "class rare" not in printed(render_terminal(report))
    assert printed(render_warnings(example("winner"))) == ""


def test_a_caution_is_shown_once_beside_its_verdict():
    report = example("mcnemar")
    result = report.datasets[0].model_copy(update={"cautions": ("Try another metric.",)})
    assert summary_text(report.model_copy(update={"datasets": (result,)})).count("Try another metric.") == 1


def test_names_are_neither_markup_nor_control_codes():
    text = summary_text(example("awkward"))
    assert all(name in text for name in AWKWARD[:-1])
    assert r"\x1b[31mz\nq" in text
    assert r"[bold]\x1b[2J" in text
    assert "\x1b" not in text


def test_the_gate_and_the_earlier_run_are_told():
    text = summary_text(example("earlier"))
    assert "forest is worse now, by 0.060" in text
    assert "The gate failed: forest against run 20260101-030405-cd34" in text


def test_a_gate_that_lacks_fits_neither_passed_nor_failed():
    report = report_of(scores({"a": 0.2, "b": 0.2}, failing=["b"]), baseline="a", fail_if_worse=True)
    assert "The gate did not pass: " in summary_text(report)


def test_one_predictor_gets_each_kind_of_interval():
    assert re.search(
        r"model +0.16 to 0.44 +0.18 to 0.45 +0.17 to 0.47", summary_text(example("one predictor"))
    )
