"""Published tables, read as they are, give the figures that were published or recomputed with SciPy."""

import functools

import pandas as pd
import pytest

from bakeoff.stats_core import TTest, bayesian_t
from bakeoff.tasks.external.scores.scores import ScoresOptions, read_scores
from bakeoff.tasks.tables.table import read_table
from tests.shared import shared_file
from tests.tasks.external.files import report_of


def path_of(name):
    return shared_file(f"published/{name}.csv")


@functools.cache
def published(name, margin=None, **options):
    return report_of(read_scores(read_table(str(path_of(name))), ScoresOptions(**options)), margin=margin)


@pytest.mark.parametrize("options", [{"metric": "auc"}, {"higher_is_better": True}])
def test_demsars_two_learners(options):
    (pair,) = published("demsar2006_table2_auc", **options).overall.comparisons
    ranked, sign = pair.tests["wilcoxon"], pair.tests["sign"]
    assert (pair.b, pair.verdict, ranked.r_minus, ranked.r_plus) == ("c4.5+m", "b_better", 93, 12)
    assert (sign.losses, sign.wins, sign.ties) == (10, 2, 2)
    assert sign.p_value == pytest.approx(0.03857, abs=5e-6)


@pytest.mark.parametrize(
    ("name", "options", "ranks", "chi2", "corrected", "f", "critical"),
    [
        (
            "demsar2006_table6_ranks",
            {"higher_is_better": False},
            [3.143, 2, 2.893, 1.964],
            9.279,
            10.228,
            3.686,
            1.254,
        ),
        ("demsar2006_table6_auc", {"metric": "auc"}, [3.143, 2, 2.929, 1.929], 9.857, 10.952, 3.987, 1.254),
        (
            "garcia_herrera2008_accuracy",
            {"metric": "accuracy"},
            [2.1, 3.25, 2.2, 4.333, 3.117],
            39.647,
            39.913,
            14.309,
            1.114,
        ),
    ],
)
def test_ranks_and_friedmans_test(name, options, ranks, chi2, corrected, f, critical):
    overall = published(name, **options).overall
    test = overall.friedman
    assert list(overall.mean_ranks.values()) == pytest.approx(ranks, abs=5e-4)
    assert [
        test.chi2_uncorrected,
        test.chi2,
        test.iman_davenport.statistic,
        overall.critical_difference,
    ] == pytest.approx([chi2, corrected, f, critical], abs=5e-4)


def test_the_critical_difference_diagrams_two_groups():
    overall = published("cd_diagram_example").overall
    ranks = [overall.mean_ranks[f"clf{number}"] for number in range(1, 6)]
    assert ranks == pytest.approx([4.2, 3.767, 1.533, 3.5, 2], abs=5e-4)
    assert (overall.friedman.chi2_uncorrected, overall.friedman.chi2) == pytest.approx(
        (32.573, 33.466), abs=5e-4
    )
    best = {"clf3", "clf5"}
    for pair in overall.comparisons:
        apart = (pair.a in best) != (pair.b in best)
        assert pair.verdict == (("a_better" if pair.a in best else "b_better") if apart else "inconclusive")


def test_benavolis_54_p_values():
    report = published("benavoli2017_10x10cv_accuracy", learners=("nbc", "aode"))
    expected = pd.read_csv(path_of("benavoli2017_nbc_vs_aode_pvalues")).set_index("dataset")["p_value"]
    pairs = {result.name: result.comparisons[0] for result in report.datasets}
    assert len(pairs) == 54
    corrected = {name: pair.tests["t"].p_value for name, pair in pairs.items()}
    assert corrected == pytest.approx(expected.to_dict(), abs=5e-4)
    significant = {name for name, p_value in corrected.items() if p_value < 0.05}
    assert len(significant) == 19
    assert set() < {name for name, pair in pairs.items() if "better" in pair.verdict} < significant
    assert sum(pair.tests["t_uncorrected"].p_value < 0.05 for pair in pairs.values()) == 36
    assert [name for name, pair in pairs.items() if pair.verdict == "tied"] == ["hayes-roth", "labor"]
    assert any("percent" in note for note in report.datasets[0].notes)


def test_scikit_learns_example():
    pair = published("sklearn_example_auc", margin=0.01, metric="auc").datasets[0].comparisons[0]
    t = pair.tests["t"]
    corrected = TTest(pair.difference, pair.difference / t.statistic, t.df)
    bayes = bayesian_t(corrected, margin=0.01, higher_is_better=True)
    assert (pair.a, pair.b, pair.verdict) == ("rbf", "linear", "inconclusive")
    assert [
        t.statistic,
        t.p_greater,
        bayes.equivalent,
        pair.tests["t_uncorrected"].statistic,
    ] == pytest.approx([0.7503, 0.2274, 0.4317, 2.6112], abs=5e-5)
    assert bayesian_t(corrected, margin=0, higher_is_better=True).a_better == pytest.approx(0.7726, abs=5e-5)


def test_the_automl_benchmark_with_its_two_directions_and_failed_runs():
    report = published("amlb2019_results")
    directions = [(result.metric, result.higher_is_better) for result in report.datasets]
    assert (directions.count(("auc", True)), directions.count(("log_loss", False))) == (20, 15)
    assert (report.fits.total, report.fits.failed) == (35 * 8 * 10, 201 + 25)
    assert {pair.method for pair in report.overall.comparisons} == {"sign"}
    cells = pd.read_csv(path_of("amlb2019_results")).groupby(["task", "framework"])["result"]
    whole = cells.mean()[cells.count() == 10]
    means = {
        (result.name, each.learner): each.mean for result in report.datasets for each in result.estimates
    }
    assert {cell: mean for cell, mean in means.items() if mean is not None} == pytest.approx(whole.to_dict())


def test_a_direction_flag_does_not_turn_one_of_two_known_metrics_around():
    evidence = read_scores(read_table(str(path_of("amlb2019_results"))), ScoresOptions(higher_is_better=True))
    assert not evidence.fits.query("metric == 'log_loss'")["higher_is_better"].any()
    assert "not applied" in evidence.warnings[0]
