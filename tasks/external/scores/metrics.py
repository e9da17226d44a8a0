"""What outside scores measure: the metric that decides, each metric's direction, and its scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.tasks.external.scores.entries import Entries
from bakeoff.tasks.external.scores.names import UNNAMED_METRIC, says_percent, usual_name
from bakeoff.tasks.external.scores.options import ScoresOptions
from bakeoff.tasks.metrics import Metric, known_metric
from bakeoff.tasks.model.messages import InputError, option, quoted
from bakeoff.tasks.tables.cells.text import fold
from bakeoff.tasks.tables.table import Table

_ROUNDING = 1e-6


@dataclass(frozen=True)
class Measured:
    frame: pd.DataFrame
    """The entries with ``metric``, ``higher_is_better`` and ``decides``, and shares on [0, 1]."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def measured(table: Table, entries: Entries, options: ScoresOptions) -> Measured:
    frame, wanted = _named(entries, options.metric)
    frame, warnings = with_deciding_metric(table, _measured_only(frame), wanted)
    notes, parts = [], []
    for name, part in frame.groupby("metric", sort=False):
        metric = known_metric(str(name))
        higher = metric.higher_is_better if metric else None
        # The flag is for the deciding metric. It overrides a known direction only if one metric decides.
        flag = options.higher_is_better if part["decides"].any() else None
        if flag is not None and higher not in (None, flag):
            alone = part["decides"].sum() == frame["decides"].sum()
            side = "higher" if higher else "lower"
            outcome = (
                "The direction flag overrides that" if alone else "The direction flag is not applied to it"
            )
            warnings.append(f"For {name}, {side} is better. {outcome}.")
            metric, higher = (None, flag) if alone else (metric, higher)
        elif higher is None:
            higher = True if flag is None and entries.tool.negates_losses else flag
        if higher is None:
            if part["decides"].any():
                raise InputError(_no_direction(table, str(name), part["dataset"].nunique()))
            notes.append(f"{name} is left out, as its direction is not known.")
            continue
        names = [
            *part["column"].unique(),
            *entries.frame.get("metric", pd.Series()).reindex(part.index).dropna().unique(),
        ]
        is_said = any(map(says_percent, [*names, options.metric or ""] if name == wanted else names))
        if metric and metric.is_share and (is_said or part["score"].max() > 1 + _ROUNDING):
            part = _from_percent(table, part, metric, is_said)
            notes.append(
                f"The {name} scores are read as percent. The report and {option('margin')} use 0 to 1."
            )
        if metric:
            _refuse_out_of_range(table, part, metric)
        parts.append(part.assign(higher_is_better=higher))
    frame = pd.concat(parts)
    if wanted is None and not frame["decides"].all():
        deciding = quoted(frame["metric"][frame["decides"]].unique())
        notes.append(f"The first of several metrics decides: {deciding}. {option('metric')} picks another.")
    return Measured(frame, tuple(notes), tuple(warnings))


def _named(entries: Entries, asked: str | None) -> tuple[pd.DataFrame, str | None]:
    """The entries with each metric under its usual name, and the name of the one that was asked for."""
    frame = entries.frame if "metric" in entries.frame else entries.frame.assign(metric=UNNAMED_METRIC)
    names = {name: usual_name(name) for name in frame["metric"].unique()}
    wanted = None if asked is None else usual_name(asked)
    if wanted and fold(wanted) not in map(fold, names.values()):
        unclear = (UNNAMED_METRIC, wanted.removeprefix("neg_"))
        names = {name: wanted if usual in unclear else usual for name, usual in names.items()}
    frame = frame.assign(metric=frame["metric"].map(names))
    if not entries.tool.negates_losses:
        return frame, wanted
    # scikit-learn negates a loss, even if the user's name for it does not start with neg_.
    for name, scores in frame.groupby("metric")["score"]:
        loss = known_metric(str(name).removeprefix("neg_"))
        if loss and not loss.higher_is_better and (name != loss.name or scores.min() < 0 >= scores.max()):
            is_negated = frame["metric"] == name
            measures = frame.columns.intersection(["score", "train_score"])
            frame.loc[is_negated, measures] = 0.0 - frame.loc[is_negated, measures]
            frame.loc[is_negated, "metric"] = loss.name
            wanted = loss.name if wanted in (name, f"neg_{loss.name}") else wanted
    return frame, wanted


def _measured_only(frame: pd.DataFrame) -> pd.DataFrame:
    """The entries without the metrics that a data set does not have. Those are not failed fits."""
    # Tools write an auc of 0 for a learner that gives no probabilities.
    is_zero = (frame["metric"] == "auc") & (frame["score"].fillna(0) == 0)
    always = is_zero.groupby([frame["dataset"], frame["learner"], frame["metric"]]).transform("all")
    frame = frame.assign(score=frame["score"].mask(always), zero_auc=always & frame["score"].notna())
    scored = frame["score"].notna()
    has_metric = scored.groupby([frame["dataset"], frame["metric"]]).transform("any")
    return frame[has_metric | ~scored.groupby(frame["dataset"]).transform("any")]


def with_deciding_metric(
    table: Table, frame: pd.DataFrame, wanted: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The entries with ``decides``. Data sets without the wanted metric are left out, with a warning."""
    if wanted is None:
        first = frame.groupby("dataset", sort=False)["metric"].transform("first")
        return frame.assign(decides=frame["metric"] == first), []
    names = frame["metric"].unique()
    matching = [name for name in names if fold(name) == fold(wanted)] or [f"neg_{wanted}"]
    frame = frame.assign(decides=frame["metric"].isin(matching))
    if not frame["decides"].any():
        raise InputError(
            f'{table.name} has no scores on "{wanted}", only on {quoted(names)}. Give one of those to '
            f"{option('metric')}. If another column holds {wanted}, name it with {option('score_column')}."
        )
    kept = frame.groupby("dataset", sort=False)["decides"].transform("any")
    lacking = frame["dataset"][~kept].unique()
    warnings = [f"Data sets with no scores on {wanted} are left out: {quoted(lacking)}."]
    return frame[kept], warnings if len(lacking) else []


def _no_direction(table: Table, name: str, datasets: int) -> str:
    mixed = ' If the data sets differ in their metric, add a column "metric" instead.' * (datasets > 1)
    what = "its scores" if name == UNNAMED_METRIC else f'"{name}"'
    return (
        f"{table.name} does not say whether higher or lower is better for {what}. Give "
        f"{option('higher_is_better', True)} or {option('higher_is_better', False)}, or name a known metric "
        f"with {option('metric')}.{mixed}"
    )


def _from_percent(table: Table, part: pd.DataFrame, metric: Metric, is_said: bool) -> pd.DataFrame:
    """An accuracy above 1 can only be in percent. An error above 1 may be any loss, so the user must say."""
    scores = part["score"]
    if not is_said and not metric.higher_is_better:
        raise InputError(
            f"{table.name}: {_cell(table, part[scores > 1])}, and {metric.name} runs from 0 to 1. If the "
            f"scores are in percent, give {option('metric', f'{metric.name}_percent')}. If they are another "
            f"loss, give {option('metric', 'loss')} and {option('score_column')}."
        )
    if not is_said and (shares := scores.between(0, 1, "right")).any() and scores.max() <= 100:
        raise InputError(
            f"{table.name} may mix shares and percentages of {metric.name}: {_cell(table, part[shares])}, "
            f"but {_cell(table, part[scores > 1])}. Write them all one way. If all are in percent, give "
            f'{option("metric", f"{metric.name}_percent")}. For different metrics, add a column "metric".'
        )
    _refuse_out_of_range(table, part[scores > 100 * (1 + _ROUNDING)], metric)
    return part.assign(**{name: part[name] / 100 for name in ("score", "train_score") if name in part})


def _refuse_out_of_range(table: Table, part: pd.DataFrame, metric: Metric) -> None:
    outside = (part["score"] < metric.low - _ROUNDING) | (part["score"] > metric.high + _ROUNDING)
    if outside.any():
        negated = not metric.higher_is_better and np.all(part["score"].dropna() <= 0)
        remedy = (
            f"If these are negated, as scikit-learn's are, give {option('metric')} neg_{metric.name}."
            if negated
            else (
                f"Leave the cell empty if the fit failed; {option('learners')} and {option('score_column')} "
                "pick the columns."
            )
        )
        raise InputError(
            f"{table.name}: {_cell(table, part[outside])}, which {metric.name} cannot be. {remedy}"
        )


def _cell(table: Table, part: pd.DataFrame) -> str:
    first = part.iloc[0]
    return f'{table.place(int(first["row"]))} has {first["score"]:g} in "{first["column"]}"'
