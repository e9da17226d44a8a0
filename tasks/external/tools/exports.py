"""The tables that known tools write: what the general names of columns would miss or misread in each."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd

from bakeoff.tasks.external.cells import texts
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table


@dataclass(frozen=True)
class Tool:
    """Names of columns are in lower case, without punctuation, and have spaces between them."""

    name: str
    marks: str
    """A table is this tool's if it has all of these columns."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """By role, the columns that together have it. A "variant" is a setting of a learner, a "session" is one
    of several scores of a subject, and the columns of "none" are set aside."""
    outputs: str = ""
    """For predictions: how their columns begin. A column that is named for a class is one too."""
    negates_losses: bool = False
    zeros_mean_failure: bool = False
    """A row of zeros is a failed fit, and so is a 0 that its metric cannot have."""
    in_percent: str = ""
    """The metrics that it multiplies by 100, without saying so."""
    quote: str = ""
    """What the tool puts around a name, if the CSV reader does not take it off."""
    parent_rows: Callable[[Table], "pd.Series[bool]"] | None = None
    """The rows that only gather others."""


def _mlflow_parents(table: Table) -> "pd.Series[bool]":
    columns = {fold(name): name for name in table.kinds}
    parents = [texts(table, columns[name]) for name in columns if name.endswith("parentrunid")]
    return texts(table, columns["runid"]).isin([run for cells in parents for run in cells if run])


NO_TOOL = Tool("", "")
SCIKIT_LEARN = Tool("scikit-learn", "fittime scoretime", {"none": "estimator"}, negates_losses=True)
_PR_SUMMARY = {"auc": "pr_auc", "f": "f1"}
_TIDYMODELS = {"learner": "wflowid", "variant": "config", "none": "estimator preproc iter"}
_TIDYMODELS_ROWS = _TIDYMODELS | {"id": "row", "fold": "id id2"}
TOOLS = (
    SCIKIT_LEARN,
    Tool("tidymodels", "metric estimator", _TIDYMODELS | {"split": "id id2"}, in_percent="mape"),
    *(Tool("tidymodels", f"row {mark}", _TIDYMODELS_ROWS, outputs="pred") for mark in ("config", "wflowid")),
    Tool("caret", "pred obs rowindex", {"id": "rowindex", "fold": "resample"}, outputs="pred"),
    Tool(
        "mlr3",
        "learnerid resamplingid",
        {
            "split": "iteration",
            "errors": "errors",
            "none": "nr uhash warnings task learner resampling predictiontest",
        },
    ),
    Tool("mlr3", "rowids truth response", {"id": "rowids", "fold": "iteration"}, outputs="response prob"),
    Tool(
        "Weka",
        "keyscheme",
        {
            "learner": "keyscheme",
            "variant": "keyschemeoptions",
            "repeat": "keyrun",
            "n_train": "numberoftraininginstances",
            "n_test": "numberoftestinginstances",
            "fit_seconds": "elapsedtimetraining",
        },
        quote="'",
    ),
    *(
        Tool("PyCaret", marks, zeros_mean_failure=True)
        for marks in ("prec kappa mcc", "mae mse rmse r2 rmsle mape")
    ),
    Tool(
        "MLflow",
        "runid status",
        {"none": "runid experimentid artifacturi sourcetype sourcename user paramsmetric paramsscoring"},
        parent_rows=_mlflow_parents,
    ),
    Tool("Weights & Biases", "name state runtime", {"none": "id user tags created sweep"}),
    Tool("MOABB", "subject session pipeline", {"split": "subject", "session": "session", "none": "channels"}),
)


def tool_of(table: Table) -> Tool:
    spelled = {fold(name) for name in table.kinds}
    return next((tool for tool in TOOLS if spelled >= set(tool.marks.split())), NO_TOOL)


def pr_summary_columns(names: Collection[str]) -> dict[str, tuple[str, str]]:
    """The learner and metric of caret's columns AUC and F. Beside F, that AUC is of precision and recall."""
    parts = {name: name.rpartition("~") for name in names}
    learners = {learner for learner, _, metric in parts.values() if learner and fold(metric) == "f"}
    return {
        name: (learner, _PR_SUMMARY[fold(metric)])
        for name, (learner, _, metric) in parts.items()
        if learner in learners and fold(metric) in _PR_SUMMARY
    }
