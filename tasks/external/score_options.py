"""What the user can say about scores that were made elsewhere."""

from pydantic import Field

from bakeoff.tasks.config.options import Names, Options


class ScoresOptions(Options):
    """How to read a table of scores. What is left out is told from the table."""

    metric: str | None = None
    """The metric that decides, or the name of scores that the table does not name."""
    higher_is_better: bool | None = None
    test_size: float | None = Field(None, gt=0, lt=1)
    """The share of the rows that each split tested on."""
    independent: bool = False
    """Whether the splits share no rows at all."""
    learners: Names = ()
    dataset_column: str | None = None
    learner_column: str | None = None
    split_column: str | None = None
    repeat_column: str | None = None
    fold_column: str | None = None
    score_column: str | None = None
