import csv
import html
import io
import json
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.model.report import ReportData
from bakeoff.tasks.report.formats import FORMATS, notebook_html, render
from bakeoff.tasks.report.render.terminal import summary_text
from bakeoff.tasks.report.text.escape import file_stem, latex_text, markdown_text, printable
from tests.tasks.report.reports import AWKWARD, KINDS, example, many, report_of, scores

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NAMES = st.text(st.sampled_from("ab1 _*`[]()<>&#|$~!\\-+=.:/@\n\x1b"), min_size=1, max_size=12)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_report_has_its_learners_and_no_stray_value_in_text_formats(kind):
    report = example(kind)
    for format in ("md", "latex", "csv"):
        text = render(report, format)
        assert not re.search(r"\b(None|nan|inf)\b", text)
        assert all(e.learner in text for e in report.datasets[0].estimates if e.learner.isalnum())


@st.composite
def ragged_reports(draw):
    """Data sets that differ in learners, metric, design and failures."""
    parts, seen = [], []
    for number in range(draw(st.integers(1, 5))):
        means = draw(st.dictionaries(st.sampled_from("abcd"), st.sampled_from([0.2, 0.21, 0.4]), min_size=1))
        scheme, splits = draw(
            st.sampled_from([("subsample", 6), ("time", 2), ("summary", 1), ("holdout", 1)])
        )
        seen += means
        parts.append(
            scores(
                means,
                dataset=f"table-{number}",
                metric=draw(st.sampled_from(["error", "auc", "mse"])),
                scheme=scheme,
                splits=splits,
                spread=draw(st.sampled_from([0, 0.01])),
                failing=draw(st.sets(st.sampled_from("abcd"), max_size=2)),
            )
        )
    baseline = draw(st.none() | st.sampled_from(seen))
    return report_of(*parts, baseline=baseline, fail_if_worse=baseline is not None)


@settings(max_examples=15)
@given(ragged_reports())
def test_any_report_renders_in_whole_sentences(report):
    text = summary_text(report) + render(report, "md")
    assert not re.search(r"\b(None|nan|inf)\b|: \.|than ( on|:)|by –|\.\.$", text, re.MULTILINE), text
    assert not re.search(r"\b(None|nan|inf)\b", render(report, "html"))


def test_json_is_strict_and_reads_back_as_the_report():
    report = example("failed")
    assert ReportData.model_validate(json.loads(render(report, "json"), parse_constant=pytest.fail)) == report


def test_an_unknown_format_is_refused_with_the_nearest():
    with pytest.raises(InputError, match='Did you mean "html"'):
        render(example("winner"), "htm")


@settings(max_examples=300)
@given(NAMES.filter(str.strip))
def test_a_markdown_parser_reads_any_name_as_text(name):
    text = markdown_text(name)
    for source, tag in (
        (text, "p"),
        (f"| {text} |\n| --- |", "th"),
        (f"- {text}", "li"),
        (f"# {text}", "h1"),
    ):
        inside = re.search(f"<{tag}>(.*)</{tag}>", MARKDOWN.render(source), re.DOTALL)[1]
        assert "<" not in inside
        assert html.unescape(inside).replace("\u2060", "") == printable(name).strip()


def test_markdown_keeps_names_in_their_cells():
    page = MARKDOWN.render(render(example("awkward"), "md"))
    cells = {html.unescape(cell) for cell in re.findall(r"<td>(.*?)</td>", page)}
    assert set(map(printable, AWKWARD)) <= cells
    assert not re.search(r"<(script|img|a|b)\b", page)


def test_markdown_for_a_large_run_fits_a_pull_request_comment():
    assert len(render(example("large"), "md")) < 65_536


def test_markdown_has_each_data_sets_verdicts_while_they_are_few():
    assert render(report_of(*many(["a", "b"], 9)), "md").count("### Verdicts on error") == 9


def test_csv_holds_the_unrounded_figures():
    report = example("field")
    rows = list(csv.DictReader(io.StringIO(render(report, "csv"))))
    found = [row for row in rows if (row["kind"], row["metric"]) == ("comparison", "error")]
    assert [
        (r["a"], r["b"], r["verdict"], *map(float, (r["difference"], r["low"], r["high"]))) for r in found
    ] == [
        (pair.a, pair.b, pair.verdict, pair.difference, *pair.interval)
        for pair in report.datasets[0].comparisons
    ]
    assert {row["metric"] for row in rows} == {"error", "auc"}


def test_csv_has_no_name_that_a_spreadsheet_would_run():
    report = report_of(scores({"=1+1": 0.1, "@SUM(A1)": 0.2, " -2": 0.3, "\t=2": 0.4}, dataset="+cmd"))
    rows = list(csv.DictReader(io.StringIO(render(report, "csv"))))
    assert [row["a"] for row in rows[:4]] == ["'=1+1", "'@SUM(A1)", "' -2", r"\t=2"]
    assert rows[0]["dataset"] == "'+cmd"


def test_latex_escapes_each_special_character():
    assert latex_text("a_b & 5% $x$ #{}") == r"a\_b \& 5\% \$x\$ \#\{\}"
    assert latex_text(r"\input{x}~^") == r"\textbackslash{}input\{x\}\textasciitilde{}\textasciicircum{}"


def test_latex_rows_have_as_many_cells_as_their_table_has_columns():
    found = re.findall(
        r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end", render(example("awkward"), "latex"), re.DOTALL
    )
    assert len(found) == 2
    for columns, body in found:
        rows = [row for row in body.splitlines() if row.endswith(r"\\")]
        assert {len(re.split(r"(?<!\\)&", row)) for row in rows} == {len(columns)}


def test_the_summary_is_one_table_with_spreads_and_the_possible_best_in_bold():
    report = report_of(
        scores({"a": 301, "b": 305, "c": 2000}, dataset="wide", metric="mse", spread=100),
        scores({"a": 0.5, "b": 0.2, "c": 0.4}, dataset="clear", metric="mse", failing=["c"]),
    )
    text = render(report, "latex", summary=True).replace(r"\ensuremath{\pm}", "±")
    assert text.count(r"\begin{table}") == text.count(r"\label{tab:") == 1
    assert re.search(r"wide & \\textbf{.*bullet.* 301 ± \d+} & \\textbf{305 ± \d+} & 2,000 ± \d+ ", text)
    assert re.search(r"clear & 0.500 ± [\d.]+ & \\textbf{.*bullet.* 0.200 ± [\d.]+} & incomplete ", text)
    assert "| **● 301 ± " in render(report, "md", summary=True)


def test_with_one_score_for_each_learner_the_summary_has_only_the_best_in_bold():
    text = render(example("summary"), "latex", summary=True)
    assert [row.count("textbf") for row in text.splitlines() if row.startswith("table-")] == [1] * 14
    assert "no test was possible" in text


def test_a_format_without_a_summary_is_refused():
    with pytest.raises(InputError, match='Use the format "latex" or "md"'):
        render(example("winner"), "html", summary=True)


def test_several_metrics_share_one_table():
    text = render(example("field"), "md")
    assert text.count("### ") == 2
    assert re.search(r"\| forest \| \*\*● 0.160\*\* \|.*\| \*\*● 0.840\*\* \|", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_latex_compiles_with_awkward_names(tmp_path):
    body = "".join(render(example(kind), "latex") for kind in ("awkward", "summary", "earlier"))
    body += "".join(render(example(kind), "latex", summary=True) for kind in ("awkward", "two data sets"))
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


@given(st.text())
def test_a_file_stem_is_short_and_plain(name):
    assert re.fullmatch(r"([a-z0-9][a-z0-9-]{0,39})?", file_stem(name))


@pytest.mark.parametrize("format", sorted(set(FORMATS) - {"json"}))
def test_what_is_sent_holds_no_credentials_and_no_folders(format):
    report = report_of(
        scores({"a": 0.2, "b": 0.3}),
        warnings=(
            "Could not reach https://ann:hunter2@example.org/t.csv?sig=hunter2 from /home/ann/work/t.csv",
        ),
    )
    config = {
        "datasets": {
            "churn": {"path": "/home/ann/my work/t.csv"},
            "web": {"path": "s3://k:hunter2@bucket/t.csv"},
        },
        "learners": {
            "a": {"use": "C:\\Users\\ann\\models.py:make", "params": {"api_key": "hunter2", "depth": 3}}
        },
    }
    provenance = report.provenance.model_copy(update={"config": config})
    text = render(
        report.model_copy(update={"provenance": provenance, "files": {"json": "/home/ann/r"}}), format
    )
    assert not re.search(r"hunter2|\bann\b", text)
    if format == "html":
        assert all(kept in text for kept in ("path: t.csv", "models.py:make", "depth: 3"))


def test_a_notebook_gets_the_page_in_a_sandbox():
    frame = notebook_html(example("one predictor"))
    [page] = re.findall(r'^<iframe sandbox [^<>]*srcdoc="([^"<>]*)"></iframe>$', frame)
    assert html.unescape(page) == render(example("one predictor"), "html")


def test_text_formats_do_not_import_matplotlib():
    modules = "bakeoff.tasks.report.formats, bakeoff.tasks.report.history"
    code = f"import sys, {modules}; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_method_says_when_the_sign_test_cannot_reach_alpha():
    few, many = (render(report_of(scores({"a": 0.2, "b": 0.3}, splits=count)), "md") for count in (5, 30))
    assert "sign test cannot reach alpha" in few.partition("Method")[2]
    assert "cannot reach" not in few.partition("Method")[0] + many
