"""Metrics that one or two rows decide, such as the largest error or the median one."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bakeoff
from bakeoff.tasks.model.rows import Prediction, Target
from bakeoff.tasks.store.record import read_evidence
from bakeoff.tasks.store.side_files import OWN_VALUES
from tests.tasks.analyze.heldout_evidence import holdout
from tests.tasks.analyze.score_tables import pair_of, report_of

ROWS = 201
LARGEST = bakeoff.metric(lambda y, said: np.abs(y - said).max(), name="largest", higher_is_better=False)
MEDIAN = bakeoff.metric(lambda y, said: np.median(np.abs(y - said)), name="middle", higher_is_better=False)


def of_errors(metric, a, b):
    return pair_of(holdout(metric, Target(np.zeros(ROWS)), {"a": Prediction(a), "b": Prediction(b)}))


def test_one_row_does_not_name_a_winner_by_the_largest_error():
    a, b = np.random.default_rng(0).normal(size=(2, ROWS))
    a[0], b[0] = 20, 100
    assert of_errors(LARGEST, a, b).verdict == "inconclusive"


def test_errors_that_are_larger_throughout_do():
    a, b = np.random.default_rng(0).normal(size=(2, ROWS))
    assert of_errors(LARGEST, a, 5 * b).verdict == "a_better"


def stored(folder, truth, predictions, **options):
    report = bakeoff.compare_predictions(truth, predictions, metric=MEDIAN, store=folder, **options)
    (manifest,) = folder.rglob("run.json")
    return report.to_dict()["datasets"][0]["comparisons"][0], manifest.parent


def test_with_seeds_a_median_that_has_close_neighbours_keeps_its_variance(tmp_path):
    random = np.random.default_rng(0)
    errors = np.sort(random.random((2, ROWS)))
    errors[:, 99:102] = errors[:, 100:101]
    truth, errors = random.normal(size=ROWS), random.permuted(errors, axis=1)
    table = pd.concat(
        pd.DataFrame(
            {
                "id": range(ROWS),
                "seed": seed,
                "y": truth,
                "a": truth + errors[0] + seed / 1e4,
                "b": truth + errors[1],
            }
        )
        for seed in range(3)
    )
    pair, folder = stored(tmp_path, table["y"], table[["a", "b"]], id=table["id"], seed_column=table["seed"])
    # The median of n uniform numbers has a beta distribution.
    true_error = 2**0.5 * stats.beta.std(101, 101)
    assert pair["method"] == "seeds"
    assert pair["tests"]["seeds"]["standard_error"] == pytest.approx(true_error, rel=0.4)
    assert pair_of(read_evidence(folder)).interval == pytest.approx(pair["interval"])


def test_one_test_set_is_judged_again_without_the_code_of_your_metric(tmp_path):
    truth, a, b = np.random.default_rng(0).normal(size=(3, ROWS))
    pair, folder = stored(tmp_path, truth, {"a": truth + a, "b": truth + 2 * b})
    again = pair_of(read_evidence(folder))
    assert again.verdict == "a_better" and again.interval == pytest.approx(pair["interval"])
    (folder / OWN_VALUES).unlink()
    assert any(
        "without the code of the metric middle" in text for text in report_of(read_evidence(folder)).warnings
    )
