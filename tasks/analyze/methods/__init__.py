"""One method for each kind of evidence. A scheme names its method in ``tasks/split/schemes.py``."""

from bakeoff.tasks.analyze.grid import ScoreGrid
from bakeoff.tasks.analyze.methods.held_out import HeldOut
from bakeoff.tasks.analyze.methods.method import Method, OneScore
from bakeoff.tasks.analyze.methods.overlapping import FiveByTwo, OverlappingSplits
from bakeoff.tasks.analyze.methods.splits import IndependentSplits
from bakeoff.tasks.analyze.methods.time_blocks import TimeBlocks
from bakeoff.tasks.model.errors import InputError, suggest
from bakeoff.tasks.split.schemes import SCHEMES, MethodName

METHODS: dict[MethodName, type[Method]] = {
    "overlapping": OverlappingSplits,
    "five_by_two": FiveByTwo,
    "independent": IndependentSplits,
    "time_blocks": TimeBlocks,
    "held_out": HeldOut,
    "one_score": OneScore,
}


def method_for(grid: ScoreGrid) -> Method:
    name = grid.design.scheme
    if name not in SCHEMES:
        raise InputError(
            f'The scores of {grid.dataset} have the scheme "{name}", for which no test is valid. '
            + suggest(name, SCHEMES)
        )
    return METHODS[SCHEMES[name].method](grid)
