import json

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.cli import main
from bakeoff.tasks.external.items.items import ItemsOptions, read_items
from bakeoff.tasks.model.messages import InputError
from tests.tasks.external.files import content_of, report_of, table_of

RANDOM = np.random.default_rng(0)
TOPIC = np.repeat(np.arange(30), 10)
EASE = RANDOM.normal(size=(2, 30))[:, TOPIC]
A, B = (RANDOM.normal(size=(2, 300)) + EASE + [[1.2], [0]] > 0).astype(int)
WIDE = pd.DataFrame({"id": [f"q{n}" for n in range(300)], "topic": [f"t{n}" for n in TOPIC], "a": A, "b": B})
LONG = WIDE.melt(["id", "topic"], var_name="model", value_name="correct")
MEANS = pytest.approx({"a": A.mean(), "b": B.mean()})


def read(files, **options):
    files = files if isinstance(files, dict) else {"results.csv": files}
    tables = {
        name: table_of(
            frame.to_json(orient="records", lines=True) if name.endswith("l") else frame.to_csv(index=False),
            name,
        )
        for name, frame in files.items()
    }
    return read_items(tables, ItemsOptions(**options))


def means(evidence):
    return dict(zip(evidence.fits["learner"], evidence.fits["score"], strict=True))


LAYOUTS = {
    "wide": WIDE,
    "wide with no id": WIDE[["a", "b"]],
    "long": LONG.sample(frac=1, random_state=0),
    "booleans": {"results.jsonl": LONG.astype({"correct": bool})},
    "words": LONG.assign(correct=np.where(LONG.correct, "PASS", "FAIL"), seconds=np.arange(600) / 7),
    "a file a model": {
        f"{name}.jsonl": own.drop(columns="model")[::-1] for name, own in LONG.groupby("model")
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_right_or_wrong_items_get_mcnemars_test_in_every_layout(layout):
    oracle = pytest.importorskip("statsmodels.stats.contingency_tables")
    evidence = read(LAYOUTS[layout])
    pair = report_of(evidence).datasets[0].comparisons[0]
    assert means(evidence) == MEANS and pair.method == "mcnemar"
    assert pair.p_value == pytest.approx(oracle.mcnemar(pd.crosstab(A, B)).pvalue, abs=0)


@pytest.mark.parametrize(
    ("rows", "low", "high"), [(slice(None), 0.999999, 1.000001), (RANDOM.random(300) < 0.6, 0.99, 1.05)]
)
@pytest.mark.parametrize("scale", [0, 3])
def test_grouped_items_get_statsmodels_cluster_robust_error(rows, low, high, scale):
    """The jackknife equals it for groups of one size, and is a little larger for others."""
    sm = pytest.importorskip("statsmodels.api")
    frame = WIDE.assign(a=A + scale * EASE[0], b=B - scale * EASE[1])[rows]
    fit = sm.OLS((frame.a - frame.b).to_numpy(), np.ones(len(frame))).fit(
        cov_type="cluster", cov_kwds={"groups": TOPIC[rows]}, use_t=True
    )
    evidence = read(frame, group="topic", higher_is_better=True)
    pair = report_of(evidence).datasets[0].comparisons[0]
    assert pair.difference == pytest.approx(fit.params[0])
    assert low < np.ptp(pair.interval) / np.ptp(fit.conf_int()) < high


def test_samples_are_averaged_within_an_item_and_add_no_evidence():
    samples = pd.concat([LONG, LONG, LONG.assign(correct=0)])
    once = LONG.assign(correct=LONG.correct * 2 / 3)
    many, one = (report_of(read(frame)).datasets[0] for frame in (samples, once))
    assert many.rows == 300 and many.comparisons[0].interval == pytest.approx(one.comparisons[0].interval)


def test_a_benchmark_column_makes_data_sets_whose_further_columns_follow_the_sample():
    evidence = read(pd.concat([LONG.assign(benchmark="x"), LONG[LONG.topic == "t3"].assign(benchmark="y")]))
    assert [(each.name, each.rows) for each in report_of(evidence).datasets] == [("x", 300), ("y", 10)]
    outputs = read(LONG.assign(side=LONG.topic > "t2"), by="side").outputs["results"]
    scores = pd.Series(outputs.predicted("a", 0).values).groupby(outputs.rows.segments["side"].of_row)
    assert scores.mean().tolist() == pytest.approx(WIDE.groupby(WIDE.topic > "t2")["a"].mean().tolist())


@pytest.mark.parametrize(
    "frame", [LONG.drop(index=307), LONG.assign(status=np.where(LONG.index == 307, "timeout", "ok"))]
)
def test_a_model_that_skips_an_item_is_incomplete(frame):
    found = report_of(read(frame)).datasets[0]
    assert found.comparisons[0].verdict == "incomplete"
    assert found.estimates[1].failures[0].cause == 'no score for 1 of 300 items: "q7"'


def test_the_direction_follows_a_known_name_or_the_flag():
    for name, options in (("loss", {}), ("toxicity", {"higher_is_better": False})):
        evidence = read(LONG.rename(columns={"correct": name}), **options)
        assert report_of(evidence).datasets[0].comparisons[0].verdict == "b_better"


REFUSED = {
    "an unknown direction": (LONG.rename(columns={"correct": "toxicity_score"}), {}, "--lower-is-better"),
    "graded and wide": (WIDE.assign(a=A * 0.5), {}, "--lower-is-better"),
    "two scores": (LONG.assign(f1=0.5), {}, "--score-column correct or --score-column f1"),
    "a feature": (WIDE.assign(difficulty=TOPIC % 5), {}, '(?s)"difficulty" may be no models.*--learners a,b'),
    "two prompts": (
        pd.concat([LONG.assign(prompt="x"), LONG.assign(prompt="y")]),
        {},
        "--learner-column prompt",
    ),
    "no id": (LONG.drop(columns="id"), {}, "--id"),
    "two groups": (LONG.assign(topic=LONG.model), {"group": "topic"}, 'several values of "topic"'),
}


@pytest.mark.parametrize("case", REFUSED)
def test_items_that_could_be_misread_are_refused_with_the_flag(case):
    frame, options, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        read(frame, **options)


def write_log(folder, task, scores, filters=("none",), version=""):
    folder.mkdir(parents=True, exist_ok=True)
    samples = (
        {"doc_id": n, "doc": {"id": n, "subject": f"s{n % 20}", "score": 3}, "target": "1"}
        | {"arguments": {"gen_args_0": {"arg_0": "Q"}}, "resps": [[["-1.5", "False"]]]}
        | {"filtered_resps": [["-1.5", "False"]], "filter": name, "metrics": ["acc"]}
        | {"doc_hash": f"h{n}{version}", "prompt_hash": "p", "acc": float(score) * (name != "strict")}
        for name in filters
        for n, score in enumerate(scores)
    )
    (folder / f"samples_{task}_2025-01-02T03-04-05.678.jsonl").write_text("\n".join(map(json.dumps, samples)))


def test_harness_logs_give_a_model_for_each_folder_and_a_data_set_for_each_task(tmp_path):
    logs = tmp_path / "logs"
    for name, scores in (("a", A), ("b", B)):
        write_log(logs / name, "arc_easy", scores)
        write_log(logs / name, "gsm8k", scores, ("strict", "flexible"))
    with pytest.raises(InputError, match=r'"strict" and "flexible".*`filter`'):
        bakeoff.compare_items(logs, store=tmp_path)
    report = content_of(bakeoff.compare_items(logs, filter="flexible", group="doc.subject", store=tmp_path))
    assert [(each.name, each.design.groups) for each in report.datasets] == [("arc_easy", 20), ("gsm8k", 20)]
    assert {each.learner: each.mean for each in report.datasets[1].estimates} == MEANS
    write_log(logs / "b", "arc_easy", B, version="2")
    with pytest.raises(InputError, match="doc_hash"):
        bakeoff.compare_items(logs, filter="flexible", store=tmp_path)


def test_a_run_of_items_is_reopened_gated_and_listed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    first = content_of(bakeoff.compare_items(WIDE, name="nightly"))
    assert content_of(bakeoff.load(first.files["folder"])).datasets == first.datasets
    # Too few changes for an unpaired test to find.
    WIDE.assign(a=np.where(np.arange(300) % 20, A, 0))[::-1].to_csv("nightly.csv", index=False)
    assert main(["items", "nightly.csv", "--baseline-run", "previous", "--fail-if-worse"]) == 4
    capsys.readouterr()
    assert main(["history", "nightly"]) == 0 and first.run in capsys.readouterr().out
