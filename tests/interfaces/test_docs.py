"""The manual's examples run as they are written."""

import re
import shlex
import shutil
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file
from tests.running import Command, write
from tests.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
IN_A_NOTEBOOK = ROOT / "docs/python.md"


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def commands(page):
    lines = "".join(blocks(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("bakeoff ")]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != IN_A_NOTEBOOK and (blocks(page, "python") or commands(page))],
    ids=lambda page: page.name,
)
def test_the_examples_of_a_page_run(prefect, tmp_path, page):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    if code := blocks(page, "python"):
        Command(write(tmp_path / "example.py", "\n".join(code)), program=sys.executable).finish()
    for arguments in commands(page):
        assert Command(*arguments).finish().out


def test_the_python_page_runs_in_a_real_kernel_and_shows_the_report_as_html(prefect):
    cells = [nbformat.v4.new_code_cell(code) for code in blocks(IN_A_NOTEBOOK, "python")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), kernel_name="python3").execute()
    (shown,) = [output.data for output in notebook.cells[0].outputs if output.output_type == "execute_result"]
    assert "tuned tree" in shown["text/html"]
    assert "&lt;svg" in shown["text/html"]
    assert "30 fits: 30 computed" in shown["text/plain"]


def test_the_config_in_the_manual_is_valid(tmp_path):
    (text,) = blocks(ROOT / "docs/commands.md", "yaml")
    assert len(request_from_file(write(tmp_path / "c.yaml", text), {}, as_flag).config.learners) == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
