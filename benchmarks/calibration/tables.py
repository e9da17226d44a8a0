"""The study's figures as Markdown tables. Rates are in percent."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from bakeoff.stats_core.rounds import MIN_ROWS_TO_STOP_EARLY
from benchmarks.calibration.cell import Cell
from benchmarks.calibration.figures import monte_carlo_error
from benchmarks.calibration.trials import FLOOR, OURS, OWN_SCORE, PEERS

Row = dict[str, str]


def markdown(title: str, rows: Sequence[Mapping[str, str]]) -> str:
    """Empty columns are left out, and so is the design where all rows have the default."""
    columns = [name for name in rows[0] if any(row[name] not in ("", "adaptive") for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in rows)]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def cell_rows(cell: Cell, figures: pd.DataFrame) -> Iterator[Row]:
    """A row for each metric. Of several pairs it has the worst rates, the median width and the mean power."""
    for metric, own in figures.groupby("metric", sort=False):
        of = {rule: own[own["rule"] == rule] for rule in (OURS, OWN_SCORE, *PEERS)}
        ours, old, trials = of[OURS], of[FLOOR], int(own["trials"].max())
        stops = cell.stop_early or (cell.is_default and cell.rows >= MIN_ROWS_TO_STOP_EARLY)
        yield _labels(cell, trials, str(metric)) | {
            "False winners": _with_error(ours["false"].max(), trials),
            "Peers": _joined(*(_percent(of[peer]["false"].max(), 1) for peer in PEERS)),
            "Gap covered": _joined(_percent(ours["covered"].min()), _percent(old["covered"].min())),
            "Score covered": _percent(of[OWN_SCORE]["covered"].min()),
            "Width": _joined(_number(ours["width"].median()), _number(old["width"].median())),
            "Power": _powers(ours, old),
            "Fits": f"{ours['fits'].mean():.1f}" if stops else "",
        }


def pair_rows(figures: pd.DataFrame) -> Iterator[Row]:
    """A row for each pair of learners, over all the populations and metrics."""
    for pair, own in figures[figures["rule"] != OWN_SCORE].groupby("pair", sort=False):
        ours, old = (own[own["rule"] == rule] for rule in (OURS, FLOOR))
        yield {
            "Pair": str(pair),
            "False winners": _joined(_percent(ours["false"].mean(), 1), _percent(old["false"].mean(), 1)),
            "Gap covered": _joined(_percent(ours["covered"].mean()), _percent(old["covered"].mean())),
            "Width": _joined(_number(ours["width"].median()), _number(old["width"].median())),
            "Power": _powers(ours, old),
        }


def family_row(cell: Cell, figures: Mapping[str, float]) -> Row:
    return _labels(cell, int(figures["trials"]), cell.metrics[0]) | {
        "Any false winner": _with_error(figures["false"], figures["trials"]),
        "Best kept": _percent(figures["best_kept"], 1),
        "Loss within bound": _percent(figures["loss_held"], 1),
        "Learners kept": f"{figures['kept']:.1f}",
        "Gaps found": _percent(figures["found"]),
        "Fits": f"{figures['fits']:.1f}",
    }


def advice_row(cell: Cell, figures: Mapping[str, float]) -> Row:
    return _labels(cell, int(figures["trials"]), cell.metrics[0]) | {
        "Detectable gap": f"{figures['detectable']:.2g}",
        "Power at that gap": _with_error(figures["power_at_gap"], figures["trials"]),
        "Smaller gap": f"{figures['gap']:.2g}",
        "Rows advised": f"{figures['rows']:,}",
        "Power with those rows": _with_error(figures["power_with_rows"], figures["trials"]),
    }


def splits_advice_row(cell: Cell, counts: Mapping[str, int]) -> Row:
    return _labels(cell, counts["trials"], cell.metrics[0]) | {
        "Told that splits help": str(counts["help"]),
        "Of those, won": str(counts["help, won"]),
        "Told that they do not": str(counts["no help"]),
        "Of these, won": str(counts["no help, won"]),
    }


def _labels(cell: Cell, trials: int, metric: str) -> Row:
    return {
        "Design": cell.design,
        "Data": cell.world,
        "Rows": f"{cell.rows:,}",
        "Learners": cell.label,
        "Metric": metric,
        "Trials": f"{trials:,}",
    }


def _powers(ours: pd.DataFrame, old: pd.DataFrame) -> str:
    rates = (ours["power"].mean(), old["power"].mean(), ours["limit_power"].mean())
    return _joined(*map(_percent, rates))


def _joined(*parts: str) -> str:
    """A figure that is missing between others is shown as a dash."""
    return " / ".join(part or "-" for part in parts).removesuffix(" / -") if any(parts) else ""


def _percent(share: float, digits: int = 0) -> str:
    return "" if math.isnan(share) else f"{100 * share:.{digits}f}"


def _with_error(share: float, trials: float) -> str:
    return f"{_percent(share, 1)} ±{_percent(monte_carlo_error(share, trials), 1)}"


def _number(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.2f}"
