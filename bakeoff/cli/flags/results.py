"""The commands that compare results that were made elsewhere."""

from bakeoff.cli.flags.command import NAME_AND_STORE, VERDICT, Command, Flags
from bakeoff.cli.flags.table import MEANING, READING

_SCORES: Flags = {
    "--metric M": "the metric that the scores are, or the one to use of several",
    "--higher-is-better": "the direction, for a metric that bakeoff does not know",
    "--lower-is-better": "the other direction",
    "--test-size SHARE": "the share of rows that each split tested on",
    "--independent": "the splits share no rows",
    "--same-rows": "the repeats or seeds were all tested on the same rows",
    "--learners A,B,...": "compare only these",
    "--learner-column COL,...": "the column that names the learner, or several that name it together",
} | {
    f"--{role}-column COL": f"the column that holds the {role}"
    for role in ("dataset", "split", "repeat", "fold", "score")
}
_LEARNER_COLUMN: Flags = {"--learner-column COL": "in a long table, the column that names the model"}
_SEEDS_AND_TIME: Flags = {
    "--seed-column COL": "the seed that a model was trained with (default: a column called seed or run)",
    "--time COL": "the rows are in time order by this column, as forecasts are",
    "--independent-rows": "treat the rows as independent, even if they share an id or follow a date",
}
_PREDICTIONS: Flags = {
    "--truth COL...": "the column of true outcomes; repeat the flag for several targets",
    "--truth-file FILE": "the file that has the true outcomes, where several have that column",
    "--predictors A,B,...": "the predictors or their columns (default: all that look like predictions)",
    "--id COL": "the column that matches rows between files, models and repeats",
    **_LEARNER_COLUMN,
    "--fold-column COL": "for out-of-fold predictions, the fold in which the row was tested",
    "--repeat-column COL": "the repeat of the cross-validation",
    "--metric M,...": "names, scikit-learn's scorers or file.py:name; the first decides",
    **MEANING,
    "--weight COL": "how much each row counts",
    **_SEEDS_AND_TIME,
}
_ITEMS: Flags = {
    "--id COL": "the column that names the item",
    "--score-column COL,...": "the column of scores; of several, the first that a file has",
    **_LEARNER_COLUMN,
    "--learners A,B,...": "the models to compare; in a wide table, their columns",
    "--dataset-column COL": "the column that names the benchmark",
    "--repeat-column COL": "the column that numbers an item's samples, which are averaged",
    "--group COL": "items that share this column's value belong together, as those on one passage do",
    "--fold-column COL": "under cross-validation, the fold in which the item was tested",
    **_SEEDS_AND_TIME,
    "--filter NAME": "for lm-evaluation-harness logs with several filters, the one to read",
    "--higher-is-better": "higher scores are better",
    "--lower-is-better": "lower scores are better",
}

COMMANDS = {
    "scores": Command(
        "analyse scores that were made elsewhere",
        "FILE...",
        {"scores": _SCORES, "verdict": VERDICT, "output": NAME_AND_STORE, "reading the file": READING},
        "results",
    ),
    "predictions": Command(
        "compare models by their held-out or out-of-fold predictions",
        "FILE...",
        {
            "predictions": _PREDICTIONS,
            "verdict": VERDICT,
            "output": NAME_AND_STORE,
            "reading the file": READING,
        },
        "results",
        required=("--truth",),
    ),
    "items": Command(
        "compare models or prompts by a score for each test item",
        "FILE...",
        {"items": _ITEMS, "verdict": VERDICT, "output": NAME_AND_STORE, "reading the file": READING},
        "results",
    ),
}
