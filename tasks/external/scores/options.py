"""What the user can say about scores that were made elsewhere."""

from pydantic import Field

from bakeoff.tasks.config.options import Names, Options


class ScoresOptions(Options):
    """How to read a table of scores. What is not given is taken from the column names."""

    metric: str | None = None
    """The metric that decides, or the name of scores that the table does not name."""
    higher_is_better: bool | None = None
    test_size: float | None = Field(None, gt=0, lt=1)
    """The share of the rows that each split tested on."""
    independent: bool = False
    """Whether the splits share no rows at all."""
    same_rows: bool = False
    """Whether the repeats or seeds were all tested on the same rows."""
    learners: Names = ()
    dataset_column: str | None = None
    learner_column: Names = ()
    """One column, or several that together name a learner."""
    split_column: str | None = None
    repeat_column: str | None = None
    fold_column: str | None = None
    score_column: str | None = None
