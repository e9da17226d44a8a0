"""Test results in the form that the report holds."""

import math
from dataclasses import replace

from bakeoff.stats_core.sign import SignTest
from bakeoff.stats_core.ttest import TTest
from bakeoff.tasks.model.report import Figures

NO_DIFFERENCE = Figures(statistic=0.0, p_value=1.0, p_less=1.0, p_greater=1.0)


def t_figures(test: TTest) -> Figures:
    return Figures(
        statistic=test.statistic,
        df=test.df,
        standard_error=test.standard_error,
        p_value=test.p_value,
        p_less=test.p_less,
        p_greater=test.p_greater,
    )


def sign_figures(test: SignTest, wins_are_positive: bool) -> Figures:
    """The wins are a's, while the one-sided p-values are of a minus b, as ``test`` is."""
    wins, losses = (test.wins, test.losses) if wins_are_positive else (test.losses, test.wins)
    return Figures(
        wins=wins,
        losses=losses,
        ties=test.ties,
        p_value=test.p_value,
        p_less=test.p_less,
        p_greater=test.p_greater,
    )


def z_figures(test: TTest) -> Figures:
    z = replace(test, df=math.inf)
    return Figures(statistic=z.statistic, p_value=z.p_value, p_less=z.p_less, p_greater=z.p_greater)
