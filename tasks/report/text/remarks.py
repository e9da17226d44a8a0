"""The sentences under a verdict: what it is about, what supports it, and what would settle it."""

from collections import Counter

from bakeoff.tasks.model import digits
from bakeoff.tasks.model.messages import counted, listed, option
from bakeoff.tasks.model.report import Advice, Comparison, DatasetResult, Estimate, ReportData, leaders
from bakeoff.tasks.report.text import wording
from bakeoff.tasks.split.schemes import scheme_of

MAX_SETTINGS_TOLD = 3


def on_dataset(result: DatasetResult, report: ReportData) -> tuple[str, ...]:
    return tuple(filter(None, [_tests(result, report), _scope(result), *map(_tuning, result.estimates)]))


def on_constant(result: DatasetResult) -> str:
    """It comes before the answer, which matters little if this is so."""
    if not (found := result.diagnostics) or not found.constant:
        return ""
    learner, places, label = found.leaders[0], digits.score_places(result.estimates), found.constant.label
    constant = "One prediction for all rows" if label is None else f'Always predicting "{label}"'
    scores = ", against ".join(
        digits.number(score, places) for score in (found.constant.score, result.means[learner])
    )
    return (
        f"{learner} is not shown to beat a constant on {result.name}. {constant} scores {scores} in "
        f"{result.metric}."
    )


def on_threshold(result: DatasetResult, report: ReportData) -> str:
    if not (found := result.diagnostics) or not found.threshold:
        return ""
    remedy = f" Try {option('threshold', 'tuned')}." if report.provenance.command == "run" else ""
    return (
        f'The threshold matters more than the learner: predicting "{found.positive}" from a probability of '
        f"{found.threshold.threshold:g} would improve the {result.metric} of {found.leaders[0]} by about "
        f"{digits.rough(found.threshold.gain)}.{remedy}"
    )


def on_training_size(result: DatasetResult) -> str:
    if not (trend := result.trend):
        return ""
    gap = {"unclear": "shows no clear trend"}.get(trend.gap, f"is {trend.gap}")
    rows = {
        True: "more rows still help",
        False: "more rows no longer help",
        None: "it is not clear that more rows help",
    }
    return (
        f"From {trend.start:,} to {result.curve[-1].n_train:,} training rows, the lead of {trend.leader} "
        f"over {trend.rival} {gap}, and {rows[trend.more_rows_help]} {trend.leader}."
    )


def on_all_datasets(report: ReportData) -> tuple[str, ...]:
    return tuple(filter(None, [_shared_scope(report), _tally(report)]))


def is_in_time_order(result: DatasetResult) -> bool:
    return scheme_of(result.design).has_blocks_in_time or result.design.periods is not None


def data_needed(advice: Advice, result: DatasetResult) -> str:
    """As in "2,300 rows". More rows for the same periods or groups would not help, so those come first."""
    if is_in_time_order(result):
        needed, unit = advice.periods_needed, "periods"
    elif advice.groups_needed:
        needed, unit = advice.groups_needed, "groups"
    else:
        needed, unit = advice.rows_needed, "rows"
    return f"{digits.rough(needed)} {unit}" if needed else ""


def what_would_settle(pair: Comparison, advice: Advice, result: DatasetResult, report: ReportData) -> str:
    design, in_time = result.design, is_in_time_order(result)
    goal = f"To tell {pair.a} and {pair.b} apart"
    if (needed := data_needed(advice, result)) or advice.seeds_needed:
        now = design.periods if in_time else design.groups if advice.groups_needed else result.rows
        needs = [needed + (f" instead of {now:,}" if now else "")] if needed else []
        needs += [f"{advice.seeds_needed} seeds"] if advice.seeds_needed else []
        text = f"{goal}, you would need roughly {', and '.join(needs)}"
        text += f" (for an 80% chance to find a gap of {digits.rough(advice.gap)})." if advice.gap else "."
        if needed and not result.curve:
            curve = (
                f": {option('curve', True)} shows whether it does"
                if report.provenance.command == "run"
                else ""
            )
            text += f" That assumes that the gap stays as it is{curve}."
    else:
        text = f"{goal}, you would need {'a longer history' if in_time else 'more data'}."
        if advice.detectable_gap is not None:
            text += f" This run can find gaps of about {digits.rough(advice.detectable_gap)} or more."
    if pair.method == "seeds" and needed:
        return f"{text} More seeds alone would not be enough."
    if in_time or design.seeds or scheme_of(design).judges_predictors:
        return text
    if not advice.more_splits_help:
        return f"{text} More splits are unlikely to help."
    limit = f" (up to about {advice.splits_needed})" if advice.splits_needed else ""
    return f"{text} More than these {pair.splits} splits{limit} may be enough too."


def _scope(result: DatasetResult) -> str:
    design = result.design
    if design.seeds:
        seeds = sorted({estimate.seeds or 1 for estimate in result.estimates})
        count = f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else seeds[0]
        return f"Each score is a mean over {count} seeds" + (
            f", on {design.n_test * design.splits:,} test rows." if design.n_test else "."
        )
    if wording.subject_noun(result) == "predictor":
        who = "The predictor" if len(result.estimates) == 1 else "Each predictor"
        trained = f"trained on {design.n_train:,} rows and " if design.n_train else ""
        rows = f"{design.n_test:,} held-out rows" if design.n_test else "held-out rows"
        other = "" if scheme_of(design).has_item_scores else ". Other training rows could give another result"
        return f"{who} was {trained}tested on {rows}{other}."
    if scheme_of(design).has_blocks_in_time:
        return f"Each model was trained on earlier rows, and tested on one of {design.splits} blocks in time."
    if design.n_train:
        size = f"{design.n_train:,} of the {result.rows:,}" if result.rows else f"{design.n_train:,}"
    elif design.test_share:
        size = f"{1 - design.test_share:.0%} of the"
    else:
        return ""
    made = [estimate.splits + estimate.failed for estimate in result.estimates]
    splits = counted(max(made), "split") if min(made) == max(made) else f"{min(made)} to {max(made)} splits"
    return f"Each model was trained on {size} rows, over {splits}."


def _shared_scope(report: ReportData) -> str:
    shares = [1 - share for result in report.datasets if (share := result.design.test_share)]
    if len(shares) < len(report.datasets):
        return ""
    ends = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))))
    return f"Each model was trained on {ends} of its data set's rows."


def _tests(result: DatasetResult, report: ReportData) -> str:
    """The deciding test of the pair that matters most, and its counts where they could show a winner."""
    two, alpha = set(leaders(result.means, report.baseline)[:2]), report.alpha
    pair = next((pair for pair in result.comparisons if {pair.a, pair.b} == two), None)
    if pair is None or pair.verdict == "tied" or pair.method not in pair.tests:
        return ""
    text = f"{pair.a} vs {pair.b}: {wording.adjusted_p(pair, alpha, result.design.scheme)}."
    if mcnemar := pair.tests.get("mcnemar"):
        without_ties = mcnemar.model_copy(update={"ties": None})
        return f"{text} {wording.win_counts(pair, without_ties, 'alone was right', 'row')}."
    signs = pair.tests.get("sign")
    if signs is None or signs.smallest_p is None or signs.smallest_p >= alpha or pair.method == "sign":
        return text
    counts = wording.win_counts(pair, signs, "scored better", "split")
    return f"{text} {counts} (sign test, {digits.p_equals(signs.p_value, alpha)})."


def _tuning(estimate: Estimate) -> str:
    """What a tuned learner chose, and how often; and its threshold."""
    told = []
    for chosen in estimate.chosen[:MAX_SETTINGS_TOLD]:
        values = ", ".join(f"{name}={value}" for name, value in chosen.params.items())
        told.append(f"{values} in {counted(chosen.fits, 'fit')}")
    if rest := sum(chosen.fits for chosen in estimate.chosen[MAX_SETTINGS_TOLD:]):
        told.append(f"other values in {counted(rest, 'fit')}")
    sentences = [f"Tuning {estimate.learner} chose {'; '.join(told)}."] if told else []
    if estimate.threshold is not None:
        sentences.append(f"The mean threshold of {estimate.learner} was {digits.rough(estimate.threshold)}.")
    return " ".join(sentences)


def _tally(report: ReportData) -> str:
    verdicts = Counter(
        "with a winner" if wording.has_winner(pair.verdict) else pair.verdict
        for result in report.datasets
        for pair in result.comparisons
    )
    if not verdicts:
        return ""
    total, winners = verdicts.total(), verdicts.pop("with a winner", 0)
    counts = [f"{winners:,} had a winner"]
    counts += [f"{n:,} {'was' if n == 1 else 'were'} {verdict}" for verdict, n in verdicts.most_common()]
    return f"Of the {total:,} comparisons on single data sets, {listed(counts)}."
