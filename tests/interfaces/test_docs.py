"""The manual's examples run as they are written, and print what it shows."""

import contextlib
import http.server
import importlib.util
import json
import os
import re
import shutil
import sys
import threading

import nbformat
import pytest
from nbclient import NotebookClient
from prefect.exceptions import ObjectNotFound

from bakeoff.tasks.config.checks import as_flag
from bakeoff.tasks.config.request import request_from_file
from tests.running import BIN, Command, eventually, write
from tests.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
IN_A_NOTEBOOK, ON_A_SCHEDULE = ROOT / "docs/python.md", ROOT / "docs/operations.md"


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def script(page):
    """The page's commands as one shell script. ``make demo`` stands for the command that it runs."""
    demo = re.search(r"^demo:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    lines = "".join(blocks(page, "sh")).replace("make demo", demo).splitlines()
    return "\n".join(line for line in lines if line.startswith("bakeoff "))


def plain(text):
    return " ".join(text.replace("─", "").split())


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != IN_A_NOTEBOOK and (blocks(page, "python") or script(page))],
    ids=lambda page: page.name,
)
def test_the_examples_of_a_page_run_and_print_what_it_shows(prefect, tmp_path, page):
    if page.name == "networks.md" and not all(map(importlib.util.find_spec, ("skorch", "transformers"))):
        pytest.skip("it needs the extra networks")
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    if page != ON_A_SCHEDULE and (code := blocks(page, "python")):
        Command(write(tmp_path / "example.py", "\n".join(code)), program=sys.executable).finish()
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    printed = plain(Command("-ec", script(page), program="bash", env=path).finish().out)
    assert bool(printed) == bool(script(page))
    for shown in blocks(page, "output"):
        # Fit times differ from run to run.
        shown = (
            re.sub(r" +\d+\.\d+(?= +\d+$|$)", "...", shown, flags=re.MULTILINE)
            if "Fit seconds" in shown
            else shown
        )
        for part in re.split(r"\n|\.\.\.", shown):
            assert plain(part) in printed


def test_the_config_in_the_recipes_is_the_bundled_one():
    (shown,) = blocks(ROOT / "docs/team.md", "yaml")
    assert shown in (ROOT / "configs/ablation.yaml").read_text()


def test_the_python_page_runs_in_a_real_kernel_and_shows_the_report_as_html(prefect):
    cells = [nbformat.v4.new_code_cell(code) for code in blocks(IN_A_NOTEBOOK, "python")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), kernel_name="python3").execute()
    (shown,) = [output.data for output in notebook.cells[0].outputs if output.output_type == "execute_result"]
    assert "tuned tree" in shown["text/html"]
    assert "&lt;svg" in shown["text/html"]
    assert "30 fits: 30 computed" in shown["text/plain"]
    assert [output.output_type for output in notebook.cells[0].outputs] == ["display_data", "execute_result"]


def test_the_nightly_flow_is_served_and_posts_to_a_webhook_when_its_gate_fails(prefect, tmp_path):
    posts = []

    class Webhook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    def night(model):
        run = prefect.create_flow_run_from_deployment(deployment.id, parameters={"model": model})
        return eventually(lambda: (state := prefect.read_flow_run(run.id).state).is_final() and state)

    def served():
        with contextlib.suppress(ObjectNotFound):
            return prefect.read_deployment_by_name("nightly/nightly")

    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    recipe = write(tmp_path / "nightly.py", *blocks(ON_A_SCHEDULE, "python"))
    with http.server.HTTPServer(("127.0.0.1", 0), Webhook) as webhook:
        threading.Thread(target=webhook.serve_forever, daemon=True).start()
        env = {"WEBHOOK": f"http://127.0.0.1:{webhook.server_port}", "PREFECT_RUNNER_POLL_FREQUENCY": "1"}
        with Command(recipe, program=sys.executable, env=env):
            deployment = eventually(served)
            assert deployment.schedules[0].schedule.cron == "0 2 * * *"
            assert night("linear").is_completed()
            assert night("dummy").is_failed()
            (post,) = eventually(lambda: posts)
        webhook.shutdown()
    assert re.search(r"churn: .*model .*it is worse", post["text"])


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
