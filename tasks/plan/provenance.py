"""What it takes to repeat a run, and to tell whether a learner is still the one that it evaluated."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bakeoff.tasks.config.config import located
from bakeoff.tasks.config.learner import LearnerSpec
from bakeoff.tasks.config.metric import located_metric
from bakeoff.tasks.learners.learner import Read, Reads
from bakeoff.tasks.model.fingerprint import Fingerprint
from bakeoff.tasks.model.report import Provenance
from bakeoff.tasks.model.rows import Rows
from bakeoff.tasks.plan.jobs import Fit
from bakeoff.tasks.plan.plan import Plan
from bakeoff.tasks.privacy.parameters import public_object
from bakeoff.tasks.privacy.redact import redact
from bakeoff.tasks.store.record import read_json
from bakeoff.tasks.store.side_files import LEARNERS, EvaluatedLearner, EvaluatedLearners


def provenance(plan: Plan) -> Provenance:
    keys: dict[str, set[str]] = {}
    for planned in plan.datasets.values():
        for name, learner in planned.learners.items():
            keys.setdefault(name, set()).add(learner.key or "")
    return Provenance(
        started=plan.started.isoformat(timespec="seconds"),
        command="run",
        seed=plan.config.resampling.seed,
        config=resolved_config(plan, folder=None),
        data={name: planned.dataset.fingerprint for name, planned in plan.datasets.items()},
        learners={name: learner_fingerprint(key) for name, key in keys.items()},
        versions=plan.versions,
    )


def learner_fingerprint(keys: Iterable[str | None]) -> str:
    """From the keys that a learner has on a run's data sets."""
    return hashlib.sha256(repr(sorted({key or "" for key in keys})).encode()).hexdigest()


def resolved_config(plan: Plan, folder: Path | None) -> dict[str, Any]:
    """The config as anyone may see it: for reports, ``config.yaml`` and Prefect's flow parameters.

    It has the defaults that its data sets share. Paths start from ``folder``, or are as typed.
    """
    config, plans = plan.config, plan.datasets.values()
    datasets = {}
    for name, spec in config.datasets.items():
        path = spec.path if folder is None or name in plan.in_memory.datasets else located(spec.path, folder)
        task = plan.datasets[name].dataset.rows.target.task
        datasets[name] = spec.model_dump(exclude_defaults=True) | {"path": path, "task": task}
        if folder is not None and "test" in datasets[name]:
            datasets[name]["test"] = located(datasets[name]["test"], folder)
    asked = ([metric.source or metric.name for metric in planned.metrics] for planned in plans)
    metrics = _shared(asked, config.metric)
    resampling = _shared((planned.splits.resampling for planned in plans), config.resampling)
    rest = config.model_dump(exclude_defaults=True, exclude={"datasets", "learners", "metric", "resampling"})
    resolved = {
        "name": config.name,
        "datasets": datasets,
        "learners": {name: _learner(spec, folder) for name, spec in config.learners.items()},
        "metric": [text if folder is None else located_metric(text, folder) for text in metrics],
        "resampling": resampling.model_dump(exclude_none=True),
        "alpha": config.alpha,
    }
    return dict(redact(resolved | rest))


def _shared(values: Iterable[Any], otherwise: Any) -> Any:
    first, *others = values
    return first if all(other == first for other in others) else otherwise


def _learner(spec: LearnerSpec, folder: Path | None) -> dict[str, Any]:
    others = {
        key: value for key, value in spec if key != "use" and value != LearnerSpec(use="").__dict__[key]
    }
    if isinstance(spec.use, str):
        file, _, name = spec.use.rpartition(":")
        use = f"{located(file, folder)}:{name}" if folder and file.endswith(".py") else spec.use
        return {"use": use} | others
    described = public_object(spec.use)
    params = described.get("params", {}) | spec.params
    return described | others | ({"params": params} if params else {})


def evaluated_learners(plan: Plan, fits: Sequence[Fit]) -> Iterator[EvaluatedLearner]:
    inputs: dict[tuple[str, str], dict[tuple[Read, ...], Reads]] = defaultdict(dict)
    for fit in fits:
        if fit.inputs:
            inputs[fit.job.dataset, fit.job.learner][fit.inputs.items] = fit.inputs
    for dataset, planned in plan.datasets.items():
        ties = groups_and_times(planned.dataset.rows)
        for name, learner in planned.learners.items():
            yield EvaluatedLearner(
                dataset=dataset,
                learner=name,
                identities=learner.identities,
                inputs=tuple(inputs[dataset, name].values()),
                groups_and_times=ties,
            )


def groups_and_times(rows: Rows) -> str:
    return Fingerprint().of((rows.groups, rows.times)).hex()


def evaluated_in(folder: Path, dataset: str, learner: str) -> EvaluatedLearner | None:
    """None for a run of a release that did not record it."""
    if not (folder / LEARNERS).exists():
        return None
    stored = read_json(folder / LEARNERS, EvaluatedLearners).learners
    return next((found for found in stored if (found.dataset, found.learner) == (dataset, learner)), None)
