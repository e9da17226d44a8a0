"""The line that tells the user what was read from a table of scores."""

import pandas as pd

from bakeoff.tasks.external.score_entries import Entries
from bakeoff.tasks.load.table import Table
from bakeoff.tasks.model.phrases import counted, listed, quoted


def reading_line(scores: pd.DataFrame, tool: str, averaged: list[str], aside: list[str]) -> str:
    """``averaged`` has the roles, such as ``seed``, whose scores were replaced by their mean."""
    deciding = scores[scores["decides"]]
    learners, datasets = deciding["learner"].unique(), deciding["dataset"].unique()
    splits = deciding.groupby("dataset")["split"].nunique()
    per_dataset = counted(splits.max(), "split") if splits.max() > 1 else "one score"
    directions = deciding.drop_duplicates("metric").set_index("metric")["higher_is_better"]
    metrics = (f"{name} ({'higher' if higher else 'lower'} is better)" for name, higher in directions.items())
    return "".join(
        [
            f"Read {counted(len(learners), 'learner')} ({listed(learners)})",
            f" from the results of {tool}" if tool else "",
            f" on {counted(len(datasets), 'data set')} ({listed(datasets, 3)}),",
            f" with {'up to ' if splits.nunique() > 1 else ''}{per_dataset}",
            " each" if len(datasets) > 1 else "",
            f", averaged over {listed(f'{role}s' for role in averaged)}" if averaged else "",
            f", by {listed(metrics)}.",
            f" Set aside: {'; '.join(aside)}." if aside else "",
        ]
    )


def set_aside(table: Table, entries: Entries, used: pd.DataFrame) -> list[str]:
    """A phrase for each part of the table that is not among the ``used`` entries."""
    read = {*used["column"], *(name for names in entries.roles.values() for name in names)}
    datasets = entries.frame.get("dataset", pd.Series())
    unused = {
        "column": [name for name in table.kinds if name not in read],
        "data set": datasets[~datasets.isin(used["dataset"])].unique().tolist(),
    }
    phrases = [
        f"the {noun}{'s' * (len(names) > 1)} {quoted(names)}" for noun, names in unused.items() if names
    ]
    return [*phrases, *entries.set_aside]
