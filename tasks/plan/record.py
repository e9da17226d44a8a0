"""From a run's fits to all that is stored of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bakeoff.tasks.model.messages import counted, merged
from bakeoff.tasks.plan.curve import with_curve
from bakeoff.tasks.plan.evidence import evidence_of, fitted_once, in_plan_order
from bakeoff.tasks.plan.jobs import Fit, Job
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.plan.provenance import evaluated_learners, provenance, resolved_config
from bakeoff.tasks.plan.rounds import Round, wanted_round, with_skipped
from bakeoff.tasks.privacy.full_text import FullTexts
from bakeoff.tasks.store.parquet import Origin
from bakeoff.tasks.store.record import FitCounts, Record

MAX_OUTPUTS = 200


def record_of(plan: Plan, fits: Sequence[Fit]) -> Record:
    cut_short = _cut_short(plan, fits) if plan.config.budget else []
    for_curve = [fit for fit in fits if fit.job.divisor > 1]
    fits = in_plan_order(plan, with_skipped(plan, [fit for fit in fits if fit.job.divisor == 1]))
    evidence = with_curve(evidence_of(plan, fits), plan, for_curve)
    if cut_short:
        rounds = counted(min(wanted.done for wanted in cut_short), "round")
        warning = (
            f"The budget of {plan.config.budget} ended the run after {rounds}, so more fits may settle more. "
            "Run the same command again, or with a larger budget: it goes on from the stored fits."
        )
        evidence = replace(evidence, warnings=(warning, *evidence.warnings))
    once = fitted_once(plan, fits)
    fits = [fit for fit in fits if not fit.job.split or (fit.job.dataset, fit.job.learner) not in once]
    planned = plan.fits - sum(plan.datasets[dataset].fits_of(learner) - 1 for dataset, learner in once)
    tried = [fit for fit in (*fits, *for_curve) if fit.scores[0].status != "skipped"]
    reused = sum(fit.reused for fit in tried)
    return Record(
        name=plan.config.name,
        evidence=evidence,
        analysis=plan.config.analysis,
        provenance=provenance(plan),
        earlier=plan.earlier,
        effort=FitCounts(computed=len(tried) - reused, reused=reused, saved=planned - len(fits)),
        config=resolved_config(plan, plan.request.folder.absolute()),
        origins={
            name: Origin(each.dataset.source_rows, each.trained) for name, each in plan.datasets.items()
        },
        output=_output_log([*fits, *for_curve]),
        full_texts=_full_texts(fits, evidence.warnings),
        permissions=plan.permissions,
        cut_short=bool(cut_short),
        learners=tuple(evaluated_learners(plan, fits)),
    )


def _cut_short(plan: Plan, fits: Sequence[Fit]) -> list[Round]:
    """The rounds that the budget left out."""
    wanted = (wanted_round(plan, name, [f for f in fits if f.job.dataset == name]) for name in plan.datasets)
    return [coming for coming in wanted if coming.jobs]


def _full_texts(fits: Sequence[Fit], warnings: Sequence[str]) -> FullTexts:
    def masked(notes: Iterable[str]) -> dict[str, str]:
        return {text: note.full for text, note in merged(notes).items() if note.full != text}

    errors: dict[str, dict[str, list[str]]] = {}
    for score in (score for fit in fits for score in fit.scores if score.error):
        errors.setdefault(score.dataset, {}).setdefault(score.learner, []).append(score.error or "")
    failures = {
        dataset: {learner: masked(texts) for learner, texts in by_learner.items()}
        for dataset, by_learner in errors.items()
    }
    return FullTexts(failures=failures, warnings=masked(warnings))


def _output_log(fits: Sequence[Fit]) -> str:
    """What the learners printed, each text once. Every learner's first text and all failures are kept."""
    texts: dict[tuple[str, str, str], Job] = {}
    learners_seen = set()
    for fit in (fit for fit in fits if fit.output):
        learner = fit.job.dataset, fit.job.learner
        if fit.failure or learner not in learners_seen or len(texts) < MAX_OUTPUTS:
            texts.setdefault((*learner, fit.output), fit.job)
        learners_seen.add(learner)
    return "".join(
        f"--- {job.learner} · {job.dataset} · split {job.split}\n{text}\n"
        for (*_, text), job in texts.items()
    )
