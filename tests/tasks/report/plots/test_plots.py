import itertools
import re
from functools import cache
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.tasks.model.report import OverallComparison
from bakeoff.tasks.report.formats import RUN_FILES, render
from bakeoff.tasks.report.plots.verdicts import Gap, unseparated
from bakeoff.tasks.report.render.plot_files import plot_files
from bakeoff.tasks.report.text.labels import labels_for
from tests.tasks.report.reports import LONG, example, many, report_of, scores

SVG = "{http://www.w3.org/2000/svg}"


def render_files(report):
    return {path: text.encode() for files_of in RUN_FILES.values() for path, text in files_of(report).items()}


@cache
def files(kind):
    return render_files(example(kind))


def texts(svg):
    return list(ElementTree.fromstring(svg).iter(f"{SVG}text"))


@pytest.mark.parametrize(
    ("kind", "plots"),
    [
        ("winner", "1-churn-differences 1-churn-splits 1-churn-scores 1-churn-time"),
        (
            "sweep",
            "1-churn-differences 1-churn-verdicts 1-churn-splits 1-churn-scores 1-churn-sweep-1 1-churn-time",
        ),
        ("mcnemar", "1-test-differences 1-test-scores 1-test-confusion"),
        ("row losses", "1-test-differences 1-test-scores 1-test-error-by-target"),
        ("summary", "overall-ranks overall-win-rates overall-gains overall-verdicts"),
        ("large", "overall-ranks overall-win-rates overall-gains overall-verdicts overall-differences-1"),
        ("all failed", ""),
    ],
)
def test_each_plot_is_drawn_where_it_applies_and_saved(kind, plots):
    assert list(files(kind)) == ["report.md", "report.html", *(f"plots/{name}.svg" for name in plots.split())]
    assert files(kind)["report.html"].count(b"<svg") == len(plots.split())


def test_a_dozen_data_sets_get_one_plot_each():
    paths = [path for path in render_files(report_of(*many(["a", "b"], 12))) if "-table-" in path]
    assert paths == [f"plots/{number}-table-{number}-differences.svg" for number in range(1, 13)]


def test_pages_keep_to_their_sizes():
    assert len(files("winner")["report.html"]) < 500_000
    assert len(files("large")["report.html"]) < 5_000_000


def test_names_stay_text_in_plots_and_their_file_names():
    plots = {path: svg for path, svg in files("awkward").items() if path.startswith("plots/")}
    assert all(re.fullmatch(r"plots/[a-z0-9-]+\.svg", path) for path in plots)
    assert not any(list(ElementTree.fromstring(svg).iter(f"{SVG}script")) for svg in plots.values())
    labels = {text.text for text in texts(plots["plots/1-b-y-splits.svg"])}
    assert {"$x$", "a_b & 5%", "a|b", "[red]", "../x", r"\x1b[31mz\nq", "Paired scores by split"} <= labels


def test_data_sets_whose_names_give_one_stem_keep_their_own_files():
    report = report_of(*(scores({"a": 0.2}, dataset=name) for name in ("日本", "中国")))
    assert [path for path in render_files(report) if "plots" in path] == [
        "plots/1-data-scores.svg",
        "plots/2-data-scores.svg",
    ]


def test_the_matrix_spells_each_verdict_from_the_rows_side():
    signs = [
        text for text in texts(files("field")["plots/1-churn-verdicts.svg"]) if text.text in ("+", "−", "?")
    ]
    signs.sort(key=lambda text: (round(float(text.get("y")) / 30 - 0.25), float(text.get("x"))))
    # Rows and columns: forest, boosting, linear, dummy.
    assert "".join(text.text for text in signs) == "?++" "?++" "−−+" "−−−"  # fmt: skip


def test_a_difference_turns_with_its_interval():
    pair = example("winner").datasets[0].comparisons[0]
    turned = Gap.of("forest", pair, minus="linear", margin=0.01)
    assert turned.difference == pytest.approx(0.16 - 0.21)
    assert turned.interval == (-pair.interval[1], -pair.interval[0])


@given(st.lists(st.sampled_from(["a_better", "b_better", "inconclusive", "tied"]), min_size=15, max_size=15))
def test_bars_join_two_learners_exactly_where_their_pair_has_no_winner(verdicts):
    pairs = [
        OverallComparison(a=a, b=b, p_value=1, p_adjusted=1, verdict=verdict, method="sign", tests={})
        for (a, b), verdict in zip(itertools.combinations("abcdef", 2), verdicts, strict=True)
    ]
    bars = unseparated("abcdef", pairs)
    for pair in pairs:
        assert any(pair.a in bar and pair.b in bar for bar in bars) == ("better" not in pair.verdict)
    assert not any(set(one) <= set(other) for one, other in itertools.permutations(bars, 2))


def test_shortened_names_can_be_told_apart():
    assert len(set(labels_for(LONG))) == len(LONG)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("mean", "spread"), [(1e150, 1e148), (1e-150, 1e-152), (0.0, 0.0), (5.0, 0.0)])
def test_extreme_and_constant_scores_are_drawn(mean, spread):
    page = render(
        report_of(scores({"a": mean, "b": 2 * mean}, metric="mse", spread=spread, splits=5)), "html"
    )
    assert page.count("<svg") == 4
    assert not re.search(r"\b(nan|inf)\b", page)


def test_the_callers_matplotlib_style_neither_changes_the_page_nor_is_changed():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert render(example("mcnemar"), "html").encode() == files("mcnemar")["report.html"]
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("PNG", b"\x89PNG")])
def test_each_plot_of_the_page_is_saved_for_a_paper(kind, start):
    saved = plot_files(example("mcnemar"), kind)
    assert list(saved) == [f"1-test-{name}.{kind.lower()}" for name in ("differences", "scores", "confusion")]
    assert all(content.startswith(start) for content in saved.values())


def test_no_axis_has_an_exponent_and_data_sets_with_units_are_drawn_in_percent():
    tables = (
        scores({"a": 4.1 * size, "b": 3.2 * size}, metric="mse", spread=size / 10, dataset=f"d{size:g}")
        for size in (1e-3, 1e9)
    )
    plots = {path: svg for path, svg in render_files(report_of(*tables)).items() if path.endswith(".svg")}
    labels = {path: [text.text or "" for text in texts(svg)] for path, svg in plots.items()}
    assert not [
        label for own in labels.values() for label in own if re.fullmatch(r"[−\d.-]+e[+−-]?\d+", label)
    ]
    assert "-30%" in labels["plots/overall-differences-1.svg"]
