"""What the user can say about predictions that were made elsewhere."""

from typing import Annotated

from bakeoff.tasks.config.metric import Metrics
from bakeoff.tasks.config.options import AnyCase, Names, Options
from bakeoff.tasks.model.sample import Task


class PredictionsOptions(Options):
    """How to read held-out or out-of-fold predictions."""

    truth: str | None = None
    truth_file: str | None = None
    predictors: Names = ()
    id: str | None = None
    learner_column: str | None = None
    fold_column: str | None = None
    repeat_column: str | None = None
    metric: Metrics = ()
    """The first decides."""
    group: str | None = None
    by: Names = ()
    weight: str | None = None
    task: Annotated[Task | None, AnyCase] = None
    positive: str | None = None
