"""Evidence with scores alone, made straight from lists. A score of None is a fit that failed."""

from bakeoff.tasks.metrics import METRICS
from bakeoff.tasks.model.evidence import Evidence, Score, scores_table


def by_split(metric="accuracy", scheme="disjoint", data_key="data", first_split=0, **datasets):
    return Evidence(
        scores_table(
            Score(
                dataset=dataset,
                learner=learner,
                scheme=scheme,
                split=split,
                metric=metric,
                higher_is_better=METRICS[metric].higher_is_better,
                score=score,
                status="error" if score is None else "ok",
                data_key=data_key and f"{data_key} {dataset}",
                split_key=f"rows {first_split + split}",
            )
            for dataset, learners in datasets.items()
            for learner, scores in learners.items()
            for split, score in enumerate(scores)
        )
    )


def summaries(metric="accuracy", **learners):
    rows = zip(*learners.values(), strict=True)
    datasets = {
        f"set{at}": {name: [score] for name, score in zip(learners, row, strict=True)}
        for at, row in enumerate(rows)
    }
    return by_split(metric, "summary", None, **datasets)
