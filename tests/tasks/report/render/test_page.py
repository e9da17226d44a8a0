"""The pages in a real browser."""

import json
import os
import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

from bakeoff.tasks.config.options import Analysis
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.report.changes import history
from bakeoff.tasks.report.formats import render
from bakeoff.tasks.report.history import history_html
from bakeoff.tasks.report.text.escape import printable
from bakeoff.tasks.statistics import analyze
from bakeoff.tasks.tables.table import read_table
from tests.shared import shared_file
from tests.tasks.report.reports import AWKWARD, LONG, example, night, nights

PHONE, TABLET, LAPTOP, A4 = 320, 760, 1000, 673

# Plots clip what leaves them, so a label that does is lost without any scrolling.
CLIPPED_LABELS = """[...document.querySelectorAll('svg text')].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.closest('svg').getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1
        || inner.top < outer.top - 2 || inner.bottom > outer.bottom + 2;
}).map(text => text.textContent)"""
CELLS = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"


@cache
def html_of(kind):
    if kind == "history":
        return history_html(history("churn", nights()))
    if kind == "awkward history":
        learners = {name: 0.1 + at / 50 for at, name in enumerate(AWKWARD + LONG[:3])}
        return history_html(history(AWKWARD[0], [night(1), night(2, learners=learners)]))
    if kind == "published":
        table = read_table(str(shared_file("published/amlb2019_results.csv")))
        return render(analyze(read_scores(table, ScoresOptions()), Analysis(), name="amlb"), "html")
    return render(example(kind), "html")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on PATH")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. Any console message, dialog or further request fails the test."""
    page, path, events, visits = browser.new_page(), tmp_path / "page.html", [], []
    for event in ("console", "pageerror", "request"):
        page.on(event, lambda found: events.append(getattr(found, "url", found)))
    page.on("dialog", lambda dialog: (events.append(dialog), dialog.dismiss()))

    def opened(kind):
        path.write_text(html_of(kind), encoding="utf-8")
        page.goto(path.as_uri())
        visits.append(path.as_uri())
        return page

    yield opened
    page.close()
    assert events == visits


def table_of(page, caption):
    headings, *rows = page.locator("table", has=page.locator("caption", has_text=caption)).evaluate(CELLS)
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}


def shows(text, *values):
    """Whether the text is these values, each to the digits that it has."""
    if text.startswith("<"):
        return values[0] < float(text[1:])
    parts = text.split(" to ")
    places = [len(part.partition(".")[2]) for part in parts]
    return all(float(part) == round(value, n) for part, value, n in zip(parts, values, places, strict=True))


@pytest.mark.parametrize(
    "kind",
    [
        "winner",
        "failed",
        "dollars",
        "sweep",
        "earlier",
        "row losses",
        "summary",
        "awkward",
        "long",
        "large",
        "published",
        "history",
        "awkward history",
    ],
)
def test_nothing_scrolls_sideways_or_is_cut_off(visit, kind):
    page = visit(kind)
    page.evaluate("document.querySelectorAll('details:not(.dataset ~ .dataset)').forEach(d => d.open = true)")
    for media, width in (("screen", PHONE), ("screen", TABLET), ("screen", LAPTOP), ("print", A4)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(CLIPPED_LABELS) == []


def test_the_figures_equal_the_json(visit):
    page, [result] = visit("field"), json.loads(render(example("field"), "json"))["datasets"]
    scores, verdicts = table_of(page, "Scores"), table_of(page, "Verdicts on error")
    assert (len(scores), len(verdicts)) == (4, 6)
    for estimate in result["estimates"]:
        row = scores[estimate["learner"]]
        assert shows(row["error"].lstrip("●○ "), estimate["mean"])
        assert shows(row["95% interval"], *estimate["interval"])
        assert shows(row["Training error"], estimate["train_mean"])
        assert shows(row["Fit seconds"], estimate["fit_seconds"])
    for pair in result["comparisons"]:
        row = verdicts[f"{pair['a']} vs {pair['b']}"]
        assert shows(row["Difference"], pair["difference"])
        assert shows(row["95% interval"], *pair["interval"])
        assert shows(row["Adjusted p"], pair["p_adjusted"])
        assert shows(row["Uncorrected p"], pair["tests"]["t_uncorrected"]["p_value"])
        assert row["Verdict"] == {"b_better": f"{pair['b']} is better"}.get(pair["verdict"], pair["verdict"])


def test_the_figures_across_data_sets_equal_the_json(visit):
    page, overall = visit("summary"), json.loads(render(example("summary"), "json"))["overall"]
    ranks, verdicts = table_of(page, "Ranks over"), table_of(page, "Verdicts across")
    assert all(shows(ranks[name]["Mean rank"], rank) for name, rank in overall["mean_ranks"].items())
    for pair in overall["comparisons"]:
        row = verdicts[f"{pair['a']} vs {pair['b']}"]
        assert shows(row["Adjusted p"], pair["p_adjusted"])
        assert row["Won-lost-tied"] == "{wins}-{losses}-{ties}".format(**pair["tests"]["sign"])


def test_the_answer_comes_first_then_failures_and_warnings_then_evidence_then_method(visit):
    text = visit("failed").inner_text("main")
    parts = ["Use boosting", "no convergence", "class rare", "Evidence on", "We compared", "Dropped"]
    places = [text.index(part) for part in (*parts, "Seed 7", "name: churn", "9f2c41d07be35a68", "1.9.1")]
    assert places == sorted(places)


def test_one_pair_shows_all_its_tests_unfolded(visit):
    page, pair = visit("inconclusive"), example("inconclusive").datasets[0].comparisons[0]
    text = page.inner_text("main")
    assert f"forest better {pair.tests['bayes'].b_better:.0%}" in text
    assert "sign test on run times" in text


def test_the_first_screen_holds_the_choice_and_the_scores_and_no_test_is_folded_away(visit):
    page, pair = visit("field"), example("field").datasets[0].comparisons[0]
    page.set_viewport_size({"width": LAPTOP, "height": 700})
    assert page.locator(".answer").evaluate("answer => answer.getBoundingClientRect().bottom") < 700
    assert page.locator(".answer .best").count() == 4
    row = table_of(page, "t-test and the sign test")[f"{pair.a} vs {pair.b}"]
    assert shows(row["t-test p"], pair.tests["t"].p_value)
    assert shows(row["Sign test p"], pair.tests["sign"].p_value)
    assert page.locator("details caption").count() == 0


@pytest.mark.parametrize("kind", ["awkward", "awkward history"])
def test_names_stay_text(visit, kind):
    page = visit(kind)
    assert page.locator("script, img, h2 b, td b").count() == 0
    assert all(printable(name) in page.inner_text("main") for name in AWKWARD)
    assert "<script>" in page.title()


def test_plots_on_one_page_share_no_id(visit):
    ids = visit("long").evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(ids) == len(set(ids)) > 20


def test_print_unfolds_the_tables_but_not_every_data_set(visit):
    page = visit("large")
    page.emulate_media(media="print")
    text = page.inner_text("main")
    assert "Won-lost-tied" in text
    assert "Verdicts on error" not in text
