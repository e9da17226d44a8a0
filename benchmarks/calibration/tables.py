"""The study's figures as Markdown tables. Rates are in percent."""

import math
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from benchmarks.calibration.cell import Cell
from benchmarks.calibration.figures import monte_carlo_error
from benchmarks.calibration.rivals import RIVALS
from benchmarks.calibration.trials import OURS, OWN_SCORE, TEN_ROUNDS

Row = dict[str, str]


def markdown(title: str, rows: Sequence[Mapping[str, str]]) -> str:
    """Empty columns are left out, and so is the design where all rows have the default."""
    columns = [name for name in rows[0] if any(row[name] not in ("", "adaptive") for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in rows)]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def cell_rows(cell: Cell, figures: pd.DataFrame) -> Iterator[Row]:
    """A row for each metric. Of several pairs it has the worst rates, the median width and the mean power."""
    for metric, own in figures.groupby("metric", sort=False):
        of = {rule: own[own["rule"] == rule] for rule in (OURS, OWN_SCORE, *RIVALS)}
        ours, trials = of[OURS], int(own["trials"].max())
        yield _labels(cell, trials, str(metric)) | {
            "False winners": _with_error(ours["false"].max(), trials),
            "Rivals": _joined(*(_percent(of[rival]["false"].max()) for rival in RIVALS)),
            "Gap covered": _percent(ours["covered"].min()),
            "Score covered": _percent(of[OWN_SCORE]["covered"].min()),
            "Width": _number(ours["width"].median()),
            "Power": _joined(_percent(ours["power"].mean()), _percent(ours["limit_power"].mean())),
            "Fits": f"{ours['fits'].mean():.0f}" if cell.stop_early or cell.is_default else "",
        }


def rule_rows(figures: pd.DataFrame) -> Iterator[Row]:
    """A row for each test, over all the populations, pairs and metrics."""
    for rule in (OURS, TEN_ROUNDS, *RIVALS):
        if not (own := figures[figures["rule"] == rule]).empty:
            yield {
                "Test": rule,
                "False winners: mean / worst": _joined(
                    *(_percent(own["false"].agg(how), 1) for how in ("mean", "max"))
                ),
                "Gap covered": _percent(own["covered"].mean()),
                "Width": _number(own["width"].median()),
                "Power": _percent(own["power"].mean()),
                "Fits": _number(own["fits"].mean(), 0),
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
        "Planted gap": f"{figures['planted']:.2g}",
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


def _joined(*parts: str) -> str:
    """A figure that is missing between others is shown as a dash."""
    return " / ".join(part or "-" for part in parts).rstrip(" /-")


def _percent(share: float, digits: int = 0) -> str:
    return "" if math.isnan(share) else f"{100 * share:.{digits}f}"


def _with_error(share: float, trials: float) -> str:
    return f"{_percent(share, 1)} ±{_percent(monte_carlo_error(share, trials), 1)}"


def _number(value: float, digits: int = 2) -> str:
    return "" if math.isnan(value) else f"{value:.{digits}f}"
