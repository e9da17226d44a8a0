"""Statistics for comparing learners, on NumPy and SciPy alone: arrays in, named results out.

>>> import numpy as np
>>> from bakeoff.stats_core import corrected_t, decide
>>> test = corrected_t(np.array([2, 1, 3, 0, 2, -1, 4, 2, 1, 2]) / 100, test_to_train=0.4 / 0.6)
>>> decide(test, alpha=0.05, margin=0.01, higher_is_better=True).verdict
'inconclusive'
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bakeoff.stats_core.across_datasets import mean_over_datasets, relative_gains, win_shares
    from bakeoff.stats_core.bayes import Posterior, bayesian_t
    from bakeoff.stats_core.bootstrap import bootstrap_t, effective_df, paired_bootstrap
    from bakeoff.stats_core.choice import BestLearners, choose
    from bakeoff.stats_core.five_by_two import FTest, five_by_two_f, five_by_two_t
    from bakeoff.stats_core.groups import per_group
    from bakeoff.stats_core.jackknife import jackknife_blocks, jackknife_values
    from bakeoff.stats_core.mcnemar import McNemarTest
    from bakeoff.stats_core.multiplicity import StepDown, holm, step_down
    from bakeoff.stats_core.outside_scores import (
        SpreadPrior,
        outlier_factor,
        scores_test,
        spread_prior,
        training_factor,
    )
    from bakeoff.stats_core.power import detectable_gap, growth_needed, splits_needed
    from bakeoff.stats_core.proportion import (
        balanced_size,
        exact_interval,
        wald_interval,
        wilson_interval,
        wilson_shaped_interval,
    )
    from bakeoff.stats_core.ranks import FriedmanTest, critical_difference, friedman, tied_ranks
    from bakeoff.stats_core.rounds import Schedule, allow_for_looks, could_settle, pair_state, schedule_for
    from bakeoff.stats_core.row_summary import (
        NoRowTestError,
        RowSummary,
        SplitLayout,
        block_kurtosis,
        split_layout,
        summarise,
    )
    from bakeoff.stats_core.row_variance import row_test
    from bakeoff.stats_core.seeds import SeededMean, shared_error
    from bakeoff.stats_core.serial import drift_test, long_run_error, runs_in_time, slow_error, time_test
    from bakeoff.stats_core.sign import SignTest, is_constant, paired_differences, sign_test, smallest_sign_p
    from bakeoff.stats_core.standings import Standings, compare_losses, decide_all
    from bakeoff.stats_core.ttest import (
        TTest,
        corrected_t,
        critical_value,
        is_too_skewed,
        loss_interval,
        one_sample_t,
        paired_t,
        standard_deviation,
        z_test,
    )
    from bakeoff.stats_core.two_part import TwoPartTest, allow_for_few_rows, allow_for_tails, as_two_part
    from bakeoff.stats_core.unpaired import UnpairedTest, unpaired_test
    from bakeoff.stats_core.verdict import (
        Decision,
        GapTest,
        bonferroni,
        decide,
        decide_without_interval,
        default_margin,
        family_level,
        interval_verdict,
    )
    from bakeoff.stats_core.wilcoxon import SignedRankTest, wilcoxon_test

__all__ = [
    "BestLearners",
    "Decision",
    "FTest",
    "FriedmanTest",
    "GapTest",
    "McNemarTest",
    "NoRowTestError",
    "Posterior",
    "RowSummary",
    "Schedule",
    "SeededMean",
    "SignTest",
    "SignedRankTest",
    "SplitLayout",
    "SpreadPrior",
    "Standings",
    "StepDown",
    "TTest",
    "TwoPartTest",
    "UnpairedTest",
    "allow_for_few_rows",
    "allow_for_looks",
    "allow_for_tails",
    "as_two_part",
    "balanced_size",
    "bayesian_t",
    "block_kurtosis",
    "bonferroni",
    "bootstrap_t",
    "choose",
    "compare_losses",
    "corrected_t",
    "could_settle",
    "critical_difference",
    "critical_value",
    "decide",
    "decide_all",
    "decide_without_interval",
    "default_margin",
    "detectable_gap",
    "drift_test",
    "effective_df",
    "exact_interval",
    "family_level",
    "five_by_two_f",
    "five_by_two_t",
    "friedman",
    "growth_needed",
    "holm",
    "interval_verdict",
    "is_constant",
    "is_too_skewed",
    "jackknife_blocks",
    "jackknife_values",
    "long_run_error",
    "loss_interval",
    "mean_over_datasets",
    "one_sample_t",
    "outlier_factor",
    "pair_state",
    "paired_bootstrap",
    "paired_differences",
    "paired_t",
    "per_group",
    "relative_gains",
    "row_test",
    "runs_in_time",
    "schedule_for",
    "scores_test",
    "shared_error",
    "sign_test",
    "slow_error",
    "smallest_sign_p",
    "split_layout",
    "splits_needed",
    "spread_prior",
    "standard_deviation",
    "step_down",
    "summarise",
    "tied_ranks",
    "time_test",
    "training_factor",
    "unpaired_test",
    "wald_interval",
    "wilcoxon_test",
    "wilson_interval",
    "wilson_shaped_interval",
    "win_shares",
    "z_test",
]


def __getattr__(name: str) -> object:
    # Found on first use, so that a worker which only needs the array types never imports SciPy.
    if name in __all__:
        for module in pkgutil.iter_modules(__path__):
            members = vars(importlib.import_module(f"{__name__}.{module.name}"))
            if name in members:
                return members[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
