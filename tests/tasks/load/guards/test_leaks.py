import numpy as np
import pandas as pd
import pytest

from bakeoff.tasks.report.formats import render
from bakeoff.tasks.report.render.terminal import summary_text
from tests.tasks.load.tables import independent, loaded
from tests.tasks.report.reports import report_of, scores

RANDOM = np.random.default_rng(0)
CHURNED, HALF = RANDOM.random(400) < 0.3, RANDOM.random(400) < 0.5
DATES = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(365, size=400), unit="D"))
NOTES = pd.Series([f"called about order {n}" for n in range(400)])


def warnings(closed, y=CHURNED):
    return [
        own for own in loaded(independent().assign(closed=closed, y=y)).warnings if "--drop closed" in own
    ]


@pytest.mark.parametrize("cells", [DATES, NOTES, independent(seed=1)["x0"]])
@pytest.mark.parametrize("filled", [CHURNED, CHURNED & HALF, ~CHURNED])
def test_a_column_filled_in_for_one_class_is_a_give_away(cells, filled):
    assert "filled in only for one class" in warnings(cells.where(filled))[0]


def test_a_date_filled_in_only_where_an_amount_is_not_zero_is_a_give_away():
    assert warnings(DATES.where(CHURNED), y=CHURNED * RANDOM.lognormal(size=400))


def test_a_date_that_decides_the_class_is_a_give_away():
    assert warnings(DATES + pd.to_timedelta(CHURNED * 400, unit="D"))


@pytest.mark.parametrize("filled", [HALF, np.arange(400) < 3, np.arange(400) > 3])
def test_gaps_at_random_are_no_give_away(filled):
    assert not warnings(DATES.where(filled)) and not warnings(DATES.where(filled), y=np.arange(400) % 50 == 9)


def test_a_give_away_comes_before_the_scores_in_each_report():
    report = report_of(scores({"linear": 0.2, "forest": 0.1}), warnings=tuple(warnings(DATES.where(CHURNED))))
    for text, scores_start in (
        (summary_text(report), "\n\n"),
        (render(report, "md"), "\n## "),
        (render(report, "html"), "<table"),
    ):
        assert "give the target away" in text.partition(scores_start)[0]
