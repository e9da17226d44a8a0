"""How a data set's splits are divided into rounds, before any fit."""

from dataclasses import replace

from bakeoff.stats_core.rounds import FOLDS, LOOKS
from bakeoff.tasks.config.checks import refusal
from bakeoff.tasks.config.config import Config
from bakeoff.tasks.model.messages import option
from bakeoff.tasks.plan.dataset_plan import DatasetPlan
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.split.schemes import SCHEMES
from bakeoff.tasks.split.splits import Splits

SPLITS_A_ROUND = 5
"""For a scheme that has no folds."""
FIRST_LOOK, GROWTH_BETWEEN_LOOKS = 10, 1.2
"""With ``stop_early``, in splits."""
SEEDS_AFTER_ROUNDS = (2, 3, 5, 10)
"""The first two only show whether the seed changes a learner's predictions."""


def with_rounds(planned: DatasetPlan, config: Config) -> DatasetPlan:
    """The plan, with no more splits than a scheme in rounds may use, or with one split for each seed."""
    splits = planned.splits
    if len(splits) == 1 and config.seeds != 1:
        again = replace(
            splits,
            count=config.seeds or SEEDS_AFTER_ROUNDS[-1],
            draw=lambda seed: replace(splits[0], repeat=seed),
        )
        is_random = any(learner.randomness == "possible" for learner in planned.learners.values())
        return replace(planned, splits=again, has_seeds=True) if is_random else planned
    if not SCHEMES[planned.splits.scheme].runs_in_rounds:
        return planned
    count = FOLDS * (config.rounds or LOOKS[-1])
    return replace(planned, splits=replace(planned.splits, count=count))


def stops_early(planned: DatasetPlan, config: Config) -> bool:
    """Whether the verdicts so far decide which fits are made."""
    if planned.has_seeds:
        return config.seeds is None and not _is_gated(config)
    if SCHEMES[planned.splits.scheme].runs_in_rounds:
        return config.rounds is None and not _is_gated(config)
    return config.stop_early and not _is_gated(config) and bool(looks(planned.splits))


def looks(splits: Splits) -> tuple[int, ...]:
    """The split counts after which a run may stop. Folds are only a fair sample in whole repeats."""
    if SCHEMES[splits.scheme].runs_in_rounds:
        return tuple(FOLDS * rounds for rounds in LOOKS[:-1])
    found: list[int] = []
    for done in _steps(splits):
        if done >= (found[-1] * GROWTH_BETWEEN_LOOKS if found else FIRST_LOOK):
            found.append(done)
    return tuple(found)


def round_ends(planned: DatasetPlan, config: Config) -> tuple[int, ...]:
    """How many splits are done after each round. If nothing can end a run early, there is one round."""
    splits, stops = planned.splits, stops_early(planned, config)
    if planned.has_seeds and config.seeds is None:
        return SEEDS_AFTER_ROUNDS if stops else (SEEDS_AFTER_ROUNDS[0], len(splits))
    return (*(looks(splits) if stops else _steps(splits) if config.budget else ()), len(splits))


def rounds_done(planned: DatasetPlan, config: Config, splits: int) -> int:
    if SCHEMES[planned.splits.scheme].runs_in_rounds:
        return splits // FOLDS
    return sum(end <= splits for end in round_ends(planned, config))


def check_rounds(plan: Plan) -> None:
    config, place = plan.config, plan.request.place(("budget",))
    schemes = [SCHEMES[planned.splits.scheme] for planned in plan.datasets.values()]
    if config.seeds and not any(scheme.judges_predictors for scheme in schemes):
        problem = (
            f"each split has a seed of its own already. It is for one test set, as with {option('test')}."
        )
        raise refusal(plan.request.place(("seeds",)), problem)
    if config.rounds and not any(scheme.runs_in_rounds for scheme in schemes):
        problem = (
            f"only the default scheme has rounds, but these splits are by {schemes[0].name}. Leave it out."
        )
        raise refusal(plan.request.place(("rounds",)), problem)
    if config.budget is None:
        return
    if config.has_gate:
        raise refusal(place, "a gate that was cut short could pass a worse learner. Leave the budget out.")
    if all(len(round_ends(planned, config)) == 1 for planned in plan.datasets.values()):
        problem = "these splits are fitted in one round, so a budget cannot shorten the run. Leave it out."
        raise refusal(place, problem)


def _steps(splits: Splits) -> range:
    scheme = SCHEMES[splits.scheme]
    step = scheme.fixed.get("folds") or splits.resampling.folds or SPLITS_A_ROUND
    return range(step, len(splits) if scheme.can_stop_early else 0, step)


def _is_gated(config: Config) -> bool:
    return config.has_gate or config.baseline_run is not None
