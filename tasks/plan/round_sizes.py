"""How a data set's splits are divided into rounds, before any fit."""

from dataclasses import replace

from bakeoff.stats_core.rounds import FOLDS, Schedule, schedule_for
from bakeoff.tasks.analyze.stopping import looks
from bakeoff.tasks.config.checks import refusal
from bakeoff.tasks.config.config import Config
from bakeoff.tasks.model.schemes import ADAPTIVE, SCHEMES
from bakeoff.tasks.plan.dataset_plan import DatasetPlan
from bakeoff.tasks.plan.plan import Plan

SPLITS_A_ROUND = 5
"""With a budget, for a scheme that has no folds."""


def with_rounds(planned: DatasetPlan, config: Config) -> DatasetPlan:
    """The plan, with no more splits than the adaptive scheme may use."""
    if planned.splits.scheme != ADAPTIVE.name:
        return planned
    return replace(
        planned, splits=replace(planned.splits, count=FOLDS * _schedule(planned, config).max_rounds)
    )


def stops_early(planned: DatasetPlan, config: Config) -> bool:
    if planned.splits.scheme == ADAPTIVE.name:
        return _schedule(planned, config).stops_early
    return config.stop_early


def round_ends(planned: DatasetPlan, config: Config) -> tuple[int, ...]:
    """How many splits are done after each round. If nothing can end a run early, there is one round."""
    splits = planned.splits
    if splits.scheme == ADAPTIVE.name:
        step = FOLDS if stops_early(planned, config) or config.budget else len(splits)
    elif config.stop_early:
        return (*looks(splits), len(splits))
    elif config.budget and SCHEMES[splits.scheme].can_stop_early:
        step = splits.resampling.folds or SPLITS_A_ROUND
    else:
        step = len(splits)
    return (*range(step, len(splits), step), len(splits))


def check_budget(plan: Plan) -> None:
    config, place = plan.config, plan.request.place(("budget",))
    if config.budget is None:
        return
    if config.fail_if_worse or config.fail_unless_as_good:
        raise refusal(place, "a gate that was cut short could pass a worse learner. Leave the budget out.")
    if all(len(round_ends(planned, config)) == 1 for planned in plan.datasets.values()):
        problem = "these splits are fitted in one round, so a budget cannot shorten the run. Leave it out."
        raise refusal(place, problem)


def _schedule(planned: DatasetPlan, config: Config) -> Schedule:
    is_gated = config.fail_if_worse or config.fail_unless_as_good or config.baseline_run is not None
    return schedule_for(len(planned.dataset.source_rows), gate=is_gated)
