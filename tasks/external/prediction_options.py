"""What the user can say about predictions that were made elsewhere."""

from typing import Annotated

from bakeoff.tasks.config.options import AnyCase, Names, Options
from bakeoff.tasks.model.sample import Task


class PredictionsOptions(Options):
    """How to read predictions of held-out rows."""

    truth: str | None = None
    predictors: Names = ()
    metric: Names = ()
    """The first decides."""
    group: str | None = None
    task: Annotated[Task | None, AnyCase] = None
    positive: str | None = None
